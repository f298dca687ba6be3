package store

import (
	"context"
	"database/sql"
	"iter"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Activity is one role in one thing done.
type Activity struct {
	At      time.Time           `json:"occurred_at,omitzero"`
	Kind    record.ActivityKind `json:"kind"`
	Ref     string              `json:"ref"`
	Role    record.RoleName     `json:"role"`
	Account string              `json:"account_id"`
	Name    string              `json:"name"` // the account's
	Person  string              `json:"cntrb_id,omitempty"`
	Source  string              `json:"source"`
	Project string              `json:"project"`
	Title   string              `json:"title"`
	URL     string              `json:"url,omitempty"`
}

// ActivityQuery narrows a listing of activity. The zero value lists all.
type ActivityQuery struct {
	Accounts     []string // their ids
	Role         record.RoleName
	Project      string
	Since, Until time.Time // Until is exclusive
	OldestFirst  bool
	After        *Activity // the last one of the page before
	Limit        int
}

var publicRef = schemaWords{}.Ref("f.ref", "o")

// Activity lists roles, the newest first.
func (r Reader) Activity(ctx context.Context, q ActivityQuery) iter.Seq2[Activity, error] {
	var f filter
	f.require("f.counted = 1 AND " + notRepeated)
	if q.Accounts != nil {
		f.require("r.account_id IN (SELECT id FROM account WHERE public_id = ANY(" + f.bind(q.Accounts) + "))")
	}
	if q.Role != "" {
		f.require("r.name = " + f.bind(string(q.Role)))
	}
	if q.Project != "" {
		f.require("o.project = " + f.bind(record.Text(q.Project)))
	}
	if !q.Since.IsZero() {
		f.require("r.occurred_at <> 0 AND r.occurred_at >= " + f.bind(q.Since.Unix()))
	}
	if !q.Until.IsZero() {
		f.require("r.occurred_at <> 0 AND r.occurred_at < " + f.bind(q.Until.Unix()))
	}
	direction, beyond := " DESC", "<"
	if q.OldestFirst {
		direction, beyond = "", ">"
	}
	if after := q.After; after != nil {
		at := f.bind(unix(after.At))
		f.require("r.occurred_at " + beyond + "= " + at + " AND (r.occurred_at <> " + at + " OR (" + publicRef + ", r.name, a.public_id) > (" +
			f.bind(after.Ref) + ", " + f.bind(string(after.Role)) + ", " + f.bind(after.Account) + "))")
	}
	return stream(ctx, r, func(a *Activity) []param {
		return []param{unixTime{&a.At}, &a.Kind, &a.Ref, &a.Role, &a.Account, &a.Name, &a.Person, &a.Source, &a.Project, firstLine{&a.Title}, &a.URL}
	}, `SELECT r.occurred_at, f.kind, `+publicRef+`, r.name, a.public_id, CASE WHEN a.name = '' THEN a.login ELSE a.name END,
			COALESCE(s.cntrb_id, ''), o.location, o.project, CASE WHEN f.title = '' THEN substr(f.body, 1, 120) ELSE f.title END, f.url
		FROM role r JOIN fact f ON f.id = r.fact_id JOIN source o ON o.id = f.source_id
		JOIN account a ON a.id = r.account_id LEFT JOIN standing s ON s.id = a.id`+f.where()+
		" ORDER BY r.occurred_at"+direction+", 3, 4, 5"+limitClause(q.Limit), f.args...)
}

// firstLine scans text up to its first line break.
type firstLine struct{ into *string }

func (l firstLine) Scan(value param) error {
	var text sql.NullString
	err := text.Scan(value)
	line, _, _ := strings.Cut(strings.TrimSpace(text.String), "\n")
	*l.into = strings.TrimSpace(line)
	return err
}
