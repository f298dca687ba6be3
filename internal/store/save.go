package store

import (
	"cmp"
	"context"
	"math"
	"strings"
	"sync"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
)

// saveOutcome writes what the resolver derived, and what follows from that. Rows are worked out on
// another processor while those before them are written.
func (tx *Tx) saveOutcome(ctx context.Context, l *loadedFacts, outcome record.Outcome) error {
	decisions, err := tx.StandingDecisions(ctx, affiliation.Actions...)
	if err != nil {
		return err
	}
	employers := ahead(func() affiliation.Outcome { return affiliation.Derive(l.Accounts, outcome.Standings, decisions) })
	people := totalsByAnchor(l, &outcome)
	if err := tx.saveStandings(ctx, l, outcome.Standings, people); err != nil {
		return err
	}
	if err := tx.saveDoubts(ctx, l, outcome); err != nil {
		return err
	}
	wishes := employers().Preferences
	blocks := ahead(func() []finderBlock { return finderBlocks(l, &outcome, people, wishes) })
	figures := ahead(func() Figures { return figuresOf(l, &outcome) })
	if err := tx.saveAffiliation(ctx, l, outcome.Standings, employers()); err != nil {
		return err
	}
	if err := tx.savePeople(ctx, l, outcome.People, people, wishes); err != nil {
		return err
	}
	if err := tx.saveFinder(ctx, blocks()); err != nil {
		return err
	}
	return tx.saveFigures(ctx, figures())
}

// ahead starts some work, and returns a function that waits for its result.
func ahead[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go result()
	return result
}

// preferences are by anchor.
type preferences = map[record.Index]affiliation.Preference

func totalsByAnchor(l *loadedFacts, outcome *record.Outcome) []personTotals {
	people := make([]personTotals, len(l.Accounts))
	for _, p := range outcome.People {
		people[p.Anchor].uuid = l.Accounts[p.Anchor].ID.String()
	}
	for i := range outcome.Standings {
		if a, person := &l.Accounts[i], outcome.Standings[i].Person; person != record.Nobody {
			people[person].accounts++
			people[person].Add(record.Tally{Activities: a.Activities, Authored: a.Authored, First: a.First, Last: a.Last})
		}
	}
	return people
}

func (tx *Tx) saveStandings(ctx context.Context, l *loadedFacts, standings []record.Standing, people []personTotals) error {
	return tx.sync(ctx, "standing",
		"kind, person_id, cntrb_id, method, login, alias, note, linked_id, rule, reason, evidence, "+totalColumns,
		rowsOf(l.ids, func(r *row, id *int64) {
			s, a, person := &standings[l.index(*id)], &l.Accounts[l.index(*id)], ""
			if s.Person != record.Nobody {
				person = people[s.Person].uuid
			}
			r.int(*id).text(string(s.Kind)).id(l.id(s.Person)).optional(person).text(s.Method).text(loginOf(a, s)).
				optional(s.Alias).text(s.Note).id(l.id(s.Link.To)).text(s.Link.Rule).text(s.Link.Reason).text(s.Link.Evidence).totals(&a.Tally)
		}))
}

func (tx *Tx) savePeople(ctx context.Context, l *loadedFacts, all []record.Person, people []personTotals, wishes preferences) error {
	return tx.sync(ctx, "person", "cntrb_id, user_id, name, email, login, github_id, gitlab_id, accounts, "+totalColumns,
		rowsOf(all, func(r *row, p *record.Person) {
			totals, wish := &people[p.Anchor], wishes[p.Anchor]
			user := totals.uuid
			if p.Roster != record.Nobody {
				user = l.Accounts[p.Roster].Key.Key
			}
			r.int(l.id(p.Anchor)).text(totals.uuid).text(user).text(cmp.Or(wish.Name, p.Name)).text(cmp.Or(wish.Email, p.Email)).text(p.Login).
				id(l.id(p.GitHub)).id(l.id(p.GitLab)).int(totals.accounts).totals(&totals.Tally)
		}))
}

// loginOf is an account's own login, or else the one in its noreply address.
func loginOf(a *record.Summary, s *record.Standing) string { return cmp.Or(a.Login, s.Login) }

type personTotals struct {
	uuid     string
	accounts int64
	record.Tally
}

const totalColumns = "activities, authored, first_at, last_at"

func (r *row) totals(t *record.Tally) *row {
	return r.int(int64(t.Activities)).int(int64(t.Authored)).int(t.First).int(t.Last)
}

func (tx *Tx) saveDoubts(ctx context.Context, l *loadedFacts, outcome record.Outcome) error {
	err := tx.sync(ctx, "suggestion", "account_id, other_id, permille, pros, cons",
		rowsOf(outcome.Suggestions, func(r *row, s *record.Suggestion) {
			account, other := l.id(s.Account), l.id(s.Other)
			r.int(account<<32 | other).int(account).int(other).int(int64(math.Round(s.Score * 1000))).
				text(strings.Join(s.For, "\n")).text(strings.Join(s.Against, "\n"))
		}))
	if err != nil {
		return err
	}
	return tx.sync(ctx, "warning", "account_id, text", func(yield func(*row) bool) {
		for i, w := range outcome.Warnings {
			if !yield(new(row).int(int64(i)).id(l.id(w.Account)).text(w.Text)) {
				return
			}
		}
	})
}
