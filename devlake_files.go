package whodid

import (
	"context"
	"errors"
	"fmt"
	"io"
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

// ImportUsers adds and updates the roster from DevLake's users.csv.
func (db *DB) ImportUsers(ctx context.Context, r io.Reader, options ImportOptions) (Imported, error) {
	rows, err := exchange.ReadUsers(r)
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return importPlan(ctx, db, "users", options, store.Reader.Directory, func(d *roster.Directory, erased *erasure.List) (roster.Plan, error) {
		return d.PlanUsers(erased, rows, options.Replace)
	})
}

// ImportTeams adds and updates teams from DevLake's teams.csv.
func (db *DB) ImportTeams(ctx context.Context, r io.Reader, options ImportOptions) (Imported, error) {
	rows, err := exchange.ReadTeams(r)
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return importPlan(ctx, db, "teams", options, store.Reader.Teams, func(teams *roster.Roster, _ *erasure.List) (roster.Plan, error) {
		return teams.PlanTeams(rows, options.Replace)
	})
}

// ImportMapping records the changed rows of DevLake's user_account_mapping.csv as one decision, and
// creates the accounts that are unknown. A missing row changes nothing, whatever Replace says.
func (db *DB) ImportMapping(ctx context.Context, r io.Reader, options ImportOptions) (Imported, error) {
	rows, err := exchange.ReadMapping(r)
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return importPlan(ctx, db, "mapping", options, store.Reader.Directory, func(d *roster.Directory, erased *erasure.List) (roster.Plan, error) {
		return d.PlanMapping(erased, rows)
	})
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

func importPlan[State any](ctx context.Context, db *DB, what string, options ImportOptions,
	load func(store.Reader, context.Context) (State, error), draft func(State, *erasure.List) (roster.Plan, error),
) (result Imported, err error) {
	err = db.try(ctx, options.DryRun, func(tx *store.Tx) error {
		if err := tx.Derive(ctx, resolver); err != nil {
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
			err = tx.KeepMarks(ctx, erased) // the file may have shown more of their accounts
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

// ExportUsers writes DevLake's users.csv: the roster, and then every other person.
func (db *DB) ExportUsers(ctx context.Context, w io.Writer) error {
	directory, err := db.directory(ctx)
	if err != nil {
		return err
	}
	return exchange.WriteUsers(w, directory.UserRows())
}

// ExportTeams writes DevLake's teams.csv.
func (db *DB) ExportTeams(ctx context.Context, w io.Writer) error {
	teams, err := db.store.Teams(ctx)
	if err != nil {
		return err
	}
	return exchange.WriteTeams(w, teams.TeamRows())
}

// ExportMapping writes DevLake's user_account_mapping.csv, with every imported id and with the
// column ExportedUserId, by which ImportMapping tells what was edited.
func (db *DB) ExportMapping(ctx context.Context, w io.Writer) error {
	directory, err := db.directory(ctx)
	if err != nil {
		return err
	}
	return exchange.WriteMapping(w, directory.MappingRows())
}

func (db *DB) directory(ctx context.Context) (directory *roster.Directory, err error) {
	err = db.store.View(ctx, func(r store.Reader) error {
		directory, err = r.Directory(ctx)
		return err
	})
	return directory, err
}
