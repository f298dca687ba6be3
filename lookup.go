package whodid

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// MaxLookUp is the most values that LookUp takes.
const MaxLookUp = 10_000

// Answer says whose an address or login is.
type Answer struct {
	Value string `json:"value"`
	// Status is found, ambiguous (several could be meant), no_person (it is automation, or an
	// account that stays unlinked) or unknown.
	Status string  `json:"status" enum:"found,ambiguous,no_person,unknown"`
	Kind   Kind    `json:"kind,omitempty"`
	Person *Person `json:"person,omitempty"`
	// Candidates has the UUID of one account of each whom an ambiguous value could mean.
	Candidates []string `json:"candidates,omitempty"`
}

// LookUp answers for each address or login, in order and from one snapshot. Case is ignored, a
// login's @ is optional, and a value that nobody has now finds whoever a service once showed it for.
func (db *DB) LookUp(ctx context.Context, values []string) ([]Answer, error) {
	if len(values) > MaxLookUp {
		return nil, invalid(fmt.Errorf("%d values are too many; the limit is %d", len(values), MaxLookUp))
	}
	keys := make([]string, len(values))
	for i, value := range values {
		_, bare := splitSignature(value)
		keys[i] = record.Text(record.FoldAddress(strings.TrimPrefix(bare, "@")))
	}
	answers := make([]Answer, len(values))
	err := db.store.View(ctx, func(r store.Reader) error {
		holders, err := holdersOf(ctx, r, keys)
		if err != nil {
			return err
		}
		people, err := peopleOf(ctx, r, holders)
		for i, key := range keys {
			answers[i] = answer(match{who: values[i], accounts: holders[key]}, people)
		}
		return err
	})
	return answers, err
}

// holdersOf returns the accounts that have each folded address or login, or else once had it.
func holdersOf(ctx context.Context, r store.Reader, keys []string) (map[string][]Account, error) {
	holders := map[string][]Account{}
	missing := func() []string {
		return slices.DeleteFunc(append([]string{}, keys...), func(key string) bool { return key == "" || holders[key] != nil })
	}
	logins := slices.DeleteFunc(missing(), func(key string) bool { return strings.Contains(key, "@") })
	err := gather(ctx, r, AccountQuery{Logins: logins}, holders, func(a Account) string { return record.FoldAddress(a.Login) })
	if err != nil {
		return nil, err
	}
	err = gather(ctx, r, AccountQuery{Addresses: missing()}, holders, func(a Account) string { return record.FoldAddress(a.Email) })
	if err != nil {
		return nil, err
	}
	former, err := r.FormerHolders(ctx, missing())
	if err != nil || len(former) == 0 {
		return holders, err
	}
	byID := map[string][]Account{}
	err = gather(ctx, r, AccountQuery{IDs: slices.Concat(slices.Collect(maps.Values(former))...)}, byID, func(a Account) string { return a.ID })
	for key, ids := range former {
		for _, id := range slices.Sorted(slices.Values(ids)) {
			holders[key] = append(holders[key], byID[id]...)
		}
	}
	return holders, err
}

func gather(ctx context.Context, r store.Reader, query AccountQuery, into map[string][]Account, key func(Account) string) error {
	for a, err := range r.Accounts(ctx, query) {
		if err != nil {
			return err
		}
		into[key(a)] = append(into[key(a)], a)
	}
	return nil
}

func peopleOf(ctx context.Context, r store.Reader, holders map[string][]Account) (map[string]*Person, error) {
	query, people := PeopleQuery{IDs: []string{}}, map[string]*Person{}
	for _, accounts := range holders {
		if len(accounts) > 0 && accounts[0].Person != "" {
			query.IDs = append(query.IDs, accounts[0].Person)
		}
	}
	for person, err := range r.People(ctx, query) {
		if err != nil {
			return nil, err
		}
		people[person.ID] = &person
	}
	return people, nil
}

func answer(m match, people map[string]*Person) Answer {
	if len(m.accounts) == 0 {
		return Answer{Value: m.who, Status: "unknown"}
	}
	if several, ok := errors.AsType[*AmbiguousError](m.unambiguous()); ok {
		a := Answer{Value: m.who, Status: "ambiguous"}
		for _, candidate := range several.Candidates {
			a.Candidates = append(a.Candidates, candidate.UUID)
		}
		return a
	}
	a := Answer{Value: m.who, Status: "found", Kind: m.accounts[0].Kind, Person: people[m.accounts[0].Person]}
	if a.Person == nil {
		a.Status = "no_person"
	}
	return a
}
