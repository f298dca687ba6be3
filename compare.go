package whodid

import (
	"context"
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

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
		var named, people [2][]Account // for each WHO: the accounts that it names, and all of that person's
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

// addSplits names the decisions that part two people: splits, and mapping files that moved an account.
func (c *Comparison) addSplits(ctx context.Context, r store.Reader, left, right []Account) error {
	decisions, err := r.Constraints(ctx)
	if err != nil {
		return err
	}
	for i := range decisions {
		decisions[i].Steps = slices.DeleteFunc(decisions[i].Steps, func(step record.Step) bool { return step.Action != record.Split })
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
	c.Apart = slices.Compact(c.Apart) // a mapping file can part them in several steps
	return err
}
