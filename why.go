package whodid

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/record"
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

// Comparison says why two WHOs are, or are not, one person.
type Comparison struct {
	Same bool `json:"same"`
	// Chain leads from the first to the second if they are the same, with each account's Link
	// pointing at the one before it. Otherwise it is just the two.
	Chain []Witness `json:"chain"`
	// Apart says in sentences what keeps them apart, and For what speaks for joining them.
	Apart []string `json:"apart,omitempty"`
	For   []string `json:"for,omitempty"`
}

// Compare gives the chain of links between two WHOs, or what keeps them apart.
func (db *DB) Compare(ctx context.Context, who, other string) (c Comparison, err error) {
	err = db.store.View(ctx, func(r store.Reader) error {
		var named, people [2][]Account
		for i, name := range []string{who, other} {
			found, err := find(ctx, r, name)
			if err != nil {
				return err
			}
			if people[i], err = found.person(ctx, r); err != nil {
				return err
			}
			named[i] = found.accounts
		}
		chain := shortestChain(people[0], named[0], named[1])
		if c.Same = chain != nil; !c.Same {
			chain = []Account{named[0][0], named[1][0]}
			chain[0].Link, chain[1].Link = Link{}, Link{}
			if err := c.explainApart(ctx, r, people[0], people[1]); err != nil {
				return err
			}
		}
		c.Chain, err = witnesses(ctx, r, chain)
		return err
	})
	return c, err
}

// shortestChain follows a person's links, in either direction, from one of from to one of to.
func shortestChain(person, from, to []Account) []Account {
	neighbours := map[string][]Account{}
	for _, a := range person {
		if at := slices.IndexFunc(person, func(b Account) bool { return b.ID == a.Link.To }); at >= 0 {
			parent := person[at]
			parent.Link = a.Link
			parent.Link.To = a.ID
			neighbours[a.ID], neighbours[parent.ID] = append(neighbours[a.ID], parent), append(neighbours[parent.ID], a)
		}
	}
	var queue [][]Account
	reached := map[string]bool{}
	for _, a := range from {
		if at := slices.IndexFunc(person, func(b Account) bool { return b.ID == a.ID }); at >= 0 {
			a = person[at] // as it was recorded, like the rest of the chain
		}
		a.Link, reached[a.ID] = Link{}, true
		queue = append(queue, []Account{a})
	}
	for targets := accountIDs(to); len(queue) > 0; queue = queue[1:] {
		chain := queue[0]
		last := chain[len(chain)-1]
		if slices.Contains(targets, last.ID) {
			return chain
		}
		for _, next := range neighbours[last.ID] {
			if !reached[next.ID] {
				reached[next.ID], queue = true, append(queue, append(slices.Clone(chain), next))
			}
		}
	}
	return nil
}

func (c *Comparison) explainApart(ctx context.Context, r store.Reader, left, right []Account) error {
	if err := c.addSplits(ctx, r, left, right); err != nil {
		return err
	}
	doubts, err := suggestions(ctx, r, store.DoubtQuery{Accounts: accountIDs(left)})
	if err != nil {
		return err
	}
	for _, d := range doubts {
		if others := accountIDs(right); slices.Contains(others, d.Account.ID) || slices.Contains(others, d.Other.ID) {
			c.For, c.Apart = append(c.For, d.For...), append(c.Apart, d.Against...)
		}
	}
	for _, a := range slices.Concat(left, right) {
		if a.Note != "" && !slices.Contains(c.Apart, a.Note) {
			c.Apart = append(c.Apart, a.Note)
		}
	}
	for _, a := range left {
		at := slices.IndexFunc(right, func(b Account) bool { return b.Host != "" && b.Host == a.Host && b.Source == a.Source })
		if at >= 0 && len(c.For) == 0 {
			c.Apart = append(c.Apart, fmt.Sprintf("They are different users of %s: %s and %s.", a.Host, a.ID, right[at].ID))
			break
		}
	}
	switch {
	case len(c.Apart) > 0:
	case len(c.For) > 0:
		c.Apart = []string{"The evidence is too weak for a link, so it waits for review."}
	default:
		c.Apart = []string{"No rule found evidence that ties them."}
	}
	return nil
}

func (c *Comparison) addSplits(ctx context.Context, r store.Reader, left, right []Account) error {
	decisions, err := r.StandingDecisions(ctx, record.Split)
	if err != nil {
		return err
	}
	said, err := readStatements(ctx, r, decisions)
	names := func(uuids []string, accounts []Account) bool {
		return slices.ContainsFunc(accounts, func(a Account) bool { return slices.Contains(uuids, a.UUID) })
	}
	for _, s := range said {
		if names(s.left, left) && names(s.right, right) || names(s.left, right) && names(s.right, left) {
			c.Apart = append(c.Apart, "They were split by "+describeDecision(s.decision)+".")
		}
	}
	return err
}
