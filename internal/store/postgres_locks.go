package store

import (
	"context"
	"database/sql/driver"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// lockSpace keeps two schemas of one database from sharing their advisory locks.
const lockSpace = "'state'::regclass::oid::int"

// A holder that cannot reach the server gives up within twice the heartbeat. The server ends its
// session, and so frees the lock, only after the 30 seconds of silence that keepAlive allows.
const heartbeat = 10 * time.Second

var keepAlive = map[string]string{
	"tcp_keepalives_idle": "15", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3", "tcp_user_timeout": "30000",
}

// tryLock takes a session's advisory lock, on a connection that does nothing else meanwhile.
func (postgres) tryLock(ctx context.Context, s *Store, lock Lock, lost func(error)) (func(), error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	discard := func() { _ = conn.Raw(func(param) error { return driver.ErrBadConn }) }
	var locked bool
	if err := conn.QueryRowContext(ctx, "SELECT pg_try_advisory_lock("+lockSpace+", $1)", int32(lock)).Scan(&locked); err != nil {
		discard()
		return nil, err
	}
	if !locked {
		_ = conn.Close()
		return nil, ErrLocked
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	freed := make(chan struct{})
	go func() {
		defer close(freed)
		if err := withPostgres(conn, func(raw *pgx.Conn) error { return holdSession(watching, raw) }); err != nil {
			lost(fmt.Errorf("lost the connection to the database: %w", err))
			discard()
		}
		_ = conn.Close()
	}()
	return func() {
		stop()
		<-freed
	}, nil
}

// holdSession frees the session's lock when ctx ends, and fails as soon as the session does.
func holdSession(ctx context.Context, raw *pgx.Conn) error {
	within := func(parent context.Context, do func(context.Context) error) error {
		limited, cancel := context.WithTimeout(parent, heartbeat)
		defer cancel()
		return do(limited)
	}
	for {
		// No notification ever comes, but waiting for one sees a closed connection at once.
		err := within(ctx, raw.PgConn().WaitForNotification)
		if ctx.Err() != nil {
			return within(context.WithoutCancel(ctx), func(ctx context.Context) error {
				_, err := raw.Exec(ctx, "SELECT pg_advisory_unlock_all()")
				return err
			})
		}
		if pgconn.Timeout(err) {
			err = within(context.WithoutCancel(ctx), raw.Ping)
		}
		if err != nil {
			return err
		}
	}
}

func (postgres) heldLocks(ctx context.Context, s *Store) ([]Lock, error) {
	return All(s.stream(ctx, func(lock *Lock) []param { return []param{lock} }, `
		SELECT objid::int FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND objsubid = 2 AND classid::int = `+lockSpace+`
		  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`))
}

// awaitTurn has nothing to do: PostgreSQL grants the write lock in the order of asking.
func (postgres) awaitTurn(context.Context) (func(), error) { return func() {}, nil }
