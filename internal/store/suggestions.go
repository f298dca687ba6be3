package store

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Doubt is a suggestion, by the ids of its two accounts.
type Doubt struct {
	Account, Other string
	Score          float64
	For, Against   []string
}

// DoubtQuery narrows a listing of suggestions. The zero value lists all.
type DoubtQuery struct {
	Accounts []string // either side is one of these
	Project  string   // either side is active there
	After    *Doubt   // the last one of the page before
	Limit    int
}

// Doubts lists suggestions, best first.
func (r Reader) Doubts(ctx context.Context, q DoubtQuery) ([]Doubt, error) {
	var f filter
	if q.Accounts != nil {
		ids := "(SELECT id FROM account WHERE public_id = ANY(" + f.bind(q.Accounts) + "))"
		f.require("g.id IN (SELECT id FROM suggestion WHERE account_id IN " + ids + " UNION SELECT id FROM suggestion WHERE other_id IN " + ids + ")")
	}
	if q.Project != "" {
		f.require(`EXISTS (SELECT 1 FROM tally t JOIN source o ON o.id = t.source_id
			WHERE t.account_id IN (g.account_id, g.other_id) AND o.disabled = 0 AND o.project = ` + f.bind(record.Text(q.Project)) + ")")
	}
	score := "1001"
	if q.After != nil {
		score = f.bind(int64(math.Round(q.After.Score * 1000)))
	}
	if q.Limit > 0 { // only those down to the page's lowest score need their accounts' ids, to be sorted
		lower := filter{conditions: append(slices.Clone(f.conditions), "g.permille < "+score)}
		f.require("g.permille >= COALESCE((SELECT g.permille FROM suggestion g" + lower.where() +
			" ORDER BY g.permille DESC LIMIT 1 OFFSET " + strconv.Itoa(q.Limit-1) + "), 0)")
	}
	if after := q.After; after != nil {
		f.require("g.permille <= " + score + " AND (g.permille < " + score +
			" OR (a.public_id, b.public_id) > (" + f.bind(after.Account) + ", " + f.bind(after.Other) + "))")
	}
	var doubts []Doubt
	var d Doubt
	var permille float64
	var pros, cons string
	sentences := func(text string) []string { return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' }) }
	err := r.each(ctx, []param{&d.Account, &d.Other, &permille, &pros, &cons}, func() {
		d.Score, d.For, d.Against = permille/1000, sentences(pros), sentences(cons)
		doubts = append(doubts, d)
	}, `SELECT a.public_id, b.public_id, g.permille, g.pros, g.cons
		FROM suggestion g JOIN account a ON a.id = g.account_id JOIN account b ON b.id = g.other_id`+f.where()+
		" ORDER BY g.permille DESC, 1, 2"+limitClause(q.Limit), f.args...)
	return doubts, err
}

// WaitingIn counts the suggestions of a project.
func (r Reader) WaitingIn(ctx context.Context, project string) (int64, error) {
	f, err := r.Figures(ctx)
	return f.Waiting[project], err
}

// Warnings lists what the resolver wants a curator to look at.
func (r Reader) Warnings(ctx context.Context) ([]string, error) {
	return r.column[string](ctx, "SELECT text FROM warning ORDER BY id")
}
