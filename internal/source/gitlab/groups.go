package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

type project struct {
	ID         int64     `json:"id"`
	Path       string    `json:"path_with_namespace"`
	WebURL     string    `json:"web_url"`
	ForkedFrom *struct{} `json:"forked_from_project"`
	Repository string    `json:"repository_access_level"`
}

func (p project) listed(root string) forge.Listed {
	return forge.Listed{Path: root + strings.ToLower(p.Path), Fork: p.ForkedFrom != nil, NoGit: p.Repository == "disabled"}
}

func (c *Client) project(ctx context.Context, path string) (project, *remote.Reply, error) {
	var p project
	reply, err := c.get(ctx, "projects/"+url.PathEscape(path), nil, &p)
	if err == nil && p.ID <= 0 {
		err = fmt.Errorf("%s did not answer with a GitLab project", c.base)
	}
	return p, reply, err
}

// Find returns the project at a path, or else every project of the group or user there. A group
// includes its subgroups, but not what others have shared with it.
func (c *Client) Find(ctx context.Context, path string) (forge.Found, error) {
	path, _, _ = strings.Cut(strings.ToLower(strings.TrimPrefix(path, c.root)), "/-/") // a page within the project or group
	path = strings.TrimPrefix(path, "groups/")
	nested := strings.Contains(path, "/")
	if nested {
		if p, _, err := c.project(ctx, path); err == nil {
			return forge.Found{Repositories: []forge.Listed{p.listed(c.root)}}, nil
		} else if !remote.HasStatus(err, http.StatusNotFound) {
			return forge.Found{}, c.explain(err)
		}
	}
	query := url.Values{"order_by": {"id"}, "sort": {"asc"}, "include_subgroups": {"true"}, "with_shared": {"false"}}
	projects, err := c.all[project](ctx, "groups/"+url.PathEscape(path)+"/projects", query)
	if !nested && remote.HasStatus(err, http.StatusNotFound) {
		projects, err = c.all[project](ctx, "users/"+url.PathEscape(path)+"/projects", url.Values{"order_by": {"id"}, "sort": {"asc"}})
	}
	if err != nil {
		return forge.Found{}, c.explain(err)
	}
	found := forge.Found{Group: c.root + path}
	for _, p := range projects {
		found.Repositories = append(found.Repositories, p.listed(c.root))
	}
	return found, nil
}
