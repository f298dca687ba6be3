package store

import (
	"context"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/report"
	"github.com/whodid/whodid/internal/ticket"
)

// Connect adds the replies and tickets of a period to a network that has all of its Work. The database
// brings the roles of each reply and ticket together, so that none need be remembered from the first pass.
func (r Reader) Connect(ctx context.Context, network *report.Network, period Period) error {
	err := r.connectReplies(ctx, network, period, "mail",
		"p.ref = 'mail:' || m.in_reply_to AND m.in_reply_to <> '' AND m.notice_key = '' AND m.class NOT IN ('github_mirror', 'commit_notify')")
	if err == nil {
		err = r.connectReplies(ctx, network, period, "comment", "p.ref = m.parent AND p.kind = 'pull_request' AND m.kind <> 3")
	}
	if err != nil {
		return err
	}
	return r.connectTickets(ctx, network, period)
}

// partColumns are those of one role r in a fact f.
const partColumns = "f.kind, f.source_id, r.name, r.account_id"

// newPart returns a Work with one role, and the fields that scan partColumns into it.
func newPart() (*report.Work, []param) {
	work := &report.Work{Roles: make([]report.Role, 1)}
	return work, []param{(*string)(&work.Kind), &work.Source, (*string)(&work.Roles[0].Name), &work.Roles[0].Account}
}

// connectReplies adds the messages m of a table as replies. The condition answers says that m replies to the fact p.
func (r Reader) connectReplies(ctx context.Context, network *report.Network, period Period, table, answers string) error {
	f := period.filter()
	f.require(answers + " AND p.counted = 1")
	// PostgreSQL cannot hash "f.id IN (m.id, p.id)", and may compare every reply with every fact.
	f.require("f.id = CASE side.column1 WHEN 0 THEN m.id ELSE p.id END AND r.fact_id = f.id AND r.name = " + f.bind(string(record.Author)))
	var id, current int64
	var reply, answered report.Party
	part, fields := newPart()
	err := r.scan(ctx, append(fields, &part.ID, &id), func() {
		if id != current {
			network.AddReply(reply, answered)
			current, reply, answered = id, reply[:0], answered[:0]
		}
		if part.ID == id {
			reply = network.Gather(reply, part)
		} else {
			answered = network.Gather(answered, part)
		}
	}, "SELECT "+partColumns+", f.id, m.id FROM "+table+" m CROSS JOIN fact p CROSS JOIN (VALUES (0), (1)) side CROSS JOIN fact f CROSS JOIN role r"+
		f.where()+" ORDER BY m.id", f.args...)
	network.AddReply(reply, answered)
	return err
}

// connectTickets joins those who describe a ticket, discuss it or cite its key.
func (r Reader) connectTickets(ctx context.Context, network *report.Network, period Period) error {
	citers, err := r.citers(ctx, network, period)
	if err != nil {
		return err
	}
	f := period.filter()
	f.require("f.id = w.fact_id AND r.fact_id = f.id")
	var id, current int64
	var party report.Party
	part, fields := newPart()
	err = r.scan(ctx, append(fields, &id), func() {
		if id != current {
			network.AddTicket(party)
			current, party = id, append(party[:0], citers[id]...)
			delete(citers, id)
		}
		party = network.Gather(party, part)
	}, `SELECT `+partColumns+`, w.ticket_id FROM (
			SELECT id AS ticket_id, lead_id AS fact_id FROM ticket
			UNION ALL SELECT ticket_id, id FROM ticket_link WHERE ticket_id IS NOT NULL
			UNION ALL SELECT t.id, i.id FROM issue i JOIN ticket t ON t.key = i.key AND t.jira_id = i.platform_id AND t.lead_id <> i.id
		) w CROSS JOIN fact f CROSS JOIN role r`+f.where()+" ORDER BY w.ticket_id", f.args...)
	network.AddTicket(party)
	for _, party := range citers { // of the tickets that have only commits in the period
		network.AddTicket(party)
	}
	return err
}

// citers returns, by ticket, the people of the commits that cite its key. SQL cannot find the keys in a text.
func (r Reader) citers(ctx context.Context, network *report.Network, period Period) (map[int64]report.Party, error) {
	citers := map[int64]report.Party{}
	var id int64
	var project, text string
	keyed := map[[2]string]int64{}
	err := r.scan(ctx, []param{&id, &project, &text}, func() { keyed[[2]string{project, text}] = id },
		"SELECT min(id), project, key FROM ticket WHERE key IS NOT NULL GROUP BY key, project HAVING count(*) = 1")
	if err != nil || len(keyed) == 0 {
		return citers, err
	}
	f := period.filter()
	f.require("f.kind = 'commit' AND f.body LIKE '%-%' AND o.id = f.source_id AND r.fact_id = f.id")
	f.require("o.project IN (SELECT project FROM ticket WHERE key IS NOT NULL)")
	var keys []string
	var read string // a commit's roles mostly come together
	part, fields := newPart()
	return citers, r.scan(ctx, append(fields, &project, &text), func() {
		if text != read {
			keys, read = ticket.Cited(text), text
		}
		for _, key := range keys {
			if id, known := keyed[[2]string{project, key}]; known {
				citers[id] = network.Gather(citers[id], part)
			}
		}
	}, "SELECT "+partColumns+", o.project, f.body FROM source o CROSS JOIN fact f CROSS JOIN role r"+f.where(), f.args...)
}
