package whodid

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Record is one commit, message, ticket or other activity, as its source gave it.
type Record = store.Record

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

// withURL gives a commit its page, if it was cloned from a forge whose addresses are known.
func withURL(r Record) Record {
	from, err := url.Parse(r.Source)
	if r.Kind == record.Commit && err == nil && (from.Host == record.GitHubHost || from.Host == record.GitLabHost) {
		r.URL = "https://" + from.Host + strings.TrimSuffix(from.EscapedPath(), ".git") + "/commit/" + r.Ref
	}
	return r
}
