package whodid

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

func TestWhenASourceIsDue(t *testing.T) {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	ended := func(failures int) store.Attempt {
		return store.Attempt{Started: start, Ended: start, Failures: failures}
	}
	for name, c := range map[string]struct {
		every   time.Duration
		attempt store.Attempt
		source  Source
		want    time.Duration
	}{
		"after a success":            {time.Hour, ended(0), Source{}, time.Hour},
		"after a failure":            {time.Hour, ended(1), Source{}, 2 * time.Minute},
		"after four":                 {time.Hour, ended(4), Source{}, 16 * time.Minute},
		"after a thousand":           {time.Hour, ended(1000), Source{}, 6 * time.Hour},
		"failing, and daily":         {24 * time.Hour, ended(1000), Source{}, 24 * time.Hour},
		"failing, and often":         {time.Second, ended(2), Source{}, 4 * time.Second},
		"its worker died":            {time.Hour, store.Attempt{Started: start, Failures: 1}, Source{}, 0},
		"it keeps killing workers":   {time.Hour, store.Attempt{Started: start, Failures: 4}, Source{}, 16 * time.Minute},
		"mended by hand":             {time.Hour, ended(9), Source{LastRunAt: start.Add(time.Minute)}, 61 * time.Minute},
		"first collected, and badly": {time.Hour, store.Attempt{}, Source{LastRunAt: start, LastError: "no"}, 2 * time.Minute},
	} {
		c.source.ID = 1
		table := timetable{store.Schedule{Every: c.every}, map[store.Lock]store.Attempt{1: c.attempt}}
		if got := table.next(table.latest(c.source), c.every).Sub(start); got != c.want {
			t.Errorf("%s: due after %s, want %s", name, got, c.want)
		}
	}
}

func TestABatchIsResolvedOnce(t *testing.T) {
	ctx := context.Background()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	location := testenv.SQLite(t)
	db, err := Open(ctx, location, Options{})
	check(err)
	defer func() { check(db.Close()) }()
	check(db.store.Update(ctx, func(tx *store.Tx) error {
		for n := range 3 {
			repo := testenv.Repository(t, testenv.Commit{Author: fmt.Sprintf("potter%d <potter%[1]d@kiln.example>", n)})
			source, err := tx.PutSource(ctx, Source{Kind: "git", Location: repo, Project: DefaultProject, Options: "{}"})
			check(err)
			earlier := time.Now().Add(-2 * time.Hour) // a batch that found nothing
			check(tx.PutAttempt(ctx, store.Lock(source.ID), store.Attempt{Started: earlier, Ended: earlier}))
			check(tx.NoteUnresolved(ctx, earlier))
		}
		return nil
	}))
	people := func() int64 {
		other, err := Open(ctx, location, Options{})
		check(err)
		census, err := other.Census(ctx)
		check(err)
		check(other.Close())
		return census.People
	}
	var done []string
	for {
		due, err := db.DueTasks(ctx)
		if check(err); len(due) == 0 {
			break
		}
		if len(done) < 3 && slices.Contains(due, resolveTask) {
			t.Errorf("resolving is due after only %q", done)
		}
		for range 2 { // a job that was queued twice runs once
			run, err := db.RunTask(ctx, due[0])
			if check(err); run != nil {
				check(run.Err)
				done = append(done, due[0].Kind)
			}
		}
		if len(done) == 1 {
			check(db.store.TryHolding(ctx, store.Lock(due[1].ID), func(context.Context) error {
				if n := people(); n != 0 {
					t.Errorf("a reader resolved %d people in the middle of a collection", n)
				}
				return nil
			}))
		}
	}
	if want := []string{"git", "git", "git", "resolve", "identify"}; !slices.Equal(done, want) || people() != 3 {
		t.Errorf("did %q for %d people, want %q for 3", done, people(), want)
	}
}
