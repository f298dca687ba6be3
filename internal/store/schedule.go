package store

import (
	"context"
	"database/sql"
	"time"
)

// Attempt is the latest scheduled run of the work under a lock.
type Attempt struct {
	Started, Ended time.Time // Ended is zero while it runs, and after it was cut short
	Failures       int       // runs begun since one last succeeded, this one included
}

// Schedule is what all who share a database go by.
type Schedule struct {
	Every      time.Duration // how often sources are refreshed, or 0 if they are not
	Unresolved time.Time     // when the oldest task ended whose results still wait for the resolver
}

// Schedule reads the schedule.
func (r Reader) Schedule(ctx context.Context) (s Schedule, err error) {
	var every, since int64
	err = r.one(ctx, []param{&every, &since},
		"SELECT every, CASE WHEN awaited > resolved THEN waiting_since ELSE 0 END FROM schedule, state")
	if s.Every = time.Duration(every) * time.Millisecond; since != 0 {
		s.Unresolved = time.UnixMilli(since)
	}
	return s, err
}

// NoteUnresolved starts the wait for the resolver at the end of a task, unless an earlier one waits.
func (tx *Tx) NoteUnresolved(ctx context.Context, at time.Time) error {
	_, err := tx.exec(ctx, `UPDATE schedule SET waiting_since = $1, awaited = (SELECT changes FROM state)
		WHERE awaited <= (SELECT resolved FROM state)`, at.UnixMilli())
	return err
}

// SetInterval sets how often sources are refreshed.
func (tx *Tx) SetInterval(ctx context.Context, every time.Duration) error {
	_, err := tx.exec(ctx, "UPDATE schedule SET every = $1", every.Milliseconds())
	return err
}

// Attempts returns the latest runs under some locks or, given none, under all.
func (r Reader) Attempts(ctx context.Context, only ...int64) (map[Lock]Attempt, error) {
	var f filter
	if len(only) > 0 {
		f.require("id = ANY(" + f.bind(only) + ")")
	}
	attempts := map[Lock]Attempt{}
	var lock Lock
	var started, ended int64
	var failures int
	err := r.each(ctx, []param{&lock, &started, &ended, &failures}, func() {
		attempt := Attempt{Started: time.UnixMilli(started), Failures: failures}
		if ended != 0 {
			attempt.Ended = time.UnixMilli(ended)
		}
		attempts[lock] = attempt
	}, "SELECT id, started_at, ended_at, attempts FROM task"+f.where(), f.args...)
	return attempts, err
}

// PutAttempt records the latest run under a lock.
func (tx *Tx) PutAttempt(ctx context.Context, lock Lock, a Attempt) error {
	_, err := tx.exec(ctx, `
		INSERT INTO task (id, started_at, ended_at, attempts) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET started_at = $2, ended_at = $3, attempts = $4`,
		int64(lock), a.Started.UnixMilli(), max(a.Ended.UnixMilli(), 0), int64(a.Failures))
	return err
}

// Queue is where River keeps its tables.
type Queue struct {
	DB     *sql.DB
	Schema string // on PostgreSQL; empty on SQLite
	Close  func() error
}

// OpenQueue returns the database for River's tables.
func (s *Store) OpenQueue(ctx context.Context) (Queue, error) { return s.engine.openQueue(ctx, s) }
