package whodid

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/store"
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
	Kind      string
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
	Err               error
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
	if err == nil {
		err = c.rememberAll(ctx)
	}
	if err != nil {
		return nil, err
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
	searching bool     // the turn has come of the forges that Search names
	queue     []Source // a group adds its members as it runs
	runs      []Run
	services  map[place]forge.Service
	found     map[place]forge.Found
	reporting sync.Mutex
	progress  Progress // the latest
}

func newCollection(db *DB, options CollectOptions) *collection {
	return &collection{
		db: db, CollectOptions: options, started: time.Now(),
		services: map[place]forge.Service{}, found: map[place]forge.Found{},
	}
}

// sourceOptions is what a source remembers for its next refresh.
type sourceOptions struct {
	NoMailmap bool     `json:"no_mailmap,omitempty"`
	Forge     string   `json:"forge,omitempty"`   // the kind of forge that hosts the repository
	Exclude   []string `json:"exclude,omitempty"` // of a group
	// Group is the location of the group that found this repository, and may since have Excluded it.
	Group    string `json:"group,omitempty"`
	Excluded bool   `json:"excluded,omitempty"`
}

func (o sourceOptions) encode() string {
	text, _ := json.Marshal(o) // cannot fail
	return string(text)
}

func (c *collection) check(targets []string) error {
	c.Project = strings.TrimSpace(c.Project)
	if len(targets) == 0 && c.NoMailmap {
		return invalid(errors.New("name the repositories whose mailmap to ignore"))
	}
	if c.Connection < 0 || c.Connection > 0 && len(targets) == 0 {
		return invalid(errors.New("a connection is a positive number, given with the URL of a source"))
	}
	if err := checkExclude(c.Exclude, targets); err != nil {
		return invalid(err)
	}
	if c.Kind != "" {
		return oneOf("kind of source", c.Kind, slices.Sorted(maps.Keys(collectors)))
	}
	return nil
}

// plan returns the sources to run. A target that cannot be recognized becomes a failed run.
func (c *collection) plan(ctx context.Context, targets []string) ([]Source, error) {
	if len(targets) == 0 {
		return c.remembered(ctx)
	}
	var sources []Source
	for _, target := range targets {
		found, err := c.recognize(ctx, target)
		if err != nil {
			c.runs = append(c.runs, Run{Source: Source{Location: withoutPassword(target)}, Err: err})
		}
		for _, source := range found {
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources, nil
}

func (c *collection) remembered(ctx context.Context) ([]Source, error) {
	sources, err := c.db.store.Sources(ctx)
	sources = slices.DeleteFunc(sources, func(s Source) bool {
		return !refreshable(s) || c.Kind != "" && s.Kind != c.Kind || c.Project != "" && s.Project != c.Project
	})
	if err == nil && len(sources) == 0 {
		err = notFound(errors.New("there is no source to refresh; give a path or URL to collect"))
	}
	return sources, err
}

func refreshable(s Source) bool { return s.Enabled && collectors[s.Kind] != nil && !isSite(s) }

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

// rememberAll stores the new sources before the first is read, so that a refresh resumes them all.
// One that cannot be stored fails when its turn comes.
func (c *collection) rememberAll(ctx context.Context) error {
	if len(c.Exclude) > 0 && len(c.runs) == 0 && !slices.ContainsFunc(c.queue, isGroup) {
		return invalid(errors.New("only an organization or group has repositories to exclude"))
	}
	for i, source := range c.queue {
		if source.ID != 0 {
			continue
		}
		if stored, err := c.remember(ctx, source); err == nil {
			c.queue[i] = stored
		} else if errors.Is(err, ErrConflict) {
			return err
		}
	}
	return nil
}

// remember stores a source that was just recognized, and returns it with its id and cursor.
func (c *collection) remember(ctx context.Context, source Source) (stored Source, err error) {
	err = c.db.store.Update(ctx, func(tx *store.Tx) error {
		known, _, err := tx.FindSource(ctx, source.Kind, source.Location)
		if err != nil {
			return err
		}
		source.Project, source.Enabled = cmp.Or(source.Project, c.Project, known.Project, DefaultProject), true
		if stored, err = tx.PutSource(ctx, source); err != nil || c.Connection == 0 || source.Host == "" || isSite(source) {
			return err
		}
		if err := tx.SetConnection(ctx, record.System(source.Kind), source.Host, strconv.Itoa(c.Connection)); err != nil {
			return conflict(err)
		}
		return nil
	})
	return stored, err
}

// run collects one source, after anybody else who is doing so.
func (c *collection) run(ctx context.Context, source Source) Run {
	run := Run{Source: source}
	if source.ID == 0 {
		if source, run.Err = c.remember(ctx, source); run.Err != nil {
			return run
		}
		run.Source = source
	}
	waiting := func() { c.report(Progress{Source: source, Status: "waiting for another whodid that is collecting it"}) }
	run.Err = c.db.store.Holding(ctx, store.Lock(source.ID), waiting, func(ctx context.Context) error {
		current, err := c.db.store.SourceByID(ctx, source.ID)
		if err != nil {
			return err
		}
		run = c.runLocked(ctx, current)
		return run.Err
	})
	return run
}

// runLocked collects a source whose lock is held, and records how that went.
func (c *collection) runLocked(ctx context.Context, source Source) Run {
	run := Run{Source: source}
	c.report(Progress{Source: source})
	var options sourceOptions
	var collector record.Collector
	if run.Err = json.Unmarshal([]byte(source.Options), &options); run.Err == nil {
		collector, run.Err = collectors[source.Kind](c, source, options)
	}
	if run.Err == nil {
		run.Err = c.transfer(ctx, collector, &run)
		if ctx.Err() == nil {
			run.Err = errors.Join(run.Err, c.identify(ctx, &run))
		}
		if group, ok := collector.(*groupCollector); ok {
			run.Repositories = group.repositories
		}
	}
	if ctx.Err() != nil || errors.Is(run.Err, store.ErrOvertaken) {
		return run
	}
	failure := ""
	if run.Err != nil {
		failure = run.Err.Error()
	}
	run.Err = errors.Join(run.Err, c.db.store.Update(ctx, func(tx *store.Tx) error {
		return tx.FinishRun(ctx, source.ID, time.Now(), failure, run.Notes)
	}))
	return run
}

// transfer stores a collector's batches while it prepares the next ones. What it emitted before
// failing is still stored.
func (c *collection) transfer(ctx context.Context, collector record.Collector, run *Run) error {
	batches := make(chan record.Batch, 1)
	storing, ctx := errgroup.WithContext(ctx)
	storing.Go(func() error {
		writer := store.NewWriter(run.Source)
		for batch := range batches {
			if err := c.db.store.Update(ctx, func(tx *store.Tx) error { return writer.Write(ctx, tx, batch) }); err != nil {
				return err
			}
			run.Activities, run.Notes = run.Activities+len(batch.Activities), append(run.Notes, batch.Notes...)
			c.report(Progress{Source: run.Source, Activities: run.Activities})
		}
		return nil
	})
	cursor := run.Source.Cursor
	if c.Full {
		cursor = ""
	}
	err := collector.Collect(ctx, cursor, func(batch record.Batch) error {
		select {
		case batches <- batch:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	close(batches)
	return cmp.Or(storing.Wait(), err)
}
