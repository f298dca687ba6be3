package store

import (
	"context"

	"github.com/whodid/whodid/internal/ticket"
)

// ticketTables syncs what is derived from a project's claims, a batch at a time.
type ticketTables struct{ tickets, links, repeated *tableSync }

func (tx *Tx) syncTickets(ctx context.Context, project string) (t ticketTables, err error) {
	t.tickets, err = tx.syncProject(ctx, "ticket", project, `lead_id, source, key, platform_id, number, jira_id, title, closed,
		created_at, updated_at, closed_at, jira_updated_at, state_mail_id, reporter_id, closer_id, comments`)
	if err != nil {
		return t, err
	}
	if t.links, err = tx.syncProject(ctx, "ticket_link", project, "ticket_id, pull_id, twin_id, bridged"); err != nil {
		return t, err
	}
	if t.repeated, err = tx.syncProject(ctx, "repeated_role", project, "fact_id, name"); err != nil {
		return t, err
	}
	t.repeated.onChange = tx.recountRepeated
	return t, nil
}

func (t ticketTables) put(ctx context.Context, claims *loadedClaims, result ticket.Result) error {
	project, facts := claims.Project, claims.facts
	err := t.tickets.put(ctx, rowsOf(result.Rows, func(r *row, t *ticket.Row) {
		r.int(t.ID).text(project).int(facts[t.Lead]).text(t.Source).optional(t.Key).int(t.PlatformID).int(t.Number).id(t.JiraID).
			text(t.Title).flag(t.Closed).time(t.CreatedAt).time(t.UpdatedAt).time(t.ClosedAt).time(t.JiraUpdatedAt).
			id(facts[t.StateMail]).id(int64(t.Reporter)).id(int64(t.Closer)).int(int64(t.Comments))
	}))
	if err != nil {
		return err
	}
	err = t.links.put(ctx, rowsOf(result.Links, func(r *row, l *ticket.Link) {
		r.int(facts[l.Ref]).text(project).id(l.Issue).id(facts[l.Pull]).id(facts[l.Twin]).flag(l.Bridged)
	}))
	if err != nil {
		return err
	}
	return t.repeated.put(ctx, rowsOf(result.Hidden, func(r *row, h *ticket.Hidden) {
		r.int(repeatedRoleID(facts[h.Ref], h.Role)).text(project).int(facts[h.Ref]).text(string(h.Role))
	}))
}

func (t ticketTables) finish(ctx context.Context) error {
	for _, table := range []*tableSync{t.tickets, t.links, t.repeated} {
		if err := table.finish(ctx); err != nil {
			return err
		}
	}
	return nil
}
