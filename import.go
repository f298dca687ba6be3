package whodid

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/limit"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
	"github.com/whodid/whodid/internal/store"
)

// ImportOptions adjusts an import.
type ImportOptions struct {
	// DryRun reports what would change, and changes nothing.
	DryRun bool
	// By is who makes an import that is recorded as a decision.
	By Curator
	// Replace retires the users, teams or SortingHat individuals that the file does not list.
	Replace bool
	// Source is that of resolutions that name none. The default is identity.SourceSeed.
	Source identity.Source
}

// Change is one thing that an import does.
type Change = roster.Change

// Imported is what an import changed, or in a dry run would change. A fault in the file is an
// ErrInvalid that names its line and column, and changes nothing.
type Imported struct {
	Changes   []Change `json:"changes"`
	Unchanged int      `json:"unchanged"` // rows
	Notes     []string `json:"notes,omitempty"`
	Summary   string   `json:"summary"`
	// Decision is the entry whose Undo takes it all back. It is zero if nothing was recorded.
	Decision Decision `json:"decision,omitzero"`
}

// blameFile makes a fault in a file an ErrInvalid, and leaves other errors as they are.
func blameFile(err error) error {
	_, malformed := errors.AsType[*exchange.Error](err)
	_, badRow := errors.AsType[*identity.RowError](err)
	_, tooLarge := errors.AsType[*limit.Error](err)
	if malformed || badRow || tooLarge {
		return invalid(err)
	}
	return err
}

// errRollBack ends a transaction whose work was only tried.
var errRollBack = errors.New("dry run")

// try is update, except that in a dry run the change is taken back.
func (db *DB) try(ctx context.Context, dryRun bool, change func(*store.Tx) error) error {
	err := db.update(ctx, func(tx *store.Tx) error {
		if err := change(tx); err != nil || !dryRun {
			return err
		}
		return errRollBack
	})
	if errors.Is(err, errRollBack) {
		return nil
	}
	return err
}

// importPlan records an import as one decision. In one transaction, load reads what earlier imports
// have said, and draft works out the steps that lead from there to the file.
func (db *DB) importPlan[State any](ctx context.Context, what string, options ImportOptions,
	load func(store.Reader, context.Context) (State, error), draft func(State, *erasure.List) (roster.Plan, error),
) (result Imported, err error) {
	err = db.try(ctx, options.DryRun, func(tx *store.Tx) error {
		if err := tx.Derive(ctx, resolver); err != nil { // the file is compared with people as they are now
			return err
		}
		state, err := load(tx.Reader, ctx)
		if err != nil {
			return err
		}
		erased, err := tx.Erased(ctx)
		if err != nil {
			return err
		}
		plan, err := draft(state, erased)
		result = Imported{Changes: plan.Changes, Unchanged: plan.Unchanged, Notes: plan.Notes, Summary: summarize(plan.Changes)}
		if erased != nil && err == nil {
			err = tx.KeepMarks(ctx, erased) // drafting may have met more accounts of erased people
		}
		if err != nil || len(plan.Steps) == 0 {
			return blameFile(err)
		}
		made, err := appendDecision(ctx, tx, options.By, record.Decision{Steps: plan.Steps, Summary: "import " + what + ": " + result.Summary})
		if !options.DryRun {
			result.Decision = made
		}
		return err
	})
	if err != nil {
		return Imported{}, err
	}
	return result, nil
}

// summarize counts the changes by action, as in "add 2, retire 1".
func summarize(changes []Change) string {
	counts := map[string]int{}
	for _, change := range changes {
		counts[change.Action]++
	}
	var parts []string
	for _, action := range []string{"add", "update", "retire", "remove", "link", "unlink"} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprint(action, " ", counts[action]))
		}
	}
	if parts == nil {
		return "no change"
	}
	return strings.Join(parts, ", ")
}
