package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/ticket"
)

// ticketsPerPair keeps the resolver's input in proportion to accounts, not to activity.
const ticketsPerPair = 5

type tiedPair struct {
	typ            record.EvidenceType
	account, other int64
}

type ticketTie struct {
	tiedPair
	key, detail, ref string
	records          int64
}

// ticketTies keeps, for each pair of accounts, the ties with the lowest keys.
type ticketTies map[tiedPair][]ticketTie

func (ties ticketTies) add(tie ticketTie) {
	kept := ties[tie.tiedPair]
	at, found := slices.BinarySearchFunc(kept, tie, func(a, b ticketTie) int { return cmp.Compare(a.key, b.key) })
	if found {
		kept[at].records, kept[at].ref = kept[at].records+1, min(kept[at].ref, tie.ref)
	} else if at < ticketsPerPair {
		tie.records = 1
		kept = slices.Insert(kept, at, tie)
		ties[tie.tiedPair] = kept[:min(len(kept), ticketsPerPair)]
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
	var all []ticketTie
	for _, kept := range ties {
		all = append(all, kept...)
	}
	changed, err := tx.syncProject(ctx, "ticket_tie", project.name, "type, account_id, other_id, key, detail, records, ref",
		rowsOf(all, func(r *row, t *ticketTie) {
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
