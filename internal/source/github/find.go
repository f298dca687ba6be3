package github

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

var namePattern = regexp.MustCompile(`^[a-z0-9._-]*[a-z0-9_-][a-z0-9._-]*$`)

// Find takes a path as an owner or a repository, also where it leads to a page within one. Names
// are folded, since GitHub ignores their case. A repository costs no request.
func (c *Client) Find(ctx context.Context, path string) (forge.Found, error) {
	names := strings.Split(strings.ToLower(path), "/")
	if len(names) > 1 && names[0] == "orgs" {
		names = names[1:2]
	}
	names = names[:min(len(names), 2)]
	for _, name := range names {
		if !namePattern.MatchString(name) {
			return forge.Found{}, fmt.Errorf("%q is not a GitHub OWNER or OWNER/REPOSITORY", path)
		}
	}
	if len(names) == 2 {
		return forge.Found{Repositories: []forge.Listed{{Path: names[0] + "/" + names[1]}}}, nil
	}
	repositories, err := c.list(ctx, "/orgs/"+names[0]+"/repos?type=all")
	if remote.HasStatus(err, http.StatusNotFound) {
		repositories, err = c.list(ctx, "/users/"+names[0]+"/repos?type=owner")
	}
	return forge.Found{Group: names[0], Repositories: repositories}, err
}

func (c *Client) list(ctx context.Context, path string) ([]forge.Listed, error) {
	var listed []forge.Listed
	visited := map[string]bool{}
	for url := c.api + path + "&sort=created&direction=asc&per_page=100"; url != ""; {
		var repositories []repository
		page, err := c.getOnce(ctx, visited, url, &repositories)
		if err != nil {
			return nil, err
		}
		for _, repo := range repositories {
			listed = append(listed, forge.Listed{Path: strings.ToLower(repo.FullName), Fork: repo.Fork})
		}
		url = page.next
	}
	return listed, nil
}
