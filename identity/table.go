package identity

import (
	"context"
	"database/sql"
	"iter"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store/resolutions"
)

// Table is the email_resolution table of a whodid database.
type Table struct{ db resolutions.Handle }

// NewTable returns the table in db. On a *sql.DB or *sql.Conn each batch is a transaction. In a
// *sql.Tx it is a savepoint, and other writers wait from the first batch until the transaction ends.
func NewTable[H *sql.DB | *sql.Conn | *sql.Tx](db H) *Table {
	return &Table{db: resolutions.Handle(db)}
}

// IngestEmailResolution stores a batch. A bad row rejects all of it with a *RowError.
func (t *Table) IngestEmailResolution(ctx context.Context, rows []ResolutionRow) error {
	_, err := t.Ingest(ctx, Rows(rows))
	return err
}

// Ingest stores a batch of any length in bounded memory. A bad row rejects all of it with a
// *RowError, and so does an error from rows, which is returned as it is.
func (t *Table) Ingest(ctx context.Context, rows iter.Seq2[ResolutionRow, error]) (Result, error) {
	counts, err := resolutions.Upsert(ctx, t.db, func(yield func(resolutions.Row, error) bool) {
		index := 0
		for row, err := range rows {
			if err == nil {
				if err = row.Validate(); err != nil {
					err = &RowError{Index: index, Err: err}
				}
			}
			if !yield(row.normal(), err) {
				return
			}
			index++
		}
	})
	return Result{counts.Added, counts.Replaced, counts.LostToManual, counts.LostToNewer, counts.Erased}, err
}

func (r ResolutionRow) normal() resolutions.Row {
	return resolutions.Row{
		Email:  record.FoldAddress(r.Email),
		Login:  strings.TrimSpace(r.Login),
		Source: string(r.Source),
		At:     r.ResolvedAt.UnixMicro(),
	}
}

// Rows turns a slice into the stream that Ingest takes.
func Rows(rows []ResolutionRow) iter.Seq2[ResolutionRow, error] {
	return func(yield func(ResolutionRow, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}
