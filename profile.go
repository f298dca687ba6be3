package whodid

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/store"
)

// Profile is an Explanation with the records behind it and the person's activity over time.
type Profile struct {
	Explanation
	// Records has the commit, message or ticket that an account's link cites, by the account's id.
	Records map[string]Record `json:"records"`
	// Timeline has the sources in which they were active, the busiest first.
	Timeline []Presence `json:"timeline"`
	Latest   []Activity `json:"latest"`
}

// Presence is when somebody was active in one source.
type Presence struct {
	Source     string      `json:"source"`
	Kind       string      `json:"kind"`
	Activities int64       `json:"activities"`
	Months     []time.Time `json:"months"` // the first instant, in UTC, of each
}

// Profile describes the person that a WHO names, with their latest few roles.
func (db *DB) Profile(ctx context.Context, who string) (p Profile, err error) {
	const latest = 12
	err = db.store.View(ctx, func(r store.Reader) error {
		if p.Explanation, err = explain(ctx, r, who); err != nil {
			return err
		}
		ids := make([]string, len(p.Accounts))
		for i, a := range p.Accounts {
			ids[i] = a.ID
		}
		if p.Records, err = citedRecords(ctx, r, p.Accounts); err != nil {
			return err
		}
		if p.Timeline, err = timeline(ctx, r, ids); err != nil {
			return err
		}
		p.Latest, err = store.All(r.Activity(ctx, ActivityQuery{Accounts: ids, Limit: latest}))
		return err
	})
	return p, err
}

// citedRecords finds the refs in each link's evidence, which can hold other words too.
func citedRecords(ctx context.Context, r store.Reader, accounts []Witness) (map[string]Record, error) {
	citers := map[string][]string{}
	for _, a := range accounts {
		for word := range strings.FieldsSeq(a.Link.Evidence) {
			word = strings.Trim(word, "(),;")
			citers[word] = append(citers[word], a.ID)
		}
	}
	records, err := r.Records(ctx, slices.Collect(maps.Keys(citers)))
	cited := map[string]Record{}
	for _, ref := range slices.Sorted(maps.Keys(records)) {
		for _, account := range citers[ref] {
			cited[account] = withURL(records[ref])
		}
	}
	return cited, err
}

func timeline(ctx context.Context, r store.Reader, accounts []string) ([]Presence, error) {
	tallies, err := r.Presence(ctx, accounts)
	all := make([]Presence, len(tallies))
	for i, t := range tallies {
		all[i] = Presence{t.Source, t.Kind, int64(t.Activities), make([]time.Time, len(t.Months))}
		for j, month := range t.Months {
			all[i].Months[j] = month.Start()
		}
	}
	slices.SortStableFunc(all, func(a, b Presence) int { return cmp.Compare(b.Activities, a.Activities) })
	return all, err
}
