package whodid

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/exchange"
)

// IngestResolutions stores a batch by the rule of package identity, and resolves people. A bad row
// rejects the batch with an ErrInvalid.
func (db *DB) IngestResolutions(ctx context.Context, rows []identity.ResolutionRow) (identity.Result, error) {
	return db.ingest(ctx, identity.Rows(rows))
}

// ImportResolutions is IngestResolutions for CSV, JSON Lines or commitgraph's SQLite seed file.
func (db *DB) ImportResolutions(ctx context.Context, r io.Reader, options ImportOptions) (identity.Result, error) {
	source := cmp.Or(options.Source, identity.SourceSeed)
	if err := source.Validate(); err != nil {
		return identity.Result{}, invalid(err)
	}
	rows := exchange.ReadResolutions(ctx, r, source)
	if !options.DryRun {
		return db.ingest(ctx, rows)
	}
	tx, err := db.store.DB().BeginTx(ctx, nil)
	if err != nil {
		return identity.Result{}, err
	}
	defer tx.Rollback()
	result, err := identity.NewTable(tx).Ingest(ctx, rows)
	return result, blameFile(err)
}

func (db *DB) ingest(ctx context.Context, rows iter.Seq2[identity.ResolutionRow, error]) (identity.Result, error) {
	result, err := identity.NewTable(db.store.DB()).Ingest(ctx, rows)
	if err != nil {
		return result, blameFile(err)
	}
	return result, db.Resolve(ctx)
}

// ExportResolutions writes email_resolution as CSV that ImportResolutions reads.
func (db *DB) ExportResolutions(ctx context.Context, w io.Writer) error {
	return exchange.WriteResolutions(w, db.store.Resolutions(ctx))
}
