// Package feed collects a source that consists of several lists, each read in order of time.
package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// List is a part of a source that succeeds or fails on its own.
type List struct {
	Name string
	// Read stores what changed from a time on, which is zero in a first run.
	Read func(ctx context.Context, from time.Time, progress *Progress) error
}

// Source is a repository or project, as one run finds it.
type Source struct {
	ID            string // tells it from an earlier one of the same name
	HasToken      bool
	TokenVariable string
	// Settled is a time by the server's clock, such that every earlier change shows in this run.
	// The next run starts no later.
	Settled time.Time
	Lists   []List
}

type position struct {
	ID    string               `json:"id"`
	Token bool                 `json:"token,omitempty"`
	Lists map[string]time.Time `json:"lists"`
}

// Collect reads each list from its place in the cursor. A token shows more, so the first run with one
// starts over, and a later run without one leaves the records as they are.
func (s Source) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	var at position
	if json.Unmarshal([]byte(cursor), &at) != nil || at.ID != s.ID || s.HasToken && !at.Token || at.Lists == nil {
		at = position{ID: s.ID, Token: s.HasToken, Lists: map[string]time.Time{}}
	}
	if at.Token && !s.HasToken {
		return emit(record.Batch{Notes: []string{"it was collected with a token; set " + s.TokenVariable + " to refresh more than its git history"}})
	}
	var failures []error
	for _, list := range s.Lists {
		var storeErr error
		progress := &Progress{store: func(batch record.Batch, next time.Time) error {
			if next.After(s.Settled) {
				next = s.Settled
			}
			if next.After(at.Lists[list.Name]) {
				at.Lists[list.Name] = next.UTC()
			}
			encoded, err := json.Marshal(at)
			if err != nil {
				return err
			}
			batch.Cursor = string(encoded)
			storeErr = emit(batch)
			return storeErr
		}}
		err := list.Read(ctx, at.Lists[list.Name], progress)
		if err = cmp.Or(err, errors.Join(progress.setbacks...)); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", list.Name, err))
		}
		if storeErr != nil || err != nil && ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}
