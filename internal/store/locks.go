package store

import (
	"context"
	"errors"
	"time"
)

// Lock names work that only one holder may do at a time, across all processes and machines. The
// operating system or the server frees it as soon as its holder dies. A source's lock is its id.
type Lock int32

// The locks that are not a source's.
const (
	IdentifyLock Lock = -1 - iota
	ResolveLock
	QueueLock
)

// IsSource reports whether the lock is a source's.
func (l Lock) IsSource() bool { return l > 0 }

// ErrLocked means that somebody else holds a lock.
var ErrLocked = errors.New("another whodid is at work on this")

// TryHolding runs work under a lock, or returns ErrLocked. Losing the lock cancels work's context.
func (s *Store) TryHolding(ctx context.Context, lock Lock, work func(context.Context) error) error {
	held, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	release, err := s.engine.tryLock(ctx, s, lock, lose)
	if err != nil {
		return err
	}
	defer release()
	if err = work(held); err != nil && held.Err() != nil && ctx.Err() == nil {
		return context.Cause(held)
	}
	return err
}

// Holding is like TryHolding, but waits for the lock. If it has to, it calls waiting once.
func (s *Store) Holding(ctx context.Context, lock Lock, waiting func(), work func(context.Context) error) error {
	err := s.TryHolding(ctx, lock, work)
	if !errors.Is(err, ErrLocked) {
		return err
	}
	waiting()
	return whileLocked(ctx, 100*time.Millisecond, func() error { return s.TryHolding(ctx, lock, work) })
}

// HeldLocks lists the locks that anybody holds.
func (s *Store) HeldLocks(ctx context.Context) ([]Lock, error) { return s.engine.heldLocks(ctx, s) }

func whileLocked(ctx context.Context, pause time.Duration, try func() error) error {
	for {
		if err := try(); !errors.Is(err, ErrLocked) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
