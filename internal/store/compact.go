package store

import (
	"context"
	"errors"
	"strings"
	"time"
)

// Compaction is the step of the heal ledger that stays open from an erasure until Compact has run.
const Compaction = "erasure"

var errOldReaders = errors.New("another connection is still in a transaction from before the erasure")

// Compact rewrites the database's files if an erasure has left old rows in them. It waits some
// time for transactions that can still see those.
func (s *Store) Compact(ctx context.Context, patience time.Duration) error {
	ledger, err := s.HealLedger(ctx)
	entry, erased := ledger[Compaction]
	if err != nil || !erased || !entry.CompletedAt.IsZero() {
		return err
	}
	if err := s.engine.compact(ctx, s, patience); err != nil {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error {
		// A later erasure has another version, and stays open.
		_, err := tx.exec(ctx, "UPDATE heal_ledger SET completed_at = $3 WHERE step = $1 AND version = $2", Compaction, entry.Version, time.Now().Unix())
		return err
	})
}

// awaitReaders repeats a try until it finds no old transaction in its way.
func awaitReaders(ctx context.Context, patience time.Duration, try func() (busy bool, err error)) error {
	deadline := time.Now().Add(patience)
	return whileLocked(ctx, 100*time.Millisecond, func() error {
		switch busy, err := try(); {
		case err != nil || !busy:
			return err
		case time.Now().After(deadline):
			return errOldReaders
		}
		return ErrLocked
	})
}

// compact builds the file anew, which drops free pages and the unused parts of others, and empties the log.
func (sqlite) compact(ctx context.Context, s *Store, patience time.Duration) error {
	// A passive checkpoint waits for nobody, and tells how much of the log a reader holds back.
	checkpoint := func(mode string) (bool, error) {
		var busy bool
		var frames, copied int64
		err := s.one(ctx, []param{&busy, &frames, &copied}, "PRAGMA wal_checkpoint("+mode+")")
		return busy || copied < frames, err
	}
	if err := awaitReaders(ctx, patience, func() (bool, error) { return checkpoint("PASSIVE") }); err != nil {
		return err
	}
	if _, err := s.db.ExecContext(ctx, "VACUUM"); err != nil {
		return err
	}
	return awaitReaders(ctx, patience, func() (bool, error) { return checkpoint("TRUNCATE") })
}

// compact rewrites every table without its dead rows, and replaces the planner's samples of them.
// A row that some snapshot can still see would be copied along.
func (postgres) compact(ctx context.Context, s *Store, patience time.Duration) error {
	var now string
	if err := s.one(ctx, []param{&now}, "SELECT pg_snapshot_xmax(pg_current_snapshot())::xid::text"); err != nil {
		return err
	}
	err := awaitReaders(ctx, patience, func() (busy bool, err error) {
		err = s.one(ctx, []param{&busy}, `SELECT EXISTS (SELECT 1 FROM pg_stat_activity
			WHERE datname = current_database() AND usesysid IS NOT NULL AND age(backend_xmin) > age($1::text::xid))`, now)
		return busy, err
	})
	if err != nil {
		return err
	}
	// VACUUM only warns of a table that is not ours to rewrite.
	var tables []string
	var name string
	var owned bool
	var refused error
	err = s.each(ctx, []param{&name, &owned}, func() {
		if tables = append(tables, name); !owned {
			refused = errors.New("only the owner of the table " + name + " may rewrite it")
		}
	}, `SELECT c.oid::regclass::text, pg_has_role(c.relowner, 'USAGE') FROM pg_class c
		WHERE c.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'state'::regclass) AND c.relkind = 'r'`)
	if err = errors.Join(err, refused); err == nil {
		_, err = s.db.ExecContext(ctx, "VACUUM (FULL, ANALYZE) "+strings.Join(tables, ", "))
	}
	return err
}
