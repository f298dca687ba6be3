package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/azure"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/git"
	"github.com/whodid/whodid/internal/source/github"
	"github.com/whodid/whodid/internal/source/gitlab"
)

// forges makes the client for each kind of forge.
var forges = map[string]func(forge.Site) forge.Service{
	"github": func(site forge.Site) forge.Service { return github.New(site) },
	"gitlab": func(site forge.Site) forge.Service { return gitlab.New(site) },
	"azure":  func(site forge.Site) forge.Service { return azure.New(site) },
}

// forgeKind says which forge runs on a host, or "". The host's name is the last resort.
func (c *collection) forgeKind(ctx context.Context, host string) (string, error) {
	if kind := publicForges[host]; kind != "" {
		return kind, nil
	}
	sources, err := c.db.store.Sources(ctx)
	if at := slices.IndexFunc(sources, func(s Source) bool { return s.Host == host && forges[s.Kind] != nil }); at >= 0 {
		return sources[at].Kind, nil
	}
	switch {
	case strings.HasPrefix(host, "github."), strings.HasSuffix(host, ".ghe.com"):
		return "github", err
	case strings.HasPrefix(host, "gitlab."):
		return "gitlab", err
	}
	return "", err
}

// locate finds a URL's forge. The kind is empty if it is on none.
func (c *collection) locate(ctx context.Context, target string) (at place, err error) {
	at, ok := parsePlace(target)
	switch {
	case !ok, strings.HasSuffix(at.path, ".wiki"): // a wiki is a plain git repository
	case c.Kind == "":
		at.kind, err = c.forgeKind(ctx, at.host)
	case forges[c.Kind] != nil:
		at.kind = c.Kind
	}
	return at, err
}

// service returns the one client of a forge, so that its rate limits carry over between sources.
func (c *collection) service(at place) forge.Service {
	at.path = ""
	if c.services[at] == nil {
		c.services[at] = forges[at.kind](forge.Site{Scheme: at.scheme, Host: at.host, OnWait: c.reportWait})
	}
	return c.services[at]
}

// find asks a forge what a path names, once in a collection.
func (c *collection) find(ctx context.Context, at place) (found forge.Found, err error) {
	found, known := c.found[at]
	if !known {
		if found, err = c.service(at).Find(ctx, at.path); err == nil {
			c.found[at], c.found[at.withPath(cmp.Or(found.Group, at.path))] = found, found
		}
	}
	return found, err
}

// recognizeForge turns a repository's URL into its git history and its forge activity, and an
// organization's or group's URL into a source that finds those.
func (c *collection) recognizeForge(ctx context.Context, target string) ([]Source, error) {
	target = withScheme(target)
	at, err := c.locate(ctx, target)
	if err != nil || at.kind == "" {
		return nil, err
	}
	if _, err := git.Locate(ctx, target); err != nil { // it refuses a password
		return nil, err
	}
	if at.path == "" {
		return nil, errors.New("name a repository, organization or group on it")
	}
	found, err := c.find(ctx, at)
	switch {
	case err != nil && strings.Contains(at.path, "/") && at.kind == "gitlab":
		return c.historyAlone(ctx, at), err
	case err != nil:
		return nil, err
	case found.Group != "":
		return c.groupSource(ctx, at.withPath(found.Group))
	case len(found.Repositories) != 1:
		return nil, fmt.Errorf("%s has no such repository", at.host)
	}
	return at.members(found.Repositories[0], sourceOptions{NoMailmap: c.NoMailmap}), nil
}

// historyAlone saves what it can when GitLab's API fails to say whether a path is a project or a group.
// If git finds a repository there, it returns the source of that history. Otherwise it returns none,
// because a group that was remembered as a repository would fail at every refresh.
func (c *collection) historyAlone(ctx context.Context, at place) []Source {
	history := at.members(forge.Listed{Path: strings.ToLower(at.path)}, sourceOptions{NoMailmap: c.NoMailmap})[0]
	env, err := c.gitCredential(history)
	if err != nil || (git.Cache{Env: env}).Reach(ctx, history.Location) != nil {
		return nil
	}
	return []Source{history}
}

func (c *collection) forgeCollector(source Source, options sourceOptions) (record.Collector, error) {
	at := placeOf(source)
	switch {
	case isGroup(source):
		return &groupCollector{collection: c, group: source, options: options}, nil
	case at.path == "":
		return noActivity{}, nil
	}
	return c.service(at).Collector(forge.Repository{Path: at.path, Cursor: source.Cursor, Parents: c.db.store.Numbered}), nil
}

// noActivity is the collector of a whole forge (see isSite), which has nothing to read.
type noActivity struct{}

func (noActivity) Collect(context.Context, string, record.Emit) error { return nil }

// gitCredential returns the environment in which git can fetch a private repository from a forge.
func (c *collection) gitCredential(source Source) ([]string, error) {
	at, ok := parsePlace(source.Location)
	if at.kind = cmp.Or(optionsOf(source).Forge, publicForges[at.host]); !ok || forges[at.kind] == nil {
		return nil, nil
	}
	return git.CredentialEnv(source.Location, c.service(at).GitCredential())
}
