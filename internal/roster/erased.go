package roster

import (
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
)

// The store cleans every decision. Taking the erased out of a file before it is planned also keeps
// them out of what an import prints, and lets the same file change nothing a second time. The list
// is nil if nobody was erased.

// ErasedRows returns the note that some rows of a file are left out, if any are.
func ErasedRows(rows int) []string {
	if rows == 0 {
		return nil
	}
	return []string{fmt.Sprintf("rows that name an erased person, and are left out: %d", rows)}
}

// PlanUsers is planUsers without the erased, whose rows stay only for the anonymous entries that they already have.
func (d *Directory) PlanUsers(erased *erasure.List, rows []exchange.UserRow, replace bool) (Plan, error) {
	var kept []exchange.UserRow
	for _, row := range rows {
		if erased != nil {
			erased.LearnUser(&row.RosterUser)
			row.RosterUser = *erased.User(row.RosterUser)
		}
		if record.RosterKey(row.ID).ErasedAlias() == "" || d.Users[row.ID] != nil {
			kept = append(kept, row)
		}
	}
	plan, err := d.planUsers(kept, replace)
	plan.Notes = append(plan.Notes, ErasedRows(len(rows)-len(kept))...)
	return plan, err
}

// PlanMapping is planMapping without the erased.
func (d *Directory) PlanMapping(erased *erasure.List, rows []exchange.MappingRow) (Plan, error) {
	kept := slices.DeleteFunc(slices.Clone(rows), func(row exchange.MappingRow) bool {
		if erased == nil {
			return false
		}
		key := d.Key(&row.MappedAccount)
		erased.LearnAccount(record.Account{Key: key, Name: row.FullName, Email: row.Email, Login: row.UserName})
		return erased.Key(key) != key || erased.IsUser(row.UserID)
	})
	plan, err := d.planMapping(kept)
	plan.Notes = append(plan.Notes, ErasedRows(len(rows)-len(kept))...)
	return plan, err
}

// PlanRegistry is planRegistry without the erased.
func (h *History) PlanRegistry(erased *erasure.List, registry record.Registry, origin string, replace bool) (Plan, error) {
	if erased != nil {
		for i := range registry.People {
			erased.LearnIndividual(&registry.People[i].Individual)
		}
		for i, person := range registry.People {
			clean := erased.Step(record.Step{Individual: &person.Individual, Employments: person.Employments})
			registry.People[i] = record.Enrolled{Individual: *clean.Individual, Employments: clean.Employments}
		}
		for i, organization := range registry.Organizations {
			registry.Organizations[i] = *erased.Step(record.Step{Organization: &organization}).Organization
		}
		for i, value := range registry.Exclusions {
			registry.Exclusions[i] = erased.Text(value)
		}
	}
	return h.planRegistry(registry, origin, replace)
}

// PlanGitdm is planGitdm without the erased.
func (h *History) PlanGitdm(erased *erasure.List, file exchange.Gitdm) Plan {
	if erased != nil {
		for i := range file.Entries {
			entry := &file.Entries[i]
			clean := erased.Step(record.Step{Action: record.Enroll, Left: entry.Targets, Employments: entry.Employments})
			entry.Targets, entry.Employments = clean.Left, clean.Employments
		}
	}
	return h.planGitdm(file)
}
