package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/ticket"
)

type tiedPair struct {
	typ            record.EvidenceType
	account, other int64
}

type ticketTie struct {
	tiedPair
	key, detail, ref string
	records          int64
}

// ticketTies keeps, for each pair of accounts, the tie with the lowest key. The resolver cites no other.
type ticketTies map[tiedPair]ticketTie

func (ties ticketTies) add(tie ticketTie) {
	kept, found := ties[tie.tiedPair]
	if tie.records = 1; !found || tie.key < kept.key {
		ties[tie.tiedPair] = tie
	} else if tie.key == kept.key {
		kept.records, kept.ref = kept.records+1, min(kept.ref, tie.ref)
		ties[tie.tiedPair] = kept
	}
}

// saveTicketTies writes the evidence that tickets give, and has the resolver run if it changed.
func (tx *Tx) saveTicketTies(ctx context.Context, project *ticketProject, result ticket.Result) error {
	ties := ticketTies{}
	for _, tie := range result.Ties {
		ties.add(ticketTie{tiedPair: tiedPair{record.MovedReporter, int64(tie.Old), int64(tie.New)}, key: tie.Key, ref: tie.Ref})
	}
	if err := tx.findCitations(ctx, project.git, result.Rows, ties); err != nil {
		return err
	}
	changed, err := tx.syncProject(ctx, "ticket_tie", project.name, "type, account_id, other_id, key, detail, records, ref",
		rowsOf(slices.Collect(maps.Values(ties)), func(r *row, t *ticketTie) {
			r.int(record.Number(fmt.Sprint(t.tiedPair, t.key, " ", project.name))).text(project.name).
				text(string(t.typ)).int(t.account).int(t.other).text(t.key).text(t.detail).int(t.records).text(t.ref)
		}))
	if err != nil || len(changed) == 0 {
		return err
	}
	return tx.touch(ctx)
}

// findCitations ties the authors of commits to the Jira users of the tickets that they cite.
func (r Reader) findCitations(ctx context.Context, sources []int64, rows []ticket.Row, ties ticketTies) error {
	if len(sources) == 0 {
		return nil
	}
	workers := map[string][]ticket.Worker{}
	for _, row := range rows {
		for _, key := range row.Keys {
			if _, ambiguous := workers[key]; ambiguous {
				row.Workers = nil
			}
			workers[key] = row.Workers
		}
	}
	var ref, message string
	var author int64
	return r.each(ctx, []param{&ref, &author, &message}, func() {
		for _, key := range ticket.Cited(message) {
			for _, worker := range workers[key] {
				ties.add(ticketTie{tiedPair: tiedPair{record.CitedTicket, author, int64(worker.Account)}, key: key, detail: string(worker.Role), ref: ref})
			}
		}
	}, `SELECT f.ref, r.account_id, f.body FROM fact f JOIN role r ON r.fact_id = f.id AND r.name = 'author'
		WHERE f.source_id = ANY($1) AND f.kind = 'commit' AND f.withdrawn = 0 AND f.body LIKE '%-%'`, sources)
}
