package store

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// saveOutcome writes what the resolver derived.
func (tx *Tx) saveOutcome(ctx context.Context, l *loadedFacts, outcome record.Outcome) error {
	people := make([]personTotals, len(l.Accounts)) // by anchor
	for _, p := range outcome.People {
		people[p.Anchor].uuid = l.Accounts[p.Anchor].ID.String()
	}
	indexes := make([]record.Index, len(l.Accounts))
	for i, s := range outcome.Standings {
		indexes[i] = record.Index(i)
		if a := &l.Accounts[i]; s.Person != record.Nobody {
			people[s.Person].accounts++
			people[s.Person].Add(record.Tally{Activities: a.Activities, Authored: a.Authored, First: a.First, Last: a.Last})
		}
	}
	err := tx.sync(ctx, "standing",
		"kind, person_id, cntrb_id, method, login, alias, note, linked_id, rule, reason, evidence, "+totalColumns,
		rowsOf(indexes, func(r *row, i *record.Index) {
			s, a, person := &outcome.Standings[*i], &l.Accounts[*i], ""
			if s.Person != record.Nobody {
				person = people[s.Person].uuid
			}
			r.int(l.id(*i)).text(string(s.Kind)).id(l.id(s.Person)).optional(person).text(s.Method).text(loginOf(a, s)).
				optional(s.Alias).text(s.Note).id(l.id(s.Link.To)).text(s.Link.Rule).text(s.Link.Reason).text(s.Link.Evidence).totals(&a.Tally)
		}))
	if err != nil {
		return err
	}
	err = tx.sync(ctx, "person", "cntrb_id, user_id, name, email, login, github_id, gitlab_id, accounts, "+totalColumns,
		rowsOf(outcome.People, func(r *row, p *record.Person) {
			totals := &people[p.Anchor]
			user := totals.uuid
			if p.Roster != record.Nobody {
				user = l.Accounts[p.Roster].Key.Key
			}
			r.int(l.id(p.Anchor)).text(totals.uuid).text(user).text(p.Name).text(p.Email).text(p.Login).
				id(l.id(p.GitHub)).id(l.id(p.GitLab)).int(totals.accounts).totals(&totals.Tally)
		}))
	if err != nil {
		return err
	}
	if err := tx.saveFinder(ctx, finderBlocks(l, &outcome, people)); err != nil {
		return err
	}
	if err := tx.saveFigures(ctx, figuresOf(l, &outcome)); err != nil {
		return err
	}
	return tx.saveDoubts(ctx, l, outcome)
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
