package whodid

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Record is one commit, message, ticket or other activity, as its source gave it.
type Record = store.Record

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

// withURL gives a commit its page, if it was cloned from a forge whose addresses are known.
func withURL(r Record) Record {
	from, err := url.Parse(r.Source)
	if r.Kind == record.Commit && err == nil && (from.Host == record.GitHubHost || from.Host == record.GitLabHost) {
		r.URL = "https://" + from.Host + strings.TrimSuffix(from.EscapedPath(), ".git") + "/commit/" + r.Ref
	}
	return r
}

// FullRecord is a record with its text and everybody who had a part in it.
type FullRecord struct {
	Record
	Body  string `json:"body"` // at most 100,000 characters of it
	Parts []Part `json:"parts"`
}

// Part is what one account did in a record.
type Part struct {
	Roles   []Role  `json:"roles"`
	Account Account `json:"account"`
}

// Record returns the activity that a ref names.
func (db *DB) Record(ctx context.Context, ref string) (full FullRecord, err error) {
	const longestBody = 100_000
	err = db.store.View(ctx, func(r store.Reader) error {
		records, err := r.Records(ctx, []string{ref})
		if err != nil {
			return err
		} else if len(records) == 0 {
			return notFound(fmt.Errorf("no commit, message or ticket has the ref %q", ref))
		}
		full.Record = withURL(records[ref])
		if full.Body, err = r.RecordText(ctx, full.Record, longestBody); err != nil {
			return err
		}
		full.Parts, err = parts(ctx, r, full.Record)
		return err
	})
	return full, err
}

func parts(ctx context.Context, r store.Reader, of Record) ([]Part, error) {
	roles, err := r.RecordRoles(ctx, of)
	if err != nil {
		return nil, err
	}
	accounts, err := store.All(r.Accounts(ctx, AccountQuery{IDs: slices.AppendSeq([]string{}, maps.Keys(roles))}))
	all := make([]Part, len(accounts))
	for i, a := range accounts {
		all[i] = Part{roles[a.ID], a}
	}
	slices.SortStableFunc(all, func(a, b Part) int {
		return slices.Index(record.RoleNames, a.Roles[0]) - slices.Index(record.RoleNames, b.Roles[0])
	})
	return all, err
}

// LogBefore lists at most limit decisions, newest first: those below a number, or with 0 the latest.
func (db *DB) LogBefore(ctx context.Context, number int64, limit int) ([]Decision, error) {
	return db.store.LogBefore(ctx, cmp.Or(number, math.MaxInt64), limit)
}
