package store

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Record is one commit, message, ticket or other activity, as its source gave it.
type Record struct {
	Kind   record.ActivityKind `json:"kind"`
	Ref    string              `json:"ref"`
	At     time.Time           `json:"occurred_at,omitzero"`
	Source string              `json:"source"`
	Title  string              `json:"title"`
	URL    string              `json:"url,omitempty"`
	id     int64
}

// Records returns those of some refs that name an activity, by the ref as given. A ref can have its
// stored or its public form. One without its scope keeps working while it fits a single activity.
func (r Reader) Records(ctx context.Context, refs []string) (map[string]Record, error) {
	given, err := r.storedForms(ctx, refs)
	if err != nil {
		return nil, err
	}
	found, fits := map[string]Record{}, map[string]int{}
	var one Record
	var stored string
	err = r.each(ctx, []param{&stored, &one.id, &one.Kind, &one.Ref, unixTime{&one.At}, &one.Source, firstLine{&one.Title}, &one.URL},
		func() { found[given[stored]], fits[given[stored]] = one, fits[given[stored]]+1 },
		`SELECT f.ref, f.id, f.kind, `+publicRef+`, f.created_at, o.location, CASE WHEN f.title = '' THEN substr(f.body, 1, 120) ELSE f.title END, f.url
		FROM fact f JOIN source o ON o.id = f.source_id WHERE f.counted = 1 AND f.ref = ANY($1)`, append([]string{}, sortedKeys(given)...))
	maps.DeleteFunc(found, func(ref string, _ Record) bool { return fits[ref] > 1 })
	return found, err
}

// storedForms maps each form in which a ref may be stored to the ref.
func (r Reader) storedForms(ctx context.Context, refs []string) (map[string]string, error) {
	given := map[string]string{}
	for _, ref := range refs {
		given[record.Text(ref)] = ref
	}
	var host, connection, scope string
	err := r.each(ctx, []param{&host, &connection, &scope}, func() {
		for _, ref := range refs {
			if parts := strings.SplitN(record.Text(ref), ":", 3); len(parts) == 3 {
				for _, public := range []string{connection, connection + scope} {
					if key, ok := strings.CutPrefix(parts[2], public+":"); ok {
						given[strings.Join([]string{parts[0], parts[1], host + scope, key}, ":")] = ref
					}
				}
			}
		}
	}, "SELECT DISTINCT host, connection, scope FROM source WHERE host <> connection OR scope <> ''")
	return given, err
}

// RecordText returns the first characters of a record's body.
func (r Reader) RecordText(ctx context.Context, of Record, characters int) (body string, err error) {
	err = r.one(ctx, []param{&body}, "SELECT substr(body, 1, $2) FROM fact WHERE id = $1", of.id, characters)
	return body, err
}

// RecordRoles returns the roles in a record by the ids of their accounts.
func (r Reader) RecordRoles(ctx context.Context, of Record) (map[string][]record.RoleName, error) {
	roles := map[string][]record.RoleName{}
	var account string
	var role record.RoleName
	err := r.each(ctx, []param{&account, &role}, func() { roles[account] = append(roles[account], role) },
		"SELECT a.public_id, r.name FROM role r JOIN account a ON a.id = r.account_id WHERE r.fact_id = $1 ORDER BY r.name", of.id)
	return roles, err
}
