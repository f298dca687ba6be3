package azure

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// lag is how long a change may take to show in a list.
const lag = 2 * time.Minute

// tick is the precision of the service's times.
const tick = 100 * time.Nanosecond

// Collector returns the collector of a repository's pull requests and builds. Without a repository,
// it collects the project's builds of code that is kept elsewhere, as on GitHub.
func (s *Service) Collector(repo forge.Repository) record.Collector {
	at := parse(repo.Path)
	return collector{s.client(at.organization), at}
}

type collector struct {
	*client
	place
}

// run is the state of one Collect.
type run struct {
	*client
	project string
	repo    repository   // zero for a project
	own     []repository // a project's repositories, which are sources of their own
	started time.Time
}

func (c collector) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	r := &run{client: c.client, project: c.project}
	reply, err := r.open(ctx, c.repository)
	if err != nil {
		return c.explain(err)
	}
	r.started = remote.ServerTime(reply.Header)
	lists := []feed.List{r.list("builds", r.builds)}
	if c.repository != "" {
		lists = append(lists, r.list("pull requests", r.pulls))
	}
	return feed.Source{
		ID: r.repo.ID, HasToken: c.hasToken, TokenVariable: c.tokenVariable, Settled: r.started.Add(-lag), Lists: lists,
	}.Collect(ctx, cursor, emit)
}

func (r *run) open(ctx context.Context, name string) (*remote.Reply, error) {
	if name == "" {
		var repos list[repository]
		reply, err := r.get(ctx, r.project, "git/repositories", nil, &repos)
		r.own = repos.Value
		return reply, err
	}
	reply, err := r.get(ctx, r.project, "git/repositories/"+url.PathEscape(name), nil, &r.repo)
	if err == nil && r.repo.ID == "" {
		err = fmt.Errorf("%s did not answer with an Azure DevOps repository", r.base)
	}
	return reply, err
}

func (r *run) list(name string, read func(context.Context, time.Time, *feed.Progress) error) feed.List {
	return feed.List{Name: name, Read: func(ctx context.Context, from time.Time, progress *feed.Progress) error {
		err := read(ctx, from, progress)
		if refused(err) && !r.hasToken {
			return progress.Store(record.Batch{Notes: []string{"a token in " + r.tokenVariable + " would add " + name}}, from)
		}
		return r.explain(err)
	}}
}

func (r *run) isOwn(repositoryID string) bool {
	return slices.ContainsFunc(r.own, func(repo repository) bool { return repo.ID == repositoryID })
}
