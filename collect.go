package whodid

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// DefaultProject is the project of a source that was given none.
const DefaultProject = "default"

// CollectOptions adjusts Collect. Project, NoMailmap, Exclude and Connection are remembered with
// each source named.
type CollectOptions struct {
	// Project defaults to the one that the source already has, or else DefaultProject. When
	// refreshing, it picks the sources instead.
	Project string
	// Kind is needed only where the source does not tell: git, github, gitlab, azure, jira or mail.
	Kind string
	// NoMailmap ignores the mailmaps of the repositories.
	NoMailmap bool
	// Full reads everything again instead of only what is new.
	Full bool
	// Exclude holds patterns for the repositories of an organization or group to leave out.
	Exclude []string
	// Connection, if positive, stands for the sources' host in account and activity ids.
	Connection int
	// Search names the forges, by host, that may be asked about addresses seen elsewhere.
	Search []string
	// Progress is told how the work goes, from any goroutine but one call at a time.
	Progress func(Progress)
}

// Progress is the state of a collection.
type Progress struct {
	Source     Source // the zero value while people are being resolved
	Activities int    // stored so far in this run
	Status     string // what it is waiting for, if anything
}

// Run is the result of collecting one source.
type Run struct {
	Source     Source
	Activities int // how many were read
	// Repositories is how many an organization or group has, without forks and those excluded.
	Repositories int
	// Asked is how many addresses a forge answered for, and Identified how many of them it knew.
	Asked, Identified int
	Notes             []string // what stays uncollected, and why
	Err               error    // why it failed; what was read before that is stored
}

// Collect collects paths and URLs and remembers them as sources. Given none, it refreshes all
// enabled sources. One failure does not stop the others; the error then joins those of the runs.
// People are resolved once, at the end.
func (db *DB) Collect(ctx context.Context, targets []string, options CollectOptions) ([]Run, error) {
	c := newCollection(db, options)
	if err := c.check(targets); err != nil {
		return nil, err
	}
	sources, err := c.plan(ctx, targets)
	if err != nil {
		return nil, err
	}
	c.queue, c.named = sources, len(targets) > 0
	sites, err := c.searchSites(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.rememberAll(ctx); err != nil {
		return nil, errors.Join(err, db.Resolve(ctx)) // the sources before it may have changed project
	}
	for next := 0; next < len(c.queue) && ctx.Err() == nil; next++ {
		c.runs = append(c.runs, c.run(ctx, c.queue[next]))
	}
	c.search(ctx, sites)
	return c.runs, c.finish(ctx)
}

// finish resolves people, and joins the errors of the runs.
func (c *collection) finish(ctx context.Context) error {
	c.report(Progress{})
	failures := []error{c.db.Resolve(ctx)}
	for _, run := range c.runs {
		if run.Err != nil && ctx.Err() == nil {
			failures = append(failures, fmt.Errorf("%s: %w", run.Source.Location, run.Err))
		}
	}
	return errors.Join(failures...)
}

// collection is one call of Collect.
type collection struct {
	db *DB
	CollectOptions
	started   time.Time
	named     bool     // it was given targets, and is not a refresh
	searching bool     // all other sources are done, and the forges in Search are being asked
	queue     []Source // a group adds its members as it runs
	runs      []Run
	services  map[place]forge.Service // a client for each forge
	found     map[place]forge.Found   // what the forges have said that each path names
	reporting sync.Mutex              // guards progress, and the calls of Progress
	progress  Progress                // the latest
}

func newCollection(db *DB, options CollectOptions) *collection {
	return &collection{
		db: db, CollectOptions: options, started: time.Now(),
		services: map[place]forge.Service{}, found: map[place]forge.Found{},
	}
}

func (c *collection) report(progress Progress) {
	if c.Progress != nil {
		c.reporting.Lock()
		defer c.reporting.Unlock()
		c.progress = progress
		c.Progress(progress)
	}
}

// reportWait tells what the source under way is waiting for.
func (c *collection) reportWait(wait remote.Wait) {
	c.reporting.Lock()
	progress := c.progress
	c.reporting.Unlock()
	progress.Status = wait.String()
	c.report(progress)
}
