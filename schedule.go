package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/store"
)

const (
	// DefaultInterval is how often sources are refreshed unless SetInterval says otherwise.
	DefaultInterval = time.Hour
	// TaskLimit is how long one task may run. What it stored by then is kept.
	TaskLimit = 6 * time.Hour
)

// Task is a piece of scheduled work: refreshing a source, retrying identities, or resolving people.
type Task struct {
	ID   int32  `json:"id"`
	Kind string `json:"kind"`         // a source's kind, "identify" or "resolve"
	At   string `json:"at,omitempty"` // a source's location
}

var (
	identifyTask = Task{ID: int32(store.IdentifyLock), Kind: "identify"}
	resolveTask  = Task{ID: int32(store.ResolveLock), Kind: "resolve"}
)

// TaskKinds lists the kinds that a Task can have.
func TaskKinds() []string {
	return slices.AppendSeq([]string{identifyTask.Kind, resolveTask.Kind}, maps.Keys(collectors))
}

// Interval returns how often sources are refreshed, or 0 if the schedule is off.
func (db *DB) Interval(ctx context.Context) (time.Duration, error) {
	schedule, err := db.store.Schedule(ctx)
	return schedule.Every, err
}

// SetInterval sets how often sources are refreshed, for everybody who shares the database. With 0
// they are not.
func (db *DB) SetInterval(ctx context.Context, every time.Duration) error {
	if every != 0 && every < time.Second {
		return invalid(fmt.Errorf("an interval is at least 1s, or 0 for none, and not %s", every))
	}
	if current, err := db.Interval(ctx); err != nil || current == every {
		return err
	}
	return db.store.Update(ctx, func(tx *store.Tx) error { return tx.SetInterval(ctx, every) })
}

// DueTasks lists the work that is due and that nobody is doing, the longest overdue first.
func (db *DB) DueTasks(ctx context.Context) ([]Task, error) {
	t, err := readTimetable(ctx, db.store.Reader)
	if err != nil || t.Every == 0 {
		return nil, err
	}
	sources, err := db.store.Sources(ctx)
	if err != nil {
		return nil, err
	}
	held, err := db.store.HeldLocks(ctx)
	if err != nil {
		return nil, err
	}
	outdated, err := db.store.Outdated(ctx, resolver)
	if err != nil {
		return nil, err
	}
	tasks := t.sourceTasks(sources, time.Now())
	tasks = append(tasks, t.choreTasks(len(tasks) > 0 || slices.ContainsFunc(held, store.Lock.IsSource), outdated, time.Now())...)
	return slices.DeleteFunc(tasks, func(task Task) bool { return slices.Contains(held, store.Lock(task.ID)) }), nil
}

// RunTask does a task, unless somebody else is doing it or it is no longer due. It leaves resolving
// to the task that DueTasks gives after a batch. The run is nil if nothing was done.
func (db *DB) RunTask(ctx context.Context, task Task) (run *Run, err error) {
	lock := store.Lock(task.ID)
	err = db.store.TryHolding(ctx, lock, func(ctx context.Context) error {
		source, attempt, due, err := db.stillDue(ctx, lock)
		if err != nil || !due {
			return err
		}
		// It counts as a failure until it ends, in case this process dies.
		attempt = store.Attempt{Started: time.Now(), Failures: attempt.Failures + 1}
		if err := db.store.Update(ctx, func(tx *store.Tx) error { return tx.PutAttempt(ctx, lock, attempt) }); err != nil {
			return err
		}
		run = new(db.perform(ctx, lock, source))
		if attempt.Ended = time.Now(); run.Err == nil {
			attempt.Failures = 0
		}
		return db.store.Update(ctx, func(tx *store.Tx) error {
			if errors.Is(run.Err, errTooLong) {
				if err := tx.FinishRun(ctx, source.ID, attempt.Ended, run.Err.Error(), run.Notes); err != nil {
					return err
				}
			}
			if err := tx.PutAttempt(ctx, lock, attempt); err != nil {
				return err
			}
			return tx.NoteUnresolved(ctx, attempt.Ended)
		})
	})
	if errors.Is(err, store.ErrLocked) {
		return nil, nil
	}
	return run, err
}

// stillDue checks again under a task's lock, since another worker may have just done it.
func (db *DB) stillDue(ctx context.Context, lock store.Lock) (source Source, attempt store.Attempt, due bool, err error) {
	t, err := readTimetable(ctx, db.store.Reader, int64(lock))
	if err != nil || t.Every == 0 {
		return source, attempt, false, err
	}
	attempt, pause, wanted := t.attempts[lock], t.Every, true
	switch {
	case lock.IsSource():
		source, err = db.store.SourceByID(ctx, int64(lock))
		attempt, wanted = t.latest(source), refreshable(source)
	case lock == store.ResolveLock:
		pause = 0
		wanted, err = db.store.Outdated(ctx, resolver)
	}
	return source, attempt, wanted && !t.next(attempt, pause).After(time.Now()), err
}

var errTooLong = fmt.Errorf("stopped after %.0f hours", TaskLimit.Hours())

func (db *DB) perform(ctx context.Context, lock store.Lock, source Source) (run Run) {
	ctx, cancel := context.WithTimeoutCause(ctx, TaskLimit, errTooLong)
	defer cancel()
	switch lock {
	case store.IdentifyLock:
		run.Err = db.RetryIdentities(ctx)
	case store.ResolveLock:
		run.Err = db.Resolve(ctx)
	default:
		run = newCollection(db, CollectOptions{}).runLocked(ctx, source)
	}
	run.Err = cmp.Or(context.Cause(ctx), run.Err)
	return run
}
