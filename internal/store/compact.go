package store

import (
	"context"
	"errors"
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
