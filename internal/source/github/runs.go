package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/whodid/whodid/internal/record"
)

const (
	// runLifetime is how long a run can change: it can be re-run for 30 days, and last for 35.
	runLifetime = 35 * 24 * time.Hour
	// jobLifetime is how long a hosted job may take. Younger runs are read until they finish.
	jobLifetime = 6 * time.Hour
	// searchCap is the most that a filtered list of runs gives.
	searchCap = 1000
)

// runState tracks a list that is sorted by creation and cannot show what changed. New runs are
// read from the top. To find re-runs, each refresh also reads on in a sweep over recent runs.
type runState struct {
	New   window `json:"new,omitzero"`
	Sweep window `json:"sweep,omitzero"`
	// Changed is the latest change that a finished refresh saw.
	Changed time.Time `json:"changed,omitzero"`
}

// window is a walk down to Floor. One under way has reached Ceiling, and will move Floor to Next.
type window struct {
	Floor   time.Time `json:"floor,omitzero"`
	Ceiling time.Time `json:"ceiling,omitzero"`
	Next    time.Time `json:"next,omitzero"`
}

type run struct {
	ID              int64     `json:"id"`
	Name            string    `json:"name"`
	DisplayTitle    string    `json:"display_title"`
	HTMLURL         string    `json:"html_url"`
	Status          string    `json:"status"`
	Conclusion      string    `json:"conclusion"`
	HeadBranch      string    `json:"head_branch"`
	HeadSHA         string    `json:"head_sha"`
	Actor           *actor    `json:"actor"`
	TriggeringActor *actor    `json:"triggering_actor"`
	CreatedAt       time.Time `json:"created_at"`
	UpdatedAt       time.Time `json:"updated_at"`
	StartedAt       time.Time `json:"run_started_at"`
}

func (r run) done() bool { return r.Status == "completed" }

// runWalk is one refresh of the workflow runs.
type runWalk struct {
	*collector
	pages   int
	oldest  time.Time // the oldest run on the last page read; zero if the list ended there
	changed time.Time
}

func (c *collector) runs(ctx context.Context) error {
	at, w := &c.state.Runs, runWalk{collector: c}
	if !at.New.Ceiling.IsZero() {
		if err := w.walk(ctx, &at.New, 0); err != nil {
			return err
		}
	}
	if err := w.walk(ctx, &at.New, 0); err != nil {
		return err
	}
	if err := w.sweep(ctx); err != nil {
		return err
	}
	at.Changed = later(at.Changed, earlier(w.changed, c.settled))
	return c.store(ctx, c.newDraft())
}

// sweep reads as many pages of older runs as there were of new ones, so that it keeps up.
func (w *runWalk) sweep(ctx context.Context) error {
	at := &w.state.Runs
	if at.Sweep.Ceiling.IsZero() {
		next := w.settled.Add(-runLifetime)
		if at.Sweep.Floor.IsZero() {
			at.Sweep.Floor = next
		}
		if w.oldest.IsZero() || w.oldest.Before(at.Sweep.Floor) {
			at.Sweep = window{Floor: next}
			return nil
		}
		at.Sweep.Ceiling, at.Sweep.Next = w.oldest, next
	}
	return w.walk(ctx, &at.Sweep, 2*w.pages)
}

// walk moves down a window, asking for each page by time, until it ends or this refresh has read
// the given number of pages, if any.
func (w *runWalk) walk(ctx context.Context, at *window, pages int) error {
	fromTop, atOneInstant := at.Ceiling.IsZero(), 0
	visited := map[string]bool{}
	for url := w.runsURL(at.Ceiling); ; {
		var list struct {
			Runs []run `json:"workflow_runs"`
		}
		page, err := w.getOnce(ctx, visited, url, &list)
		if err != nil {
			return err
		}
		w.pages++
		d := w.readRuns(list.Runs, fromTop && len(visited) == 1)
		if fromTop {
			at.Next = w.nextFloor(list.Runs, at.Next)
		}
		oldest := at.Ceiling
		if len(list.Runs) > 0 {
			oldest = list.Runs[len(list.Runs)-1].CreatedAt
		}
		if atOneInstant += len(list.Runs); !oldest.Equal(at.Ceiling) {
			atOneInstant = 0
		}
		switch {
		case atOneInstant >= searchCap:
			w.capped(d, "lists only 1000 of the workflow runs created at "+timestamp(oldest))
			at.Ceiling, atOneInstant = oldest.Add(-time.Second), 0
			url = w.runsURL(at.Ceiling)
		case page.next == "" || oldest.Before(at.Floor):
			*at, w.oldest = window{Floor: later(at.Floor, at.Next)}, time.Time{}
			if page.next != "" {
				w.oldest = oldest
			}
			return w.store(ctx, d)
		case oldest.Equal(at.Ceiling):
			url = page.next
		default:
			at.Ceiling, url = oldest, w.runsURL(oldest)
		}
		if err := w.store(ctx, d); err != nil || pages > 0 && w.pages >= pages && atOneInstant == 0 {
			return err
		}
	}
}

func (c *collector) runsURL(ceiling time.Time) string {
	list := c.url("/actions/runs?exclude_pull_requests=true&per_page=100")
	if ceiling.IsZero() {
		return list
	}
	return list + "&created=" + url.QueryEscape("<="+timestamp(ceiling))
}

// nextFloor is where the next refresh may stop: just above the newest run, or at one still running.
func (c *collector) nextFloor(runs []run, floor time.Time) time.Time {
	for _, run := range runs {
		if floor.IsZero() {
			floor = earlier(run.CreatedAt.Add(time.Second), c.settled)
		}
		if !run.done() && c.settled.Sub(run.CreatedAt) < jobLifetime {
			floor = earlier(floor, run.CreatedAt)
		}
	}
	return floor
}

// readRuns leaves out what the last refresh saw on the top page, so that nothing new writes nothing.
func (w *runWalk) readRuns(runs []run, top bool) *draft {
	d, at := w.newDraft(), w.state.Runs
	for _, run := range runs {
		w.changed = later(w.changed, run.UpdatedAt)
		old := run.CreatedAt.Before(at.New.Floor) && !run.UpdatedAt.After(at.Changed)
		if old && top {
			continue
		}
		known := len(d.users)
		if d.add(w.runActivity(d, run)); old {
			d.users = d.users[:known] // a sweep is no reason to read profiles again
		}
	}
	return d
}

var runResults = map[string]string{
	"success": "SUCCESS",
	"failure": "FAILURE", "cancelled": "FAILURE", "timed_out": "FAILURE", "startup_failure": "FAILURE",
}

func (c *collector) runActivity(d *draft, run run) record.Activity {
	detail := &record.RunDetail{
		Repo: c.repoRef(), RepoURL: c.repo.HTMLURL, Name: run.Name, Commit: run.HeadSHA, Branch: run.HeadBranch,
		Result: runResults[run.Conclusion], Status: "IN_PROGRESS",
		OriginalResult: run.Conclusion, OriginalStatus: run.Status, StartedAt: run.StartedAt,
	}
	if run.done() {
		detail.Status, detail.FinishedAt = "DONE", run.UpdatedAt
	}
	return record.Activity{
		Kind: record.Pipeline, Ref: c.runRef(run.ID), At: run.CreatedAt, UpdatedAt: run.UpdatedAt,
		Title: cmp.Or(run.DisplayTitle, run.Name), URL: run.HTMLURL, Run: detail,
		Roles: []record.Role{
			d.known(record.Actor, run.Actor, time.Time{}), d.known(record.TriggeringActor, run.TriggeringActor, run.StartedAt),
		},
	}
}

func (c *collector) runRef(id int64) string {
	return c.refByKey("Run", fmt.Sprintf("%d:%d", c.repo.ID, id))
}
