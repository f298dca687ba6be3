package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// searchesPerQuery is small, because each search takes its share of a query's ten seconds.
const searchesPerQuery = 25

var plainAddress = regexp.MustCompile(`^[\pL\pN_][\pL\pN._%+'=-]*@[\pL\pN.-]+$`)

// searchable leaves out addresses that could add terms to a search, or pass its 256 characters.
func searchable(address string) bool { return len(address) <= 225 && plainAddress.MatchString(address) }

var errIncomplete = errors.New("GitHub's search timed out")

// search tries the public addresses of profiles, and then the commits of every repository.
func (c *Client) search(ctx context.Context, doubts []doubt, answer func([]forge.Answer) error) error {
	var incomplete error
	for chunk := range slices.Chunk(doubts, searchesPerQuery) {
		candidates, err := c.searchUsers(ctx, chunk)
		if err != nil {
			return fmt.Errorf("%s: %w", forge.UserSearch, err)
		}
		var answers []forge.Answer
		for _, doubt := range chunk {
			found, err := c.settle(ctx, doubt, candidates[doubt.address])
			switch {
			case err == nil:
				answers = append(answers, found)
			case errors.Is(err, errIncomplete):
				incomplete = err
			default:
				return errors.Join(err, answer(answers))
			}
		}
		if err := answer(answers); err != nil {
			return err
		}
	}
	return incomplete
}

func (c *Client) settle(ctx context.Context, doubt doubt, candidates []actor) (forge.Answer, error) {
	found, err := c.confirm(ctx, doubt.address, candidates)
	if err != nil {
		return found, fmt.Errorf("%s: %w", forge.UserSearch, err)
	}
	if found.Strategy != "" || doubt.disowned || !searchable(doubt.address) {
		return found, nil
	}
	if found, err = c.searchCommits(ctx, doubt.address); err != nil {
		return found, fmt.Errorf("%s: %w", forge.CommitSearch, err)
	}
	return found, nil
}

// searchUsers finds the users whose public address resembles each address.
func (c *Client) searchUsers(ctx context.Context, doubts []doubt) (map[string][]actor, error) {
	doubts = slices.DeleteFunc(slices.Clone(doubts), func(d doubt) bool { return !searchable(d.address) })
	candidates := map[string][]actor{}
	return candidates, inHalves(doubts, func(doubts []doubt, attempts int) error {
		values := variables{}
		var parameters, fields []string
		for i, doubt := range doubts {
			values[alias(i)] = `"` + doubt.address + `" in:email type:user`
			parameters = append(parameters, "$"+alias(i)+": String!")
			fields = append(fields, fmt.Sprintf(
				"%[1]s: search(query: $%[1]s, type: USER, first: 5) { nodes { ... on User { id: databaseId } } }", alias(i)))
		}
		query := "query(" + strings.Join(parameters, ", ") + ") {\n" + strings.Join(fields, "\n") + "\n}"
		var reply map[string]connection[actor]
		if err := c.query(ctx, attempts, query, values, &reply); err != nil {
			return err
		}
		for i, doubt := range doubts {
			candidates[doubt.address] = reply[alias(i)].Nodes
		}
		return nil
	})
}

// confirm accepts the one candidate whose profile shows the very address. Search also matches parts.
func (c *Client) confirm(ctx context.Context, address string, candidates []actor) (forge.Answer, error) {
	var owners []record.Account
	for _, candidate := range candidates {
		if candidate.ID <= 0 {
			continue
		}
		var profile actor
		_, err := c.get(ctx, fmt.Sprintf("%s/user/%d", c.api, candidate.ID), &profile)
		if err != nil && !remote.HasStatus(err, http.StatusNotFound) {
			return forge.Answer{}, err
		}
		if account, ok := c.living(&profile); ok && record.FoldAddress(profile.Email) == address {
			owners = append(owners, account)
		}
	}
	if len(owners) != 1 {
		return forge.Answer{Address: address}, nil
	}
	return forge.Answer{Address: address, Account: owners[0], Strategy: forge.UserSearch}, nil
}

// searchCommits accepts the account to which GitHub gives the commits written under the address.
func (c *Client) searchCommits(ctx context.Context, address string) (forge.Answer, error) {
	var reply struct {
		Incomplete bool `json:"incomplete_results"`
		Items      []struct {
			SHA    string
			Author *actor
			Commit struct{ Author struct{ Email string } }
		}
	}
	miss := forge.Answer{Address: address}
	query := url.Values{"q": {"author-email:" + address}, "per_page": {"5"}}
	if _, err := c.get(ctx, c.api+"/search/commits?"+query.Encode(), &reply); err != nil {
		return miss, err
	}
	found := miss
	for _, item := range reply.Items {
		account, ok := c.living(item.Author)
		switch {
		case !ok || record.FoldAddress(item.Commit.Author.Email) != address:
		case found.Strategy == "":
			found = forge.Answer{Address: address, Account: account, Strategy: forge.CommitSearch, Commit: item.SHA}
		case found.Account.Key != account.Key:
			return miss, nil
		}
	}
	if found.Strategy == "" && reply.Incomplete {
		return miss, errIncomplete
	}
	return found, nil
}
