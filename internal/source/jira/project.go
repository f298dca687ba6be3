package jira

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

const (
	// indexLag is how far before its cursor a run starts, as an edit reaches the search index late.
	indexLag = 15 * time.Minute
	// maxListings bounds how often the issues of one second are listed in the hope of a stable list.
	maxListings = 100
)

// Project collects one project from a running Jira.
type Project struct {
	Address Address
	OnWait  func(remote.Wait)
}

// Collect walks the project in the order of its issues' last updates.
//
// An edit moves an issue to the end of that order and shifts all later ones, so a walk by offsets
// would skip some. Instead each search starts at the second in which the last one ended.
func (p Project) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	w := walk{api: newAPI(p.Address, p.OnWait), emit: emit, Stored: map[string]int64{}}
	var since time.Time
	if cursor != "" {
		if err := json.Unmarshal([]byte(cursor), &w.mark); err != nil {
			return fmt.Errorf("reading the cursor: %w", err)
		}
		since = w.Reached.Add(-indexLag)
	}
	if err := w.api.checkToken(ctx); err != nil {
		return err
	}
	for more := true; more; {
		found, err := w.listStably(ctx, since)
		if err != nil {
			return err
		}
		since, more = found.last, found.more
	}
	if w.listed == 0 {
		if err := w.api.checkProject(ctx); err != nil {
			return err
		}
	}
	w.advance(since)
	maps.DeleteFunc(w.Stored, func(_ string, updated int64) bool { return updated < w.Reached.Add(-indexLag).UnixMilli() })
	return emit(record.Batch{Cursor: w.encode(), Complete: cursor == ""})
}

// mark is the cursor.
type mark struct {
	Reached time.Time `json:"reached"` // every issue updated before then is stored
	// Stored has the update times of issues, in milliseconds. A finished run keeps those that the
	// next one will list again, so that a quiet project gives nothing to store.
	Stored map[string]int64 `json:"stored,omitempty"`
}

func (m mark) encode() string {
	if m.Reached.IsZero() {
		return ""
	}
	text, _ := json.Marshal(m) // cannot fail
	return string(text)
}

// advance never goes back, nor into the future, where an imported issue's date would hide every
// edit until then.
func (m *mark) advance(to time.Time) {
	if now := time.Now().UTC(); to.After(now) {
		to = now.Truncate(time.Second)
	}
	if to.After(m.Reached) {
		m.Reached = to
	}
}

type walk struct {
	mark
	api     *api
	emit    record.Emit
	builder builder
	listed  int
}

// listing is what one search showed, up to the first page that ends after the second it began in.
type listing struct {
	tied  map[string]bool // the issues updated within that second
	pages int
	last  time.Time
	more  bool
}

// listStably gets past a second that holds more updates than a page does. Only there are pages
// turned, and they are turned again until two listings agree: an issue whose edit shifted the first
// one is missing from the second.
func (w *walk) listStably(ctx context.Context, since time.Time) (listing, error) {
	var previous listing
	for range maxListings {
		found, err := w.list(ctx, since)
		if err != nil || found.pages == 1 || previous.pages > 0 && maps.Equal(found.tied, previous.tied) {
			return found, err
		}
		previous = found
	}
	return listing{}, fmt.Errorf("%s keeps changing its list of the issues updated at %s", w.api.Base, since.Format(time.RFC3339))
}

func (w *walk) list(ctx context.Context, since time.Time) (listing, error) {
	found := listing{tied: map[string]bool{}, last: since}
	var at position
	for {
		issues, next, err := w.api.search(ctx, since, at)
		if err != nil {
			return found, err
		}
		known := len(found.tied)
		for _, issue := range issues {
			if updated := issue.Fields.Updated.Truncate(time.Second); updated.After(since) {
				found.last = updated
			} else {
				found.tied[issue.ID.String()] = true
			}
		}
		found.pages, found.more = found.pages+1, next != position{}
		if err := w.store(ctx, issues, found); err != nil {
			return found, err
		}
		if !found.more || found.last.After(since) {
			return found, nil
		}
		if len(found.tied) == known {
			return found, fmt.Errorf("%s sends the same page of issues again and again", w.api.Base)
		}
		at = next
	}
}

func (w *walk) store(ctx context.Context, issues []issue, found listing) error {
	now := time.Now()
	w.listed += len(issues)
	for i := range issues {
		issue := &issues[i]
		if updated, ok := w.Stored[issue.ID.String()]; ok && updated == issue.Fields.Updated.UnixMilli() {
			continue
		}
		if err := w.api.complete(ctx, issue); err != nil {
			return err
		}
		if err := w.builder.add(issue, site{w.api.Host, w.api.Base}, now); err != nil {
			return err
		}
		w.Stored[issue.ID.String()] = issue.Fields.Updated.UnixMilli()
	}
	batch := w.builder.take()
	if len(batch.Activities) == 0 {
		return nil
	}
	if found.pages == 1 { // a later page may follow a gap
		w.advance(found.last)
		batch.Cursor = mark{Reached: w.Reached}.encode()
	}
	return w.emit(batch)
}
