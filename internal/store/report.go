package store

import (
	"context"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/report"
	"github.com/whodid/whodid/internal/ticket"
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

// EachWork visits every counted activity of a period. The Work is valid only during the visit.
func (r Reader) EachWork(ctx context.Context, period Period, visit func(*report.Work)) error {
	const at = "COALESCE(r.occurred_at, f.created_at)"
	var f filter
	f.require("f.counted = 1 AND " + notRepeated)
	if period.Project != "" {
		f.require("f.source_id IN (SELECT id FROM source WHERE project = " + f.bind(record.Text(period.Project)) + ")")
	}
	if !period.Since.IsZero() {
		f.require(at + " <> 0 AND " + at + " >= " + f.bind(period.Since.Unix()))
	}
	if !period.Until.IsZero() {
		f.require(at + " <> 0 AND " + at + " < " + f.bind(period.Until.Unix()))
	}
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
	}, `SELECT f.id, f.kind, f.source_id, COALESCE(r.name, ''), COALESCE(r.account_id, 0), `+at+`
		FROM fact f LEFT JOIN role r ON r.fact_id = f.id`+f.where()+" ORDER BY f.id", f.args...)
	if err == nil && work.ID != 0 {
		visit(&work)
	}
	return err
}

// Connect adds the replies and tickets to a network that has all of its Work.
func (r Reader) Connect(ctx context.Context, network *report.Network) error {
	var reply, answered int64
	err := r.scan(ctx, []param{&reply, &answered}, func() { network.AddReply(reply, answered) }, `
		SELECT m.id, p.id FROM mail m JOIN fact p ON p.ref = 'mail:' || m.in_reply_to AND p.counted = 1
		WHERE m.in_reply_to <> '' AND m.notice_key = '' AND m.class NOT IN ('github_mirror', 'commit_notify')
		UNION ALL
		SELECT c.id, p.id FROM comment c JOIN fact p ON p.ref = c.parent AND p.counted = 1
		WHERE p.kind = 'pull_request' AND c.kind <> 3`)
	if err != nil {
		return err
	}
	citing, err := r.citingCommits(ctx)
	if err != nil {
		return err
	}
	var id, current, work int64
	var works []int64 // that describe the current ticket, discuss it or cite its key
	err = r.scan(ctx, []param{&id, &work}, func() {
		if id != current {
			network.AddTicket(works)
			current, works = id, append(works[:0], citing[id]...)
		}
		works = append(works, work)
	}, `SELECT id, lead_id FROM ticket
		UNION ALL SELECT ticket_id, id FROM ticket_link WHERE ticket_id IS NOT NULL
		UNION ALL SELECT t.id, i.id FROM issue i JOIN ticket t ON t.key = i.key AND t.jira_id = i.platform_id ORDER BY 1`)
	network.AddTicket(works)
	return err
}

// citingCommits returns, by ticket, the commits that cite its key.
func (r Reader) citingCommits(ctx context.Context) (map[int64][]int64, error) {
	works := map[int64][]int64{}
	var id, work int64
	var project, text string
	keyed := map[[2]string][]int64{}
	err := r.scan(ctx, []param{&id, &project, &text}, func() {
		keyed[[2]string{project, text}] = append(keyed[[2]string{project, text}], id)
	}, "SELECT id, project, key FROM ticket WHERE key IS NOT NULL")
	if err != nil || len(keyed) == 0 {
		return works, err
	}
	return works, r.scan(ctx, []param{&work, &project, &text}, func() {
		for _, key := range ticket.Cited(text) {
			if cited := keyed[[2]string{project, key}]; len(cited) == 1 {
				works[cited[0]] = append(works[cited[0]], work)
			}
		}
	}, `SELECT f.id, o.project, f.body FROM fact f JOIN source o ON o.id = f.source_id
		WHERE f.kind = 'commit' AND f.counted = 1 AND f.body LIKE '%-%' AND o.project IN (SELECT project FROM ticket WHERE key IS NOT NULL)`)
}
