package whodid

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// ExportDecisions writes the whole log as text that ImportDecisions reads.
func (db *DB) ExportDecisions(ctx context.Context, w io.Writer) error {
	decisions, err := db.store.AllDecisions(ctx)
	if err != nil {
		return err
	}
	return exchange.WriteDecisions(w, decisions)
}

// ImportDecisions appends the entries of another database's log that this one lacks, and returns
// how many those were. If one contradicts a standing decision, none is added.
func (db *DB) ImportDecisions(ctx context.Context, r io.Reader) (added int, err error) {
	decisions, err := exchange.ReadDecisions(r)
	if err != nil {
		return 0, invalid(err)
	}
	err = db.update(ctx, func(tx *store.Tx) error {
		// By an entry's number in the file: its number in this log, and its summary.
		here, summaries := map[int64]int64{}, map[int64]string{}
		var first int64
		for _, d := range decisions {
			if len(d.Steps) > 0 && d.Steps[0].Action == record.Erase {
				continue // an erasure needs the hashes that only its own database has
			}
			if d.Undoes != 0 && here[d.Undoes] == 0 {
				return invalid(fmt.Errorf("entry %d undoes an erasure, which cannot be undone", d.Number))
			}
			summaries[d.Number] = d.Summary
			if d.Undoes != 0 {
				undo := undoing(here[d.Undoes], summaries[d.Undoes])
				d.Undoes, d.Summary = undo.Undoes, undo.Summary
			}
			number, isNew, err := tx.AddDecision(ctx, d)
			if err != nil {
				return err
			}
			here[d.Number] = number
			if isNew {
				first, added = cmp.Or(first, number), added+1
			}
		}
		if added == 0 {
			return nil
		}
		return refuseContradictions(ctx, tx.Reader, first)
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}
