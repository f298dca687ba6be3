package whodid

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// DefaultProject is the project of a source that was given none.
const DefaultProject = "default"

// CollectOptions adjusts Collect. Project and NoMailmap are remembered with each source named.
type CollectOptions struct {
	// Project defaults to the one that the source already has, or else DefaultProject. When
	// refreshing, it picks the sources instead.
	Project string
	// Kind is needed only where the source does not tell: git, github, gitlab, azure, jira or mail.
	Kind      string
	NoMailmap bool
	// Full reads everything again instead of only what is new.
	Full bool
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
	Activities int      // how many were read
	Notes      []string // what stays uncollected, and why
	Err        error
}

// Collect collects paths and URLs and remembers them as sources. Given none, it refreshes all
// enabled sources. One failure does not stop the others; the error then joins those of the runs.
// People are resolved once, at the end.
func (db *DB) Collect(ctx context.Context, targets []string, options CollectOptions) ([]Run, error) {
	c := &collection{db: db, CollectOptions: options}
	if err := c.check(targets); err != nil {
		return nil, err
	}
	sources, err := c.plan(ctx, targets)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		if ctx.Err() == nil {
			c.runs = append(c.runs, c.run(ctx, source))
		}
	}
	c.report(Progress{})
	failures := []error{db.Resolve(ctx)}
	for _, run := range c.runs {
		if run.Err != nil && ctx.Err() == nil {
			failures = append(failures, fmt.Errorf("%s: %w", run.Source.Location, run.Err))
		}
	}
	return c.runs, errors.Join(failures...)
}

// collection is one call of Collect.
type collection struct {
	db *DB
	CollectOptions
	runs      []Run
	reporting sync.Mutex
}

// sourceOptions is what a source remembers for its next refresh.
type sourceOptions struct {
	NoMailmap bool `json:"no_mailmap,omitempty"`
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
		return !s.Enabled || collectors[s.Kind] == nil || c.Kind != "" && s.Kind != c.Kind || c.Project != "" && s.Project != c.Project
	})
	if err == nil && len(sources) == 0 {
		err = notFound(errors.New("there is no source to refresh; give a path or URL to collect"))
	}
	return sources, err
}

func (c *collection) report(progress Progress) {
	if c.Progress != nil {
		c.reporting.Lock()
		defer c.reporting.Unlock()
		c.Progress(progress)
	}
}

// remember stores a source that was just recognized, and returns it with its id and cursor.
func (c *collection) remember(ctx context.Context, source Source) (stored Source, err error) {
	err = c.db.store.Update(ctx, func(tx *store.Tx) error {
		known, _, err := tx.FindSource(ctx, source.Kind, source.Location)
		if err != nil {
			return err
		}
		source.Project, source.Enabled = cmp.Or(source.Project, c.Project, known.Project, DefaultProject), true
		stored, err = tx.PutSource(ctx, source)
		return err
	})
	return stored, err
}

// run collects one source and records how that went.
func (c *collection) run(ctx context.Context, source Source) Run {
	run := Run{Source: source}
	if source.ID == 0 {
		if source, run.Err = c.remember(ctx, source); run.Err != nil {
			return run
		}
		run.Source = source
	}
	c.report(Progress{Source: source})
	var options sourceOptions
	var collector record.Collector
	if run.Err = json.Unmarshal([]byte(source.Options), &options); run.Err == nil {
		collector, run.Err = collectors[source.Kind](c, source, options)
	}
	if run.Err == nil {
		run.Err = c.transfer(ctx, collector, &run)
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
