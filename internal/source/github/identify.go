package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
)

// CanIdentify reports whether there is a token, without which each address would cost a request.
func (c *Client) CanIdentify() bool { return c.authorized }

// Identify asks whose the commits are, and then searches for the addresses that are left.
func (c *Client) Identify(ctx context.Context, path string, questions []forge.Question, answer func([]forge.Answer) error) error {
	var committed []forge.Question
	var open []doubt
	for _, question := range questions {
		if question.Commit == "" {
			open = append(open, doubt{address: question.Address})
		} else {
			committed = append(committed, question)
		}
	}
	for chunk := range slices.Chunk(committed, pageSize) {
		err := inHalves(chunk, func(questions []forge.Question, attempts int) error {
			hits, doubts, err := c.lookUpCommits(ctx, attempts, path, questions)
			if err != nil {
				return err
			}
			open = append(open, doubts...)
			return answer(hits)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", forge.CommitLookup, err)
		}
	}
	return c.search(ctx, open, answer)
}

// doubt is an address that no commit has settled.
type doubt struct {
	address string
	// disowned says that GitHub gives a commit with this address to nobody. A search for more
	// commits would say the same.
	disowned bool
}

type gitActor struct {
	Email string
	User  *actor
}

type commitActors struct {
	Author, Committer gitActor
	Authors           connection[gitActor] // the author, then the co-authors
}

const commitFragment = `
fragment commit on Commit {
  author { ...signer } committer { ...signer } authors(first: 100) { nodes { ...signer } }
}
fragment signer on GitActor { email user { ` + profileFields + ` } }`

// lookUpCommits reads only the actor that carries the address, never another one of the commit.
func (c *Client) lookUpCommits(ctx context.Context, attempts int, path string, questions []forge.Question) ([]forge.Answer, []doubt, error) {
	owner, name, _ := strings.Cut(path, "/")
	values := variables{"owner": owner, "name": name}
	var parameters, fields strings.Builder
	for i, question := range questions {
		values[alias(i)] = question.Commit
		fmt.Fprintf(&parameters, ", $%s: GitObjectID!", alias(i))
		fmt.Fprintf(&fields, "%[1]s: object(oid: $%[1]s) { ...commit }\n", alias(i))
	}
	query := fmt.Sprintf("query($owner: String!, $name: String!%s) { repository(owner: $owner, name: $name) {\n%s} }%s",
		&parameters, &fields, commitFragment)
	var reply struct{ Repository map[string]commitActors }
	if err := c.query(ctx, attempts, query, values, &reply); err != nil {
		return nil, nil, err
	}
	if reply.Repository == nil {
		return nil, nil, errors.New("the repository was not found")
	}
	var hits []forge.Answer
	var doubts []doubt
	for i, question := range questions {
		commit := reply.Repository[alias(i)]
		actors := append([]gitActor{commit.Author, commit.Committer}, commit.Authors.Nodes...)
		at := slices.IndexFunc(actors, func(a gitActor) bool { return record.FoldAddress(a.Email) == question.Address })
		if at < 0 {
			doubts = append(doubts, doubt{address: question.Address})
		} else if account, ok := c.living(actors[at].User); ok {
			hits = append(hits, forge.Answer{
				Address: question.Address, Account: account, Strategy: forge.CommitLookup, Commit: question.Commit,
			})
		} else {
			doubts = append(doubts, doubt{address: question.Address, disowned: true})
		}
	}
	return hits, doubts, nil
}

func alias(i int) string { return fmt.Sprintf("q%d", i) }

// living describes an actor, unless it is null or deleted.
func (c *Client) living(who *actor) (record.Account, bool) {
	account := who.account(c.host)
	return account, !account.Key.IsZero() && !account.Key.IsDeleted()
}
