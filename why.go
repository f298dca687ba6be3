package whodid

import (
	"cmp"
	"context"
	"slices"

	"github.com/whodid/whodid/internal/store"
)

// Explanation is a person with the evidence that holds them together.
type Explanation struct {
	// Person is nil for accounts that have none.
	Person *Person `json:"person"`
	// Accounts starts with the anchor, and has each of the others after the one that it links to.
	Accounts    []Witness    `json:"accounts"`
	Suggestions []Suggestion `json:"suggestions"`
	// Affiliations has the strongest first: the first that applies to an activity gives its organization.
	Affiliations []Affiliation `json:"affiliations"`
	Preference   Preference    `json:"preference,omitzero"`
}

// Witness is an account with the earliest record that shows it.
type Witness struct {
	Account
	FirstSeen *Activity `json:"first_seen,omitempty"`
}

// Why explains the person that a WHO names.
func (db *DB) Why(ctx context.Context, who string) (e Explanation, err error) {
	err = db.store.View(ctx, func(r store.Reader) error {
		e, err = explain(ctx, r, who)
		return err
	})
	return e, err
}

func explain(ctx context.Context, r store.Reader, who string) (e Explanation, err error) {
	found, err := find(ctx, r, who)
	if err != nil {
		return e, err
	}
	accounts, err := found.person(ctx, r)
	if err != nil {
		return e, err
	}
	if e.Accounts, err = witnesses(ctx, r, inTreeOrder(accounts)); err != nil {
		return e, err
	}
	for person, err := range r.People(ctx, PeopleQuery{IDs: []string{accounts[0].Person}}) {
		if err != nil {
			return e, err
		}
		e.Person = &person
	}
	if err := e.explainAffiliation(ctx, r); err != nil {
		return e, err
	}
	e.Suggestions, err = suggestions(ctx, r, store.DoubtQuery{Accounts: accountIDs(accounts)})
	return e, err
}

// inTreeOrder puts each account after the one that it links to, and of siblings the most active first.
func inTreeOrder(accounts []Account) []Account {
	slices.SortStableFunc(accounts, func(a, b Account) int { return cmp.Compare(b.Activities, a.Activities) })
	children := map[string][]Account{}
	for _, a := range accounts {
		children[a.Link.To] = append(children[a.Link.To], a)
	}
	var ordered []Account
	var visit func(parent string)
	visit = func(parent string) {
		for _, child := range children[parent] {
			ordered = append(ordered, child)
			visit(child.ID)
		}
	}
	visit("")
	return ordered
}

func witnesses(ctx context.Context, r store.Reader, accounts []Account) ([]Witness, error) {
	earliest, err := r.FirstActivity(ctx, accountIDs(accounts))
	seen := make([]Witness, len(accounts))
	for i, a := range accounts {
		seen[i].Account = a
		if first, active := earliest[a.ID]; active {
			seen[i].FirstSeen = &first
		}
	}
	return seen, err
}
