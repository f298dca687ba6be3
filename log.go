package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Log lists the decisions, oldest first.
func (db *DB) Log(ctx context.Context) ([]Decision, error) { return db.store.Log(ctx) }

// LogBefore pages through the log, newest first. It lists at most limit entries with a lower number,
// or the latest ones if the number is 0.
func (db *DB) LogBefore(ctx context.Context, number int64, limit int) ([]Decision, error) {
	return db.store.LogBefore(ctx, cmp.Or(number, math.MaxInt64), limit)
}

// logEntry returns the entry with a number, which must be in the log.
func logEntry(ctx context.Context, r store.Reader, number int64) (Decision, error) {
	entries, err := r.LogBefore(ctx, number+1, 1)
	if err != nil {
		return Decision{}, err
	}
	return entries[0], nil
}

// Undo takes back a decision by its number, or with 0 the latest one that stands.
func (db *DB) Undo(ctx context.Context, by Curator, number int64) (Decision, error) {
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		log, err := tx.Log(ctx)
		if err != nil {
			return record.Decision{}, err
		}
		for _, entry := range slices.Backward(log) {
			switch {
			case entry.Action == string(record.Erase) && (number == 0 || number == entry.Number):
				return record.Decision{}, conflict(fmt.Errorf("entry %d is an erasure, which cannot be undone; name another decision by its number", entry.Number))
			case entry.Stands() && (number == 0 || number == entry.Number):
				return undoing(entry.Number, entry.Summary), nil
			case number == entry.Number && entry.Undoes != 0:
				return record.Decision{}, conflict(fmt.Errorf("entry %d is itself an undo; make decision %d again instead", number, entry.Undoes))
			case number == entry.Number:
				return record.Decision{}, conflict(fmt.Errorf("decision %d was already undone by entry %d", number, entry.UndoneBy))
			}
		}
		if number == 0 {
			return record.Decision{}, notFound(errors.New("there is no decision to undo"))
		}
		return record.Decision{}, notFound(fmt.Errorf("there is no decision %d", number))
	})
}

func undoing(number int64, summary string) record.Decision {
	return record.Decision{Undoes: number, Summary: record.UndoSummary(number, summary)}
}
