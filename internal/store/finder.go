package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// scope is what a search asks of an account. Each part that is empty holds for all.
type scope struct{ term, project, system string }

// The parts of a scope that an account can meet.
const (
	meetsTerm = 1 << iota
	meetsProject
	meetsSystem
	meetsAll = meetsTerm | meetsProject | meetsSystem
)

func scopeOf(search, project string, system record.System) scope {
	s := scope{term: record.FoldName(strings.TrimPrefix(search, "@")), system: string(system)}
	if project != "" {
		s.project = "\x00" + record.Text(project) + "\x00"
	}
	return s
}

func (s scope) metBy(e *entry) (parts uint8) {
	if strings.Contains(e.terms, s.term) {
		parts |= meetsTerm
	}
	if strings.Contains(e.projects, s.project) {
		parts |= meetsProject
	}
	if s.system == "" || s.system == e.system {
		parts |= meetsSystem
	}
	return parts
}

// findAccounts returns the private ids of the first accounts that fit a query's search, project,
// source, kind and cursor. A limit of 0 gives all.
func (r Reader) findAccounts(ctx context.Context, q AccountQuery, limit int) ([]int64, error) {
	blocks, err := r.finder(ctx)
	s := scopeOf(q.Search, q.Project, q.Source)
	return firstEntries(blocks, limit, func(a, b *entry) int { return strings.Compare(a.publicID, b.publicID) }, func(e *entry) bool {
		return (q.Kind == "" || string(q.Kind) == e.kind) && e.publicID > q.After && s.metBy(e) == meetsAll
	}), err
}

// findPeople is findAccounts for people. Each part of the scope may be met by another of their accounts.
func (r Reader) findPeople(ctx context.Context, q PeopleQuery, limit int) ([]int64, error) {
	blocks, err := r.finder(ctx)
	if err != nil || len(blocks) == 0 {
		return []int64{}, err
	}
	s, met := scopeOf(q.Search, q.Project, q.Source), make([]uint8, blocks[len(blocks)-1][0].id+idsPerBlock)
	for _, block := range blocks {
		for i := range block {
			met[block[i].person] |= s.metBy(&block[i])
		}
	}
	var after *entry
	if p := q.After; p != nil {
		after = &entry{authored: p.Authored, activities: p.Activities, uuid: p.ID}
	}
	since := q.ActiveSince.Unix()
	return firstEntries(blocks, limit, byOutput, func(e *entry) bool {
		return met[e.id] == meetsAll && (!q.Joined || e.accounts > 1) && (q.ActiveSince.IsZero() || e.last != 0 && e.last >= since) &&
			(after == nil || byOutput(e, after) > 0)
	}), nil
}

// byOutput is the order in which people are listed.
func byOutput(a, b *entry) int {
	if order := cmp.Or(cmp.Compare(b.authored, a.authored), cmp.Compare(b.activities, a.activities)); order != 0 {
		return order
	}
	return strings.Compare(a.uuid, b.uuid)
}

// firstEntries returns the ids of the first entries that fit, in an order. A limit of 0 gives all.
func firstEntries(blocks [][]entry, limit int, order func(a, b *entry) int, fits func(*entry) bool) []int64 {
	var found []*entry
	var last *entry // nothing after it can be among the first
	trim := func() {
		if limit > 0 && len(found) > limit {
			slices.SortFunc(found, order)
			found, last = found[:limit], found[limit-1]
		}
	}
	for _, block := range blocks {
		for i := range block {
			if e := &block[i]; (last == nil || order(e, last) < 0) && fits(e) {
				found = append(found, e)
			}
		}
		if len(found) > 2*limit {
			trim()
		}
	}
	trim()
	ids := make([]int64, len(found))
	for i, e := range found {
		ids[i] = e.id
	}
	return ids
}
