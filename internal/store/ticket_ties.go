package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/ticket"
)

// keyedTicket is a ticket under one of its keys.
type keyedTicket struct {
	key     string
	workers []ticket.Worker
}

func (t *keyedTicket) roleOf(account ticket.Account) record.RoleName {
	if i := slices.IndexFunc(t.workers, func(w ticket.Worker) bool { return w.Account == account }); i >= 0 {
		return t.workers[i].Role
	}
	return ""
}

// citableTickets is what commits can cite, by key.
type citableTickets map[string]*keyedTicket

func (tickets citableTickets) add(rows []ticket.Row) {
	for _, row := range rows {
		for _, key := range row.Keys {
			if _, ambiguous := tickets[key]; ambiguous {
				row.Workers = nil
			}
			tickets[key] = &keyedTicket{key, row.Workers}
		}
	}
}

type tiedPair struct{ account, other ticket.Account }

type ticketTie struct {
	*keyedTicket
	ref     string
	records int64
}

// ticketTies keeps, for each pair of accounts, the tie with the lowest key. The resolver cites no other.
type ticketTies map[tiedPair]ticketTie

func (ties ticketTies) add(pair tiedPair, by *keyedTicket, ref string) {
	if kept, found := ties[pair]; !found || by.key < kept.key {
		ties[pair] = ticketTie{by, ref, 1}
	} else if by.key == kept.key {
		ties[pair] = ticketTie{by, min(kept.ref, ref), kept.records + 1}
	}
}

// rows come in the order of their ids, in which they are written fastest.
func (ties ticketTies) rows(typ record.EvidenceType, project string) rowSource {
	type numbered struct {
		id int64
		tiedPair
	}
	pairs := make([]numbered, 0, len(ties))
	for pair, t := range ties {
		pairs = append(pairs, numbered{record.Number(fmt.Sprintf("{%s %d %d}%s %s", typ, pair.account, pair.other, t.key, project)), pair})
	}
	slices.SortFunc(pairs, func(a, b numbered) int { return cmp.Compare(a.id, b.id) })
	return rowsOf(pairs, func(r *row, pair *numbered) {
		t := ties[pair.tiedPair]
		r.int(pair.id).text(project).text(string(typ)).int(int64(pair.account)).int(int64(pair.other)).
			text(t.key).text(string(t.roleOf(pair.other))).int(t.records).text(t.ref)
	})
}

// saveTicketTies writes the evidence that tickets give, and has the resolver run if it changed.
func (tx *Tx) saveTicketTies(ctx context.Context, project *ticketProject, moves []ticket.Tie, citable citableTickets) error {
	moved := ticketTies{}
	for _, tie := range ticket.WithoutStandIns(moves) {
		moved.add(tiedPair{tie.Old, tie.New}, &keyedTicket{key: tie.Key}, tie.Ref)
	}
	cited, err := tx.findCitations(ctx, project.git, citable)
	if err != nil {
		return err
	}
	table, err := tx.syncProject(ctx, "ticket_tie", project.name, "type, account_id, other_id, key, detail, records, ref")
	if err != nil {
		return err
	}
	for typ, ties := range map[record.EvidenceType]ticketTies{record.MovedReporter: moved, record.CitedTicket: cited} {
		if err := table.put(ctx, ties.rows(typ, project.name)); err != nil {
			return err
		}
	}
	if err := table.finish(ctx); err != nil || !table.changed {
		return err
	}
	return tx.touch(ctx)
}

// findCitations ties the authors of commits to the Jira users of the tickets that they cite.
func (r Reader) findCitations(ctx context.Context, sources []int64, citable citableTickets) (ticketTies, error) {
	if len(sources) == 0 || len(citable) == 0 {
		return nil, nil
	}
	ties := ticketTies{}
	var ref, message string
	var author ticket.Account
	return ties, r.scan(ctx, []param{&ref, (*int64)(&author), &message}, func() {
		for _, key := range ticket.Cited(message) {
			if cited := citable[key]; cited != nil {
				for _, worker := range cited.workers {
					ties.add(tiedPair{author, worker.Account}, cited, ref)
				}
			}
		}
	}, `SELECT f.ref, r.account_id, f.body FROM fact f JOIN role r ON r.fact_id = f.id AND r.name = 'author'
		WHERE f.source_id = ANY($1) AND f.kind = 'commit' AND f.withdrawn = 0 AND f.body LIKE '%-%'`, sources)
}
