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
	At           time.Time           `json:"occurred_at,omitzero"`
	Kind         record.ActivityKind `json:"kind"`
	Ref          string              `json:"ref"`
	Role         record.RoleName     `json:"role"`
	Account      string              `json:"account_id"`
	Name         string              `json:"name"` // the account's, unless its person prefers another
	Person       string              `json:"cntrb_id,omitempty"`
	Source       string              `json:"source"`
	Project      string              `json:"project"`
	Organization string              `json:"organization,omitempty"` // its person's employer at that time
	Title        string              `json:"title"`
	URL          string              `json:"url,omitempty"`
}

// ActivityQuery narrows a listing of activity. The zero value lists all.
type ActivityQuery struct {
	Accounts     []string // their ids
	Role         record.RoleName
	Project      string
	Since, Until time.Time // Until is exclusive
	After        *Activity // the last one of the page before
	Limit        int
}

var publicRef = schemaWords{}.Ref("f.ref", "o")

// activityColumns are those of a role r, with its fact f, source o, account a and standing s.
var activityColumns = `r.occurred_at, f.kind, ` + publicRef + `, r.name, a.public_id, ` + preferred("name", "CASE WHEN a.name = '' THEN a.login ELSE a.name END") + `,
	COALESCE(s.cntrb_id, ''), o.location, o.project, COALESCE(` + schemaWords{}.Organization() + `, ''),
			CASE WHEN f.title = '' THEN substr(f.body, 1, 120) ELSE f.title END, f.url`

func (a *Activity) fields() []param {
	return []param{unixTime{&a.At}, &a.Kind, &a.Ref, &a.Role, &a.Account, &a.Name, &a.Person, &a.Source, &a.Project, &a.Organization, firstLine{&a.Title}, &a.URL}
}

// countedRole goes with "role r CROSS JOIN fact f", which SQLite reads in that order.
const countedRole = "f.id = r.fact_id AND f.counted = 1 AND " + notRepeated

// activityIn lists the roles of a query that lie in some lanes and a window.
func (r Reader) activityIn(ctx context.Context, q ActivityQuery, l lanes, w window) iter.Seq2[Activity, error] {
	var f filter
	f.require(countedRole)
	f.require("r.occurred_at BETWEEN " + f.bind(w.from) + " AND " + f.bind(w.to))
	tables := "role r CROSS JOIN fact f"
	if q.Accounts == nil && q.Role == "" && w == allTime { // an index would only make it jump among the facts
		tables = "fact f CROSS JOIN role r"
	} else if len(l.values) > 0 {
		f.require(l.column + " IN (" + strings.Join(l.values, ", ") + ")")
	}
	if q.Role != "" {
		f.require("r.name = " + f.bind(string(q.Role)))
	}
	if q.Project != "" {
		f.require("o.project = " + f.bind(record.Text(q.Project)))
	}
	if !q.Since.IsZero() || !q.Until.IsZero() {
		f.require("r.occurred_at <> 0")
	}
	if after := q.After; after != nil {
		f.require("r.occurred_at <> " + f.bind(unix(after.At)) + " OR (" + publicRef + ", r.name, a.public_id) > (" +
			f.bind(after.Ref) + ", " + f.bind(string(after.Role)) + ", " + f.bind(after.Account) + ")")
	}
	f.require("o.id = f.source_id AND a.id = r.account_id")
	return r.stream(ctx, (*Activity).fields, "SELECT "+activityColumns+`
		FROM `+tables+` CROSS JOIN source o CROSS JOIN account a LEFT JOIN standing s ON s.id = a.id`+f.where()+
		" ORDER BY r.occurred_at DESC, 3, 4, 5"+limitClause(q.Limit), f.args...)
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
