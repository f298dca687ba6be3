package store

import (
	"context"
	"fmt"
)

const ticketName = "COALESCE(t.key, f.ref) || ' in ' || t.project"

// ticketInvariants are the provenance spec's I1 to I7.
var ticketInvariants = []invariant{
	{"I1", "A ticket's key names one issue in its project.", `
		SELECT external_key || ' in ' || project FROM issues WHERE external_key IS NOT NULL
		GROUP BY project, external_key HAVING count(*) > 1`},
	{"I2", "An issue's platform id is negative exactly when no forge describes it.", `
		SELECT ` + ticketName + ` FROM ticket t JOIN fact f ON f.id = t.lead_id JOIN source o ON o.id = f.source_id
		WHERE (t.platform_id < 0) <> (o.kind IN ('jira', 'mail'))`},
	{"I3", "Every Jira notification is one of its issue's messages.", `
		SELECT f.ref FROM mail m JOIN fact f ON f.id = m.id
		WHERE m.notice_key <> '' AND f.counted = 1 AND NOT EXISTS (
			SELECT 1 FROM ticket_link l JOIN ticket t ON t.id = l.ticket_id WHERE l.id = m.id AND l.bridged = 1)`},
	{"I4", "A comment is linked to at most one notification, which is of the same issue.", `
		SELECT f.ref FROM ticket_link l JOIN fact f ON f.id = l.twin_id LEFT JOIN ticket_link own ON own.id = l.twin_id
		GROUP BY f.ref HAVING count(*) > 1 OR min(COALESCE(own.ticket_id, 0)) <> min(l.ticket_id)`},
	{"I5", "No contributor is automation or has a list's address.", `
		SELECT p.cntrb_id FROM person p JOIN standing s ON s.id = p.id
		WHERE s.kind <> 'human' OR p.email IN (SELECT value FROM evidence WHERE type = 'list-address' AND withdrawn = 0
			AND source_id IN (SELECT id FROM source WHERE disabled = 0))`},
	{"I6", "No message or issue is attributed to automation.", `
		SELECT m.ref FROM accounts a JOIN messages m ON m.account_id = a.id WHERE a.kind <> 'human' AND m.cntrb_id IS NOT NULL
		UNION SELECT ` + ticketName + ` FROM ticket t JOIN fact f ON f.id = t.lead_id JOIN standing s ON s.id IN (t.reporter_id, t.closer_id)
		WHERE s.kind <> 'human' AND s.cntrb_id IS NOT NULL`},
	{"I7", "A forge's issue is as the forge gave it, and Jira's yields only to newer mail.", `
		SELECT ` + ticketName + ` FROM ticket t JOIN fact f ON f.id = t.lead_id JOIN issue i ON i.id = f.id JOIN source o ON o.id = f.source_id
		LEFT JOIN fact event ON event.id = t.state_mail_id
		WHERE t.title <> f.title OR t.created_at <> f.created_at
			OR (t.closed <> i.closed OR t.closed_at <> i.closed_at OR t.updated_at <> f.updated_at)
				AND (o.kind <> 'jira' OR COALESCE(event.created_at, 0) <= f.updated_at)`},
}

// measureTickets adds to I1 and I4 what is worth knowing though it breaks nothing.
func (r Reader) measureTickets(ctx context.Context, findings []Finding) error {
	var clashes, notices, linked int64
	// Mail from after Jira was last read is outside the overlap, as its comment cannot be there yet.
	err := r.one(ctx, []param{&clashes, &notices, &linked}, `
		SELECT (SELECT count(*) FROM ticket WHERE key LIKE '%@%'), count(*), count(l.twin_id)
		FROM mail m JOIN fact f ON f.id = m.id JOIN ticket_link l ON l.id = m.id JOIN ticket t ON t.id = l.ticket_id
		WHERE m.notice_key <> '' AND lower(m.notice_action) = 'commented'
			AND t.jira_id IS NOT NULL AND (l.twin_id IS NOT NULL OR f.created_at <= t.jira_updated_at + 120)`)
	for i := range findings {
		switch finding := &findings[i]; {
		case finding.Name == "I1" && clashes > 0:
			finding.Note = fmt.Sprintf("%d keys are in use on several Jira hosts; if the tickets moved, say so with jira-move", clashes)
		case finding.Name == "I4" && notices > 0:
			finding.Note = fmt.Sprintf("%d of %d comment notifications are linked to their comment (%.1f%%)", linked, notices, 100*float64(linked)/float64(notices))
		}
	}
	return err
}
