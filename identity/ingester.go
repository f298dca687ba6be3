package identity

import (
	"context"
	"sync"
)

// DB stores batches of resolutions. *Table is the implementation.
type DB interface {
	IngestEmailResolution(ctx context.Context, rows []ResolutionRow) error
}

// Ingester checks batches, hands them to a DB and keeps totals. It is safe for concurrent use.
type Ingester struct {
	db     DB
	mu     sync.Mutex
	totals Result
}

// NewIngester returns an Ingester that writes to db.
func NewIngester(db DB) *Ingester { return &Ingester{db: db} }

// IngestResolution stores a batch. A bad row rejects all of it with a *RowError.
func (in *Ingester) IngestResolution(ctx context.Context, rows []ResolutionRow) error {
	if table, ok := in.db.(*Table); ok {
		result, err := table.Ingest(ctx, Rows(rows))
		in.add(result)
		return err
	}
	for i, row := range rows {
		if err := row.Validate(); err != nil {
			return &RowError{Index: i, Err: err}
		}
	}
	return in.db.IngestEmailResolution(ctx, rows)
}

func (in *Ingester) add(result Result) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.totals.Added += result.Added
	in.totals.Replaced += result.Replaced
	in.totals.ConflictManual += result.ConflictManual
	in.totals.ConflictOlder += result.ConflictOlder
	in.totals.Erased += result.Erased
}

// Totals sums up the batches stored so far. Only a *Table reports counts.
func (in *Ingester) Totals() Result {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.totals
}
