package store

import (
	"context"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// Edition changes whenever people have been derived again.
type Edition = progress

// Edition says which resolution a reader sees.
func (r Reader) Edition(ctx context.Context) (Edition, error) {
	_, resolved, err := r.progress(ctx, "")
	return resolved, err
}

// Waiting counts the suggestions.
func (r Reader) Waiting(ctx context.Context) (count int64, err error) {
	err = r.one(ctx, []param{&count}, "SELECT count(*) FROM suggestion")
	return count, err
}

// Attribution divides what was written in a source by who wrote it.
type Attribution struct {
	People     int64 `json:"people"`     // who had any role there
	ByPeople   int64 `json:"by_people"`  // commits, pull requests and messages that have a person
	Automated  int64 `json:"automated"`  // those of bots, agents and relays
	Unassigned int64 `json:"unassigned"` // those of unlinked, placeholder and deleted accounts
}

// Spread is how activity divides among sources and months.
type Spread struct {
	BySource map[int64]*Attribution
	Active   map[record.Month]int64 // people with any role in the month
	Systems  []record.System        // those that have accounts
}

// Spread sums up the tallies of the enabled sources.
func (r Reader) Spread(ctx context.Context) (Spread, error) {
	spread := Spread{BySource: map[int64]*Attribution{}, Active: map[record.Month]int64{}}
	presence := map[int64]*record.Tally{} // each person's months
	seenIn := map[pair]bool{}
	var stored storedTally
	var person int64
	var kind record.Kind
	err := r.each(ctx, []param{&person, &kind, &stored.other, &stored.totals.Authored, &stored.spread}, func() {
		if spread.BySource[stored.other] == nil {
			spread.BySource[stored.other] = &Attribution{}
		}
		share, authored := spread.BySource[stored.other], int64(stored.totals.Authored)
		switch {
		case person != 0:
			share.ByPeople += authored
			seenIn[pair{person, stored.other}] = true
			if presence[person] == nil {
				presence[person] = &record.Tally{}
			}
			presence[person].Add(record.Tally{Months: stored.decode().Months})
		case kind == record.Bot || kind == record.Agent || kind == record.Relay:
			share.Automated += authored
		default:
			share.Unassigned += authored
		}
	}, `SELECT COALESCE(s.person_id, 0), s.kind, t.source_id, t.authored, t.spread
		FROM tally t JOIN standing s ON s.id = t.account_id WHERE t.activities > 0`)
	if err != nil {
		return spread, err
	}
	for key := range seenIn {
		spread.BySource[key.other].People++
	}
	for _, tally := range presence {
		for _, month := range tally.Months {
			spread.Active[month]++
		}
	}
	var system record.System
	err = r.each(ctx, []param{&system}, func() { spread.Systems = append(spread.Systems, system) }, "SELECT DISTINCT system FROM account")
	slices.Sort(spread.Systems)
	return spread, err
}

// Presence is when some accounts were active in one source.
type Presence struct {
	Source, Kind string
	record.Tally
}

// Presence sums up the tallies of some accounts for each source in which they were active.
func (r Reader) Presence(ctx context.Context, accounts []string) ([]Presence, error) {
	var all []Presence
	var current Presence
	var stored storedTally
	err := r.each(ctx, append(stored.fields(), &current.Source, &current.Kind), func() {
		if last := len(all) - 1; last < 0 || all[last].Source != current.Source || all[last].Kind != current.Kind {
			all = append(all, current)
		}
		all[len(all)-1].Add(stored.decode())
	}, `SELECT `+tallyColumns+`, o.location, o.kind FROM tally t JOIN source o ON o.id = t.source_id
		WHERE t.activities > 0 AND t.account_id IN (SELECT id FROM account WHERE public_id = ANY($1)) ORDER BY o.location, o.kind`, accounts)
	return all, err
}

// FormerHolders returns the ids of the accounts for which a service once showed each folded value.
func (r Reader) FormerHolders(ctx context.Context, values []string) (map[string][]string, error) {
	holders := map[string][]string{}
	var value, account string
	err := r.each(ctx, []param{&value, &account}, func() { holders[value] = append(holders[value], account) }, `
		SELECT DISTINCT g.folded, a.public_id FROM sighting g JOIN account a ON a.id = g.account_id
		WHERE g.field IN ('email', 'login') AND g.folded = ANY($1)`, values)
	return holders, err
}
