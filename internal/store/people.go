package store

import (
	"context"
	"iter"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Totals sums up what an account or a person did.
type Totals struct {
	Authored   int64     `json:"authored"`   // commits, pull requests and messages that they wrote
	Activities int64     `json:"activities"` // activities with any role, counted for each account
	First      time.Time `json:"first_active,omitzero"`
	Last       time.Time `json:"last_active,omitzero"`
}

func (t *Totals) fields() []param {
	return []param{&t.Activities, &t.Authored, unixTime{&t.First}, unixTime{&t.Last}}
}

// Person is a set of human accounts.
type Person struct {
	ID       string `json:"id"` // cntrb_id
	Name     string `json:"name"`
	Email    string `json:"email"`
	Login    string `json:"login"`
	Accounts int64  `json:"accounts"`
	Totals
}

// PeopleQuery narrows a listing of people. The zero value lists all.
type PeopleQuery struct {
	IDs          []string
	Search       string // part of any name, address or login, ignoring case and accents
	Project      string
	Source       record.System // they have an account there
	Organization string        // they are affiliated with it at some time
	ActiveSince  time.Time
	Joined       bool    // they have several accounts
	After        *Person // the last one of the page before
	Limit        int
}

// People lists people, those who wrote the most first.
func (r Reader) People(ctx context.Context, q PeopleQuery) iter.Seq2[Person, error] {
	var f filter
	if q.IDs != nil {
		f.require("p.id IN (SELECT person_id FROM standing WHERE cntrb_id = ANY(" + f.bind(q.IDs) + "))")
	}
	if q.Organization != "" {
		staff, err := r.staffOf(ctx, q.Organization)
		if err != nil {
			return Failed[Person](err)
		}
		f.require("p.id = ANY(" + f.bind(staff) + ")")
	}
	if q.Search != "" || q.Project != "" || q.Source != "" || q.Joined || !q.ActiveSince.IsZero() {
		limit := q.Limit
		if q.IDs != nil || q.Organization != "" {
			limit = 0
		}
		ids, err := r.findPeople(ctx, q, limit)
		if err != nil {
			return Failed[Person](err)
		}
		f.require("p.id = ANY(" + f.bind(ids) + ")")
	}
	if after := q.After; after != nil {
		authored, activities := f.bind(after.Authored), f.bind(after.Activities)
		f.require("p.authored <= " + authored + " AND (p.authored < " + authored + " OR p.activities < " + activities +
			" OR p.activities = " + activities + " AND p.cntrb_id > " + f.bind(after.ID) + ")")
	}
	return r.stream(ctx, func(p *Person) []param {
		return append([]param{&p.ID, &p.Name, &p.Email, &p.Login, &p.Accounts}, p.fields()...)
	}, "SELECT p.cntrb_id, p.name, p.email, p.login, p.accounts, "+totalColumns+" FROM person p"+f.where()+
		orderClause("p.authored", " DESC, p.activities DESC, p.cntrb_id", q.Limit), f.args...)
}
