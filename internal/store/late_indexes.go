package store

import "context"

// lateIndex would slow the first collection of a history, which has no use for it. It is added
// when it is first needed.
type lateIndex struct{ name, on string }

var (
	// sourceIndex is needed once there are several sources.
	sourceIndex = lateIndex{"fact_by_source", "fact (source_id, kind)"}
	// timeIndex serves pages of everybody's activity. It is on an expression, so that SQLite takes
	// it for no other query that names a role.
	timeIndex = lateIndex{"role_by_time", "role ((name || ''), occurred_at)"}
)

// IndexActivity adds the index that pages of everybody's activity need, if it is missing.
func (s *Store) IndexActivity(ctx context.Context) error {
	if indexed, err := s.hasIndex(ctx, timeIndex); err != nil || indexed {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error { return tx.addIndex(ctx, timeIndex) })
}

func (tx *Tx) indexSources(ctx context.Context) error {
	second, err := column[int64](ctx, tx.Reader, "SELECT id FROM source LIMIT 1 OFFSET 1")
	if err != nil || len(second) == 0 {
		return err
	}
	return tx.addIndex(ctx, sourceIndex)
}

// addIndex looks first, since IF NOT EXISTS would still wait for PostgreSQL's lock on the table.
func (tx *Tx) addIndex(ctx context.Context, index lateIndex) error {
	indexed, err := tx.hasIndex(ctx, index)
	if err == nil && !indexed {
		_, err = tx.exec(ctx, "CREATE INDEX "+index.name+" ON "+index.on)
	}
	return err
}

func (r Reader) hasIndex(ctx context.Context, index lateIndex) (bool, error) {
	query := "SELECT name FROM sqlite_master WHERE name = $1"
	if _, ok := r.engine.(postgres); ok {
		query = "SELECT relname::text FROM pg_class WHERE relname = $1 AND relnamespace = quote_ident(current_schema())::regnamespace"
	}
	found, err := column[string](ctx, r, query, index.name)
	return len(found) > 0, err
}
