package whodid

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/store"
)

const (
	firstBackoff   = 2 * time.Minute
	longestBackoff = 6 * time.Hour
	// takeovers is how often in a row a task that was cut short is run again at once. After that it
	// backs off, since it may be what kills its workers.
	takeovers = 3
	// patience is how long finished work waits for the rest of its batch before it is resolved.
	patience = 5 * time.Minute
)

// timetable works out when tasks are due, from the interval and each task's latest attempt.
type timetable struct {
	store.Schedule
	attempts map[store.Lock]store.Attempt
}

func readTimetable(ctx context.Context, r store.Reader, only ...int64) (t timetable, err error) {
	if t.Schedule, err = r.Schedule(ctx); err == nil {
		t.attempts, err = r.Attempts(ctx, only...)
	}
	return t, err
}

// latest returns a source's latest run, which may have been one of Collect.
func (t timetable) latest(source Source) store.Attempt {
	attempt := t.attempts[store.Lock(source.ID)]
	if source.LastRunAt.After(cmp.Or(attempt.Ended, attempt.Started)) {
		attempt.Started, attempt.Ended, attempt.Failures = source.LastRunAt, source.LastRunAt, max(attempt.Failures, 1)
		if source.LastError == "" {
			attempt.Failures = 0
		}
	}
	return attempt
}

// next returns when a task is due after an attempt, given its pause after a success.
func (t timetable) next(a store.Attempt, pause time.Duration) time.Time {
	switch {
	case a.Failures == 0:
		return a.Ended.Add(pause)
	case a.Ended.IsZero() && a.Failures <= takeovers: // its worker died
		return a.Started
	}
	backoff := min(2*t.Every, firstBackoff) << min(a.Failures-1, 20)
	return cmp.Or(a.Ended, a.Started).Add(min(backoff, max(longestBackoff, t.Every)))
}

// sourceTasks returns the tasks of the sources that are due, the longest overdue first.
func (t timetable) sourceTasks(sources []Source, now time.Time) (tasks []Task) {
	due := func(s Source) time.Time { return t.next(t.latest(s), t.Every) }
	sources = slices.DeleteFunc(sources, func(s Source) bool { return !refreshable(s) || due(s).After(now) })
	slices.SortStableFunc(sources, func(a, b Source) int { return due(a).Compare(due(b)) })
	for _, s := range sources {
		tasks = append(tasks, Task{ID: int32(s.ID), Kind: s.Kind, At: s.Location})
	}
	return tasks
}

// choreTasks returns the tasks that follow a batch of sources: resolving people if they are outdated,
// and retrying identities. While sources are due or running (busy), these wait, but only up to
// patience: a slow source must not hold back what the others found.
func (t timetable) choreTasks(busy, outdated bool, now time.Time) (tasks []Task) {
	waited := func(since time.Time) bool {
		return !busy || !since.IsZero() && now.Sub(since) >= min(patience, t.Every)
	}
	if outdated && waited(t.Unresolved) && !t.next(t.attempts[store.ResolveLock], 0).After(now) {
		tasks = append(tasks, resolveTask)
	}
	identified := t.attempts[store.IdentifyLock]
	if due := t.next(identified, t.Every); !due.After(now) && (!busy || !identified.Started.IsZero() && waited(due)) {
		tasks = append(tasks, identifyTask)
	}
	return tasks
}
