package gitlab

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// lag covers the minute after a change in which a new comment does not move updated_at again, and
// as long again for a replica to catch up.
const lag = 2 * time.Minute

// Collector returns the collector of a project.
func (c *Client) Collector(repo forge.Repository) record.Collector {
	return collector{c, strings.TrimPrefix(repo.Path, c.root)}
}

type collector struct {
	*Client
	path string
}

// run is the state of one Collect.
type run struct {
	*Client
	project  project
	started  time.Time
	profiled map[int64]bool
	// withheld holds the kinds of detail that this instance gives only to a token.
	withheld sync.Map
	// lacksApprovals is set once the instance proves to be an edition without deployment approvals.
	lacksApprovals atomic.Bool
}

func (c collector) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	project, reply, err := c.project(ctx, c.path)
	if err != nil {
		return c.explain(err)
	}
	if !c.hasToken {
		note := "a token in " + c.tokenVariable + " would add comments, approvals, deployments and profiles"
		if err := emit(record.Batch{Notes: []string{note}}); err != nil {
			return err
		}
	}
	r := &run{Client: c.Client, project: project, started: remote.ServerTime(reply.Header), profiled: map[int64]bool{}}
	return feed.Source{
		ID: strconv.FormatInt(project.ID, 10), HasToken: c.hasToken, TokenVariable: c.tokenVariable, Settled: r.started.Add(-lag),
		Lists: []feed.List{
			r.list[*issue]("issues", "issues", url.Values{"scope": {"all"}, "state": {"all"}}),
			r.list[*mergeRequest]("merge requests", "merge_requests", url.Values{"scope": {"all"}, "state": {"all"}}),
			r.list[*pipeline]("pipelines", "pipelines", nil),
			r.list[*pipeline]("child pipelines", "pipelines", url.Values{"source": {"parent_pipeline"}}),
			r.list[*deployment]("deployments", "deployments", nil),
		},
	}.Collect(ctx, cursor, emit)
}

func (r *run) path(format string, args ...any) string {
	return fmt.Sprintf("projects/%d/", r.project.ID) + fmt.Sprintf(format, args...)
}

func (r *run) repoRef() string { return r.ref("Project", r.project.ID) }

// stamp is what every listed item has.
type stamp struct {
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (s stamp) stamped() stamp { return s }

// item is an entry of a list that can be sorted by its last change.
type item interface {
	comparable
	stamped() stamp
	// complete fetches what the list leaves out. It runs alongside that of other items.
	complete(context.Context, *run) error
	describe(*draft)
}

func (r *run) list[T item](name, path string, filter url.Values) feed.List {
	query := url.Values{"order_by": {"updated_at"}, "sort": {"asc"}}
	maps.Copy(query, filter)
	return feed.List{Name: name, Read: func(ctx context.Context, from time.Time, progress *feed.Progress) error {
		return r.walk[T](ctx, path, query, from, progress)
	}}
}

// walk asks for each page by the time at which the last one ended, and numbers pages only among items
// of one instant. So it meets no offset cap, and skips nothing when an edit moves an item to the end.
func (r *run) walk[T item](ctx context.Context, path string, query url.Values, from time.Time, progress *feed.Progress) error {
	if from.IsZero() {
		from = time.Unix(0, 0) // deployments are sorted by updated_at only along with a filter on it
	}
	stored := map[int64]time.Time{} // the items that the current window gives again
	for number := 1; ; number++ {
		query.Set("updated_after", from.UTC().Format(time.RFC3339Nano))
		items, more, err := r.page[T](ctx, r.path("%s", path), query, number)
		if r.refused(err) {
			note := fmt.Sprintf("%s are turned off in this project, or hidden from us", path)
			return progress.Store(record.Batch{Notes: []string{note}}, from)
		} else if err != nil {
			return err
		}
		fresh, last := unseen(items, stored)
		batch, err := r.describe(ctx, progress, fresh)
		if err != nil {
			return err
		}
		// Times are shown cut to the millisecond, and whether the filter includes its bound varies.
		if !more {
			return progress.Store(batch, last.Add(time.Millisecond))
		}
		if next := last.Add(-time.Millisecond); next.After(from) {
			from, number = next, 0
			maps.DeleteFunc(stored, func(_ int64, updated time.Time) bool { return updated.Before(from) })
		}
		if err := progress.Store(batch, from); err != nil {
			return err
		}
	}
}

// unseen picks the items that are not stored as they are now, and finds the latest change of all.
func unseen[T item](items []T, stored map[int64]time.Time) (fresh []T, last time.Time) {
	var null T
	for _, it := range items {
		if it == null {
			continue
		}
		s := it.stamped()
		if updated, known := stored[s.ID]; !known || !updated.Equal(s.UpdatedAt) {
			stored[s.ID] = s.UpdatedAt
			fresh = append(fresh, it)
		}
		if s.UpdatedAt.After(last) {
			last = s.UpdatedAt
		}
	}
	return fresh, last
}

func (r *run) describe[T item](ctx context.Context, progress *feed.Progress, items []T) (record.Batch, error) {
	items, err := progress.Complete(ctx, items, func(ctx context.Context, it T) error { return it.complete(ctx, r) })
	if err != nil {
		return record.Batch{}, err
	}
	d := &draft{run: r, users: map[int64]*user{}}
	for _, it := range items {
		it.describe(d)
	}
	accounts, err := d.accounts(ctx, progress)
	return record.Batch{Accounts: accounts, Activities: d.activities}, err
}

// refused reports whether GitLab withholds something on purpose. With a token, 401 means a bad one.
func (r *run) refused(err error) bool {
	return remote.HasStatus(err, http.StatusForbidden) || !r.hasToken && remote.HasStatus(err, http.StatusUnauthorized)
}

// detail makes a request for something that may be gone since it was listed, or need a token. Only
// that is passed over: after any other failure the cursor must stay before the item.
func (r *run) detail(kind string, fetch func() error) error {
	if _, withheld := r.withheld.Load(kind); withheld {
		return nil
	}
	switch err := fetch(); {
	case !r.hasToken && r.refused(err):
		r.withheld.Store(kind, true)
	case !remote.HasStatus(err, http.StatusNotFound):
		return err
	}
	return nil
}
