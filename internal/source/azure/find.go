package azure

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// place is an organization, a project in it, or a repository in that. Names ignore case.
type place struct{ organization, project, repository string }

// parse reads ORG, ORG/PROJECT, ORG/PROJECT/_git/REPO and ORG/_git/REPO, whose project has the
// repository's name. On a server, ORG is the path of a collection and may have several parts.
func parse(address string) place {
	parts := strings.Split(strings.ToLower(address), "/")
	var at place
	if page := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "_") }); page > 0 {
		if parts[page] == "_git" && page+1 < len(parts) {
			at.repository = parts[page+1]
		}
		parts = parts[:page]
	}
	if last := len(parts) - 1; last > 0 {
		at.organization, at.project = path.Join(parts[:last]...), parts[last]
	} else {
		at.organization, at.project = parts[0], at.repository
	}
	return at
}

func (p place) path() string {
	if p.repository == "" {
		return path.Join(p.organization, p.project)
	}
	return path.Join(p.organization, p.project, "_git", p.repository)
}

type repository struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	WebURL   string `json:"webUrl"`
	Fork     bool   `json:"isFork"`
	Disabled bool   `json:"isDisabled"`
}

// Find lists the repositories at a path, and each whole project too, for its other builds.
func (s *Service) Find(ctx context.Context, address string) (forge.Found, error) {
	at := parse(address)
	if at.repository != "" {
		return forge.Found{Repositories: []forge.Listed{{Path: at.path()}}}, nil
	}
	c := s.client(at.organization)
	found := forge.Found{Group: at.path()}
	wholeOrganization := at.project == ""
	projects, err := c.projects(ctx, at.project)
	if err != nil {
		return forge.Found{}, c.explain(err)
	}
	for _, at.project = range projects {
		var repos list[repository]
		// A project that is closed to us stays listed, and fails on its own when it is collected.
		_, err := c.get(ctx, at.project, "git/repositories", nil, &repos)
		if err != nil && (!wholeOrganization || !refused(err) && !remote.HasStatus(err, http.StatusNotFound)) {
			return forge.Found{}, c.explain(err)
		}
		found.Repositories = append(found.Repositories, forge.Listed{Path: at.path(), NoGit: true})
		for _, repo := range repos.Value {
			if !repo.Disabled {
				one := place{at.organization, at.project, strings.ToLower(repo.Name)}
				found.Repositories = append(found.Repositories, forge.Listed{Path: one.path(), Fork: repo.Fork})
			}
		}
	}
	return found, nil
}

// projects returns the named project, or else all of the organization's.
func (c *client) projects(ctx context.Context, named string) (names []string, err error) {
	if named != "" {
		return []string{named}, nil
	}
	type project struct {
		Name string `json:"name"`
	}
	err = c.pages(ctx, "", "projects", url.Values{}, func(projects []project) error {
		for _, p := range projects {
			names = append(names, strings.ToLower(p.Name))
		}
		return nil
	})
	return names, err
}
