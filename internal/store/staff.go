package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
)

// Staff is how many people are affiliated with an organization at some time.
type Staff struct {
	People   int64
	ByDomain bool // a domain that stands for itself gives some of them
}

// Staffs returns the staff of each organization that has any, by its name.
func (r Reader) Staffs(ctx context.Context) (map[string]Staff, error) {
	staffs := map[string]Staff{}
	var name string
	var people, byDomain int64
	err := r.scan(ctx, []param{&name, &people, &byDomain}, func() { staffs[name] = Staff{people, byDomain == 1} },
		"SELECT organization, people, by_domain FROM staff")
	return staffs, err
}

// staffOf returns the private ids of an organization's people.
func (r Reader) staffOf(ctx context.Context, organization string) ([]int64, error) {
	people := []int64{}
	members, err := r.column[string](ctx, "SELECT members FROM staff WHERE id = $1", record.Number(record.Text(organization)))
	if len(members) > 0 {
		err = json.Unmarshal([]byte(members[0]), &people)
	}
	return people, err
}

func (tx *Tx) saveStaffs(ctx context.Context, l *loadedFacts, standings []record.Standing, derived *affiliation.Outcome) error {
	type roll struct {
		people   []int64
		byDomain bool
	}
	rolls := map[string]*roll{}
	var last string
	var current *roll
	add := func(organization string, person record.Index, rule affiliation.Rule) {
		if current == nil || organization != last {
			name := record.Text(organization)
			if last, current = organization, rolls[name]; current == nil {
				current = &roll{}
				rolls[name] = current
			}
		}
		if id := l.id(person); len(current.people) == 0 || current.people[len(current.people)-1] != id {
			current.people = append(current.people, id)
		}
		current.byDomain = current.byDomain || rule == affiliation.SharedDomain
	}
	for i := range derived.Periods {
		p := &derived.Periods[i]
		add(p.Organization, standings[p.Account].Person, p.Rule)
	}
	for _, s := range derived.Statements {
		add(s.Organization, s.Person, s.Rule)
	}
	return tx.sync(ctx, "staff", "organization, people, by_domain, members", rowsOf(sortedKeys(rolls), func(r *row, name *string) {
		people := slices.Compact(slices.Sorted(slices.Values(rolls[*name].people)))
		members, _ := json.Marshal(people) // cannot fail
		r.int(record.Number(*name)).text(*name).int(int64(len(people))).flag(rolls[*name].byDomain).text(string(members))
	}))
}
