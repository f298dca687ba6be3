package store

import (
	"context"
	"iter"
	"strings"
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
	IDs         []string
	Search      string // part of any name, address or login, ignoring case and accents
	Project     string
	Source      record.System // they have an account there
	ActiveSince time.Time
	Joined      bool    // they have several accounts
	After       *Person // the last one of the page before
	Limit       int
}

// People lists people, those who wrote the most first.
func (r Reader) People(ctx context.Context, q PeopleQuery) iter.Seq2[Person, error] {
	var f filter
	f.filterPeople(q)
	if q.IDs != nil {
		f.require("p.id IN (SELECT person_id FROM standing WHERE cntrb_id = ANY(" + f.bind(q.IDs) + "))")
	}
	if q.Search != "" || q.Project != "" {
		f.require("p.id IN (SELECT s.person_id FROM standing s JOIN account a ON a.id = s.id WHERE " + f.accountScope(q.Search, q.Project) + ")")
	}
	if after := q.After; after != nil {
		authored, activities := f.bind(after.Authored), f.bind(after.Activities)
		f.require("p.authored <= " + authored + " AND (p.authored < " + authored + " OR p.activities < " + activities +
			" OR p.activities = " + activities + " AND p.cntrb_id > " + f.bind(after.ID) + ")")
	}
	return stream(ctx, r, func(p *Person) []param {
		return append([]param{&p.ID, &p.Name, &p.Email, &p.Login, &p.Accounts}, p.fields()...)
	}, "SELECT p.cntrb_id, p.name, p.email, p.login, p.accounts, "+totalColumns+" FROM person p"+f.where()+
		" ORDER BY p.authored DESC, p.activities DESC, p.cntrb_id"+limitClause(q.Limit), f.args...)
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// accountScope is the condition that an account a, with its standing s, fits a search and a project.
func (f *filter) accountScope(search, project string) string {
	condition := "1 = 1"
	if search != "" {
		like := ` LIKE ` + f.bind("%"+likeEscaper.Replace(record.FoldName(strings.TrimPrefix(search, "@")))+"%") + ` ESCAPE '\'`
		condition += " AND (a.folded_name" + like + " OR a.address" + like + " OR lower(s.login)" + like + ")"
	}
	if project != "" {
		condition += ` AND EXISTS (SELECT 1 FROM tally t JOIN source o ON o.id = t.source_id
			WHERE t.account_id = a.id AND o.disabled = 0 AND o.project = ` + f.bind(record.Text(project)) + ")"
	}
	return condition
}

// Census counts what a database holds.
type Census struct {
	Sources     int64                 `json:"sources"`
	Accounts    map[record.Kind]int64 `json:"accounts"`
	Signatures  int64                 `json:"signatures"` // the git accounts among them
	Unlinked    int64                 `json:"unlinked"`   // human accounts without a person
	People      int64                 `json:"people"`
	Suggestions int64                 `json:"suggestions"`
}

// Census counts the sources, accounts, people and suggestions.
func (r Reader) Census(ctx context.Context) (Census, error) {
	c := Census{Accounts: map[record.Kind]int64{}}
	var kind record.Kind
	var accounts, signatures, linked int64
	err := r.each(ctx, []param{&kind, &accounts, &signatures, &linked}, func() {
		c.Accounts[kind], c.Signatures = accounts, c.Signatures+signatures
		if kind == record.Human {
			c.Unlinked = accounts - linked
		}
	}, `SELECT s.kind, count(*), count(*) FILTER (WHERE a.system = 'git'), count(s.person_id)
		FROM standing s JOIN account a ON a.id = s.id GROUP BY s.kind`)
	if err != nil {
		return c, err
	}
	err = r.one(ctx, []param{&c.Sources, &c.People, &c.Suggestions},
		"SELECT (SELECT count(*) FROM source WHERE disabled = 0), (SELECT count(*) FROM person), (SELECT count(*) FROM suggestion)")
	return c, err
}
