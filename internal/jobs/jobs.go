// Package jobs keeps the schedule: it puts the tasks that are due in River's queues, and works them.
//
// What is due follows from the database alone, and a task checks that again under its lock. So a job
// that is lost or doubled does no harm, and taking over from a killed worker is just planning again.
package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/store"
)

// slots is how many jobs of one kind a process works at once. Each kind has its own queue, so that
// sources that wait out a forge's rate limit hold up no other kind.
const slots = 4

// homeQueue has the local paths that a worker found missing on its machine.
const homeQueue = "home"

// Options adjusts Run.
type Options struct {
	// Home says that local sources are meant to be on this machine, so that a missing one has failed.
	Home bool
	Log  *slog.Logger
	// Started, if set, is called once Run can no longer fail, and will outlast a database that is down.
	Started func()
}

type runner struct {
	Options
	db     *whodid.DB
	store  *store.Store
	client *river.Client[*sql.Tx]
	ended  chan struct{} // a job has ended since the last plan
}

// Run plans and works jobs until ctx ends, and then stops those under way; the next run resumes
// them. It fails only if it cannot start. The location is the one that db was opened with.
func Run(ctx context.Context, db *whodid.DB, location string, options Options) error {
	err := (&runner{Options: options, db: db, ended: make(chan struct{}, 1)}).run(ctx, location)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("starting the schedule: %w", err)
	}
	return nil
}

func (r *runner) run(ctx context.Context, location string) (err error) {
	if r.store, err = store.Open(ctx, location, false); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.store.Close()) }()
	queue, err := r.store.OpenQueue(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, queue.Close()) }()
	if err := r.connect(ctx, queue); err != nil {
		return err
	}
	if err := r.client.Start(ctx); err != nil {
		return err
	}
	if r.Started != nil {
		r.Started()
	}
	r.keepPlanning(ctx)
	select {
	case <-r.client.Stopped():
	case <-time.After(10 * time.Second): // River keeps trying to report to a database that is down
	}
	return nil
}

// connect brings River's tables up to date and makes the client.
func (r *runner) connect(ctx context.Context, queue store.Queue) error {
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(queue.DB)
	if queue.Schema != "" {
		driver = riverdatabasesql.New(queue.DB)
	}
	log := slog.New(troubleOnly{r.Log.Handler(), ctx.Done()})
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(r.work))
	queues := map[string]river.QueueConfig{}
	for _, kind := range whodid.TaskKinds() {
		queues[kind] = river.QueueConfig{MaxWorkers: slots}
	}
	if r.Home {
		queues[homeQueue] = river.QueueConfig{MaxWorkers: slots}
	}
	var err error
	r.client, err = river.NewClient(driver, &river.Config{
		Schema: queue.Schema, Queues: queues, Workers: workers, Logger: log, PollOnly: true,
		MaxAttempts:                 1, // the timetable does the backing off
		JobTimeout:                  whodid.TaskLimit + time.Hour,
		CompletedJobRetentionPeriod: time.Hour,
		DiscardedJobRetentionPeriod: 24 * time.Hour,
	})
	if err != nil {
		return err
	}
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Schema: queue.Schema, Logger: log})
	if err != nil {
		return err
	}
	// River's migrator takes no lock of its own.
	return r.store.Holding(ctx, store.QueueLock, func() {}, func(ctx context.Context) error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// troubleOnly passes on River's warnings and errors, other than those that stopping causes.
type troubleOnly struct {
	slog.Handler
	stopping <-chan struct{}
}

func (h troubleOnly) Enabled(_ context.Context, level slog.Level) bool {
	select {
	case <-h.stopping:
		return false
	default:
		return level >= slog.LevelWarn
	}
}
