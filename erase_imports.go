package whodid

import (
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
)

// The store cleans every decision. Taking the erased out of a file before it is planned also keeps
// them out of what an import prints, and lets the same file change nothing a second time. The list
// is nil if nobody was erased.

func notingErased(plan roster.Plan, rows int) roster.Plan {
	if rows > 0 {
		plan.Notes = append(plan.Notes, fmt.Sprintf("rows that name an erased person, and are left out: %d", rows))
	}
	return plan
}

// planUsers keeps the row of an erased person only for the anonymous entry that it already has.
func planUsers(d *roster.Directory, erased *erasure.List, rows []exchange.UserRow, replace bool) (roster.Plan, error) {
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
	plan, err := d.PlanUsers(kept, replace)
	return notingErased(plan, len(rows)-len(kept)), err
}

func planMapping(d *roster.Directory, erased *erasure.List, rows []exchange.MappingRow) (roster.Plan, error) {
	kept := slices.DeleteFunc(slices.Clone(rows), func(row exchange.MappingRow) bool {
		if erased == nil {
			return false
		}
		key := d.Key(&row.MappedAccount)
		erased.LearnAccount(record.Account{Key: key, Name: row.FullName, Email: row.Email, Login: row.UserName})
		return erased.Key(key) != key || erased.IsUser(row.UserID)
	})
	plan, err := d.PlanMapping(kept)
	return notingErased(plan, len(rows)-len(kept)), err
}

func planRegistry(h *roster.History, erased *erasure.List, registry record.Registry, origin string, replace bool) (roster.Plan, error) {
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
	return h.PlanRegistry(registry, origin, replace)
}

func planGitdm(h *roster.History, erased *erasure.List, file exchange.Gitdm) roster.Plan {
	if erased != nil {
		for i := range file.Entries {
			entry := &file.Entries[i]
			clean := erased.Step(record.Step{Action: record.Enroll, Left: entry.Targets, Employments: entry.Employments})
			entry.Targets, entry.Employments = clean.Left, clean.Employments
		}
	}
	return h.PlanGitdm(file)
}
