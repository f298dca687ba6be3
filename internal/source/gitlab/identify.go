package gitlab

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// commitsPerQuery keeps a query, at about 20 points a commit, within GitLab's complexity limit of 250.
const commitsPerQuery = 10

// CanIdentify implements forge.Identifier. Searching for users needs a token.
func (c *Client) CanIdentify() bool { return c.hasToken }

// Identify asks whom GitLab shows as the author of each commit, and searches for the other addresses.
func (c *Client) Identify(ctx context.Context, project string, questions []forge.Question, answer func([]forge.Answer) error) error {
	for some := range slices.Chunk(questions, commitsPerQuery) {
		answers, err := c.authors(ctx, project, some)
		if err != nil {
			return c.explain(err)
		}
		for i, q := range some {
			if answers[i].Address != "" {
				continue
			}
			if answers[i], err = c.search(ctx, q.Address); err != nil {
				return c.explain(err)
			}
		}
		if err := answer(answers); err != nil {
			return err
		}
	}
	return nil
}

type attributedTree struct {
	LastCommit struct {
		SHA         string
		AuthorEmail string
		Author      *struct{ ID, Username, Name string }
	}
}

// authors answers, in order, the questions whose address wrote their commit. GitLab attributes
// only the author, so the other answers stay zero.
func (c *Client) authors(ctx context.Context, project string, questions []forge.Question) ([]forge.Answer, error) {
	answers := make([]forge.Answer, len(questions))
	variables := map[string]string{"path": strings.TrimPrefix(project, c.root)}
	var parameters, fields strings.Builder
	for i, q := range questions {
		if alias := "c" + strconv.Itoa(i); q.Commit != "" {
			variables[alias] = q.Commit
			fmt.Fprintf(&parameters, ", $%s: String", alias)
			fmt.Fprintf(&fields, "%s: tree(ref: $%[1]s) { lastCommit { sha authorEmail author { id username name } } } ", alias)
		}
	}
	if fields.Len() == 0 {
		return answers, nil
	}
	var data struct {
		Project struct{ Repository map[string]attributedTree }
	}
	query := fmt.Sprintf("query($path: ID!%s) { project(fullPath: $path) { repository { %s} } }", &parameters, &fields)
	reply, err := c.graphQL(ctx, query, variables, &data)
	if err != nil {
		return nil, err
	}
	if data.Project.Repository == nil {
		return nil, fmt.Errorf("%s does not show the repository of %s to this token", c.host, project)
	}
	for i, q := range questions {
		commit := data.Project.Repository["c"+strconv.Itoa(i)].LastCommit
		if record.FoldAddress(commit.AuthorEmail) != q.Address {
			continue
		}
		answers[i] = forge.Answer{Address: q.Address, Strategy: forge.CommitLookup}
		if author := commit.Author; author != nil {
			id, err := strconv.ParseInt(path.Base(author.ID), 10, 64)
			if err != nil {
				return nil, fmt.Errorf("unexpected user id %q", author.ID)
			}
			if who := (&user{ID: id, Username: author.Username, Name: author.Name}); !who.key(c.host).IsDeleted() {
				answers[i].Account, answers[i].Commit = who.account(c.host, remote.ServerTime(reply.Header)), commit.SHA
			}
		}
	}
	return answers, nil
}

func (c *Client) graphQL(ctx context.Context, query string, variables map[string]string, data any) (*remote.Reply, error) {
	asked := &remote.Query{Text: query, Variables: variables}
	return c.http.Do(ctx, remote.Request{URL: c.base + "/api/graphql", Query: asked, Check: func(reply *remote.Reply) error {
		result := struct {
			Data   any
			Errors []struct{ Message string }
		}{Data: data}
		if err := reply.Decode(&result); err != nil || len(result.Errors) == 0 {
			return err
		}
		return fmt.Errorf("%.300q", result.Errors[0].Message)
	}})
}

// search finds the user whose public address this is, or for an administrator whose primary one.
// GitLab also matches names and parts of them, so a hit counts only if its profile has the address.
func (c *Client) search(ctx context.Context, address string) (forge.Answer, error) {
	const mostCandidates = 3
	answer := forge.Answer{Address: address, Strategy: forge.UserSearch}
	var candidates []user
	if _, err := c.get(ctx, "users", url.Values{"search": {address}}, &candidates); err != nil {
		return answer, err
	}
	for _, candidate := range candidates[:min(len(candidates), mostCandidates)] {
		var profile struct {
			user
			Email       string `json:"email"`
			ConfirmedAt string `json:"confirmed_at"`
		}
		reply, err := c.get(ctx, fmt.Sprintf("users/%d", candidate.ID), nil, &profile)
		if err != nil {
			return answer, err
		}
		if record.FoldAddress(profile.PublicEmail) == address || record.FoldAddress(profile.Email) == address && profile.ConfirmedAt != "" {
			answer.Account = profile.account(c.host, remote.ServerTime(reply.Header))
			break
		}
	}
	return answer, nil
}
