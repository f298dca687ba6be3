package whodid

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// run collects one source. If another process is collecting it, run waits for that to end first.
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
		return run // neither is the source's fault, so its last result stands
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
