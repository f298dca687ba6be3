package store

import (
	"context"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/report"
)

// Period narrows a report or a network. The zero value takes in everything.
type Period struct {
	Project      string
	Since, Until time.Time // Until is exclusive
}

// ReportDirectory returns every account's standing, and the enabled sources of a project or of all.
func (r Reader) ReportDirectory(ctx context.Context, project string) (report.Directory, error) {
	directory := report.Directory{Accounts: map[int64]report.Account{}, Sources: map[int64]report.Source{}}
	sources, err := r.Sources(ctx)
	if err != nil {
		return directory, err
	}
	sharing := map[string]int{}
	for _, source := range sources {
		sharing[source.Location]++
	}
	for _, source := range sources {
		name := source.Location
		if sharing[name] > 1 { // a repository's history and its forge activity
			name += " (" + source.Kind + ")"
		}
		if source.Enabled && (project == "" || source.Project == project) {
			directory.Sources[source.ID] = report.Source{Name: name, Project: source.Project, Failure: source.LastError}
		}
	}
	var id int64
	var account report.Account
	err = r.scan(ctx, []param{&id, (*string)(&account.Kind), &account.Person, &account.Method}, func() { directory.Accounts[id] = account },
		"SELECT id, kind, COALESCE(person_id, 0), method FROM standing")
	return directory, err
}

// Labels returns how each person is shown.
func (r Reader) Labels(ctx context.Context) (map[int64]report.Label, error) {
	labels := map[int64]report.Label{}
	var id int64
	var label report.Label
	err := r.each(ctx, []param{&id, &label.ID, &label.Name}, func() { labels[id] = label },
		"SELECT id, cntrb_id, COALESCE(NULLIF(name, ''), login) FROM person")
	return labels, err
}

// workAt is the time of a role r in a fact f, or of the fact if it has no roles.
const workAt = "COALESCE(r.occurred_at, f.created_at)"

// filter keeps the counted roles r of facts f that lie in the period.
func (p Period) filter() filter {
	var f filter
	f.require("f.counted = 1 AND " + notRepeated)
	if p.Project != "" {
		f.require("f.source_id IN (SELECT id FROM source WHERE project = " + f.bind(record.Text(p.Project)) + ")")
	}
	if !p.Since.IsZero() {
		f.require(workAt + " <> 0 AND " + workAt + " >= " + f.bind(p.Since.Unix()))
	}
	if !p.Until.IsZero() {
		f.require(workAt + " <> 0 AND " + workAt + " < " + f.bind(p.Until.Unix()))
	}
	return f
}

// EachWork visits every counted activity of a period. The Work is valid only during the visit.
func (r Reader) EachWork(ctx context.Context, period Period, visit func(*report.Work)) error {
	f := period.filter()
	var work, row report.Work
	var role report.Role
	err := r.scan(ctx, []param{&row.ID, (*string)(&row.Kind), &row.Source, (*string)(&role.Name), &role.Account, &role.At}, func() {
		if row.ID != work.ID {
			if work.ID != 0 {
				visit(&work)
			}
			row.At, row.Roles = role.At, work.Roles[:0]
			work = row
		}
		if role.Account != 0 {
			work.Roles = append(work.Roles, role)
		}
	}, `SELECT f.id, f.kind, f.source_id, COALESCE(r.name, ''), COALESCE(r.account_id, 0), `+workAt+`
		FROM fact f LEFT JOIN role r ON r.fact_id = f.id`+f.where()+" ORDER BY f.id", f.args...)
	if err == nil && work.ID != 0 {
		visit(&work)
	}
	return err
}
