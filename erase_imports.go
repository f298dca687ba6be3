package whodid

import (
	"context"
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
	"github.com/whodid/whodid/internal/store"
)

// The store cleans every decision. Taking the erased out of a file before it is planned also keeps
// them out of what an import prints, and lets the same file change nothing a second time.

// guard is what an import knows of erasures.
type guard struct {
	erased *erasure.List // nil if nobody was
}

// learner is a state whose planning may find more accounts of an erased person.
type learner interface {
	keepLearned(context.Context, *store.Tx) error
}

func (g guard) keepLearned(ctx context.Context, tx *store.Tx) error {
	if g.erased == nil {
		return nil
	}
	return tx.KeepMarks(ctx, g.erased)
}

// guardedDirectory plans imports around those who were erased.
type guardedDirectory struct {
	*roster.Directory
	guard
}

func loadGuardedDirectory(r store.Reader, ctx context.Context) (d guardedDirectory, err error) {
	if d.Directory, err = r.Directory(ctx); err == nil {
		d.erased, err = r.Erased(ctx)
	}
	return d, err
}

func notingErased(plan roster.Plan, rows int) roster.Plan {
	if rows > 0 {
		plan.Notes = append(plan.Notes, fmt.Sprintf("rows that name an erased person, and are left out: %d", rows))
	}
	return plan
}

// planUsers keeps the row of an erased person only for the anonymous entry that it already has.
func (d guardedDirectory) planUsers(rows []exchange.UserRow, replace bool) (roster.Plan, error) {
	var kept []exchange.UserRow
	for _, row := range rows {
		if d.erased != nil {
			d.erased.LearnUser(&row.RosterUser)
			row.RosterUser = *d.erased.User(row.RosterUser)
		}
		if record.RosterKey(row.ID).ErasedAlias() == "" || d.Users[row.ID] != nil {
			kept = append(kept, row)
		}
	}
	plan, err := d.PlanUsers(kept, replace)
	return notingErased(plan, len(rows)-len(kept)), err
}

func (d guardedDirectory) planMapping(rows []exchange.MappingRow) (roster.Plan, error) {
	kept := slices.DeleteFunc(slices.Clone(rows), func(row exchange.MappingRow) bool {
		if d.erased == nil {
			return false
		}
		key := d.Key(&row.MappedAccount)
		d.erased.LearnAccount(record.Account{Key: key, Name: row.FullName, Email: row.Email, Login: row.UserName})
		return d.erased.Key(key) != key || d.erased.IsUser(row.UserID)
	})
	plan, err := d.PlanMapping(kept)
	return notingErased(plan, len(rows)-len(kept)), err
}

// guardedHistory is the same for SortingHat's and gitdm's imports.
type guardedHistory struct {
	*roster.History
	guard
}

func loadGuardedHistory(r store.Reader, ctx context.Context) (h guardedHistory, err error) {
	if h.History, err = r.History(ctx); err == nil {
		h.erased, err = r.Erased(ctx)
	}
	return h, err
}

func (h guardedHistory) planRegistry(registry record.Registry, origin string, replace bool) (roster.Plan, error) {
	if h.erased != nil {
		for i := range registry.People {
			h.erased.LearnIndividual(&registry.People[i].Individual)
		}
		for i, person := range registry.People {
			clean := h.erased.Step(record.Step{Individual: &person.Individual, Employments: person.Employments})
			registry.People[i] = record.Enrolled{Individual: *clean.Individual, Employments: clean.Employments}
		}
		for i, organization := range registry.Organizations {
			registry.Organizations[i] = *h.erased.Step(record.Step{Organization: &organization}).Organization
		}
		for i, value := range registry.Exclusions {
			registry.Exclusions[i] = h.erased.Text(value)
		}
	}
	return h.PlanRegistry(registry, origin, replace)
}

func (h guardedHistory) planGitdm(file exchange.Gitdm) roster.Plan {
	if h.erased != nil {
		for i := range file.Entries {
			entry := &file.Entries[i]
			clean := h.erased.Step(record.Step{Action: record.Enroll, Left: entry.Targets, Employments: entry.Employments})
			entry.Targets, entry.Employments = clean.Left, clean.Employments
		}
	}
	return h.PlanGitdm(file)
}
