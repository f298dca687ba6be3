// Package report counts contributors and their work, and builds the network of who worked with whom.
// It reads no database, and the order of its input never shows in its output.
package report

import (
	"cmp"
	"slices"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
)

// Account is where the resolver put an account.
type Account struct {
	Kind   record.Kind
	Person int64 // 0 for none
	Method string
}

// Source is a place that activity comes from.
type Source struct {
	Name, Project string
	Failure       string // why its last run failed, if it did
}

// Failure is a source whose last run failed.
type Failure struct {
	Source string `json:"source"`
	Error  string `json:"error"`
}

// Work is one activity, with those of its roles that fall in the period.
type Work struct {
	ID     int64
	Kind   record.ActivityKind
	Source int64
	At     int64 // Unix seconds; 0 if unknown
	Roles  []Role
}

// Role is a part that an account played.
type Role struct {
	Name    record.RoleName
	Account int64
	At      int64
}

// Directory says what the ids in Work stand for.
type Directory struct {
	Accounts map[int64]Account
	Sources  map[int64]Source
	// Only the grouping that needs one has it.
	Affiliations map[int64][]affiliation.Claim // by account
	Teams        map[int64][]string            // by person
}

// Failures lists the failed sources by name.
func (d Directory) Failures() (failures []Failure) {
	for _, id := range d.sourcesInOrder() {
		if source := d.Sources[id]; source.Failure != "" {
			failures = append(failures, Failure{source.Name, source.Failure})
		}
	}
	return failures
}

// isWork leaves out roles that say nothing about what a person did.
func (d Directory) isWork(role Role) bool {
	return role.Name != record.Assignee && (role.Name != record.Relayer || d.Accounts[role.Account].Kind != record.Human)
}

// leads are the roles that an activity is chiefly credited to, the strongest first.
var leads = []record.RoleName{record.Author, record.Reporter, record.Deployer, record.Actor}

// lead picks the role that an activity is attributed by. There must be one.
func (d Directory) lead(roles []Role) Role {
	rank := func(role Role) int {
		if at := slices.Index(leads, role.Name); at >= 0 {
			return at
		} else if role.Name == record.Relayer {
			return len(leads) + 1
		}
		return len(leads)
	}
	return slices.MinFunc(roles, func(a, b Role) int {
		if order := cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.At, b.At)); order != 0 {
			return order
		}
		x, y := d.Accounts[a.Account], d.Accounts[b.Account]
		return cmp.Or(cmp.Compare(lineOf(x), lineOf(y)), cmp.Compare(x.Method, y.Method))
	})
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
