// Package store holds all of whodid's SQL, for SQLite and PostgreSQL alike. Statements are written
// for PostgreSQL; the few things that SQLite does differently are behind the engine interface.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
)

// Store is an open whodid database. Its reads see the latest committed state.
type Store struct {
	Reader
	db *sql.DB
}

// IsPostgres reports whether a database's location is a PostgreSQL URL, as opposed to a file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open opens the database at a file path or postgres:// URL and migrates it. Unless create is
// set, a database that whodid has not set up yet is an error that wraps fs.ErrNotExist. One that
// is not ours, or comes from a newer release, is refused before anything is written.
func Open(ctx context.Context, location string, create bool) (*Store, error) {
	s, err := connect(location, create)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, create); err != nil {
		return nil, errors.Join(naming(location, err), s.Close())
	}
	s.engine.opened()
	return s, nil
}

// connect opens a database without looking at what it holds.
func connect(location string, create bool) (*Store, error) {
	open := openSQLite
	if IsPostgres(location) {
		open = openPostgres
	}
	db, eng, err := open(location, create)
	if err != nil {
		return nil, err
	}
	return &Store{querier: db, engine: eng, cache: &cache{}, db: db}, nil
}

// naming puts a file's name before an error. A URL could hold a password.
func naming(location string, err error) error {
	if err == nil || IsPostgres(location) {
		return err
	}
	return fmt.Errorf("%s: %w", location, err)
}

// errNoDatabase reads well and matches fs.ErrNotExist.
type errNoDatabase struct{}

func (errNoDatabase) Error() string        { return "there is no whodid database here yet" }
func (errNoDatabase) Is(target error) bool { return target == fs.ErrNotExist }

func (s *Store) on(q querier, conn *sql.Conn) Reader { return Reader{q, s.engine, s.cache, conn} }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// DB is the connection pool, for libraries that keep tables of their own.
func (s *Store) DB() *sql.DB { return s.db }

// Tx is a write transaction. Only one is open at a time in a database, across all processes, so
// it can hand out ids and compare before it writes.
type Tx struct {
	Reader
	ahead    map[string][]rowDigest // by table, for its next sync
	resolved *loadedFacts           // what it has resolved
}

// cache is what a process keeps between transactions.
type cache struct {
	finder finderCache
	facts  atomic.Pointer[loadedFacts] // those of its last committed resolution
}

// SQL is the transaction, for package identity.
func (tx *Tx) SQL() *sql.Tx { return tx.querier.(*sql.Tx) }

// Update runs work in a write transaction, and commits unless it fails.
func (s *Store) Update(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := s.engine.beginWriting(ctx, tx.SQL()); err != nil {
			return err
		}
		return work(tx)
	})
}

func (s *Store) transact(ctx context.Context, work func(*Tx) error) (err error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer s.release(ctx, conn, &err)
	begun, err := s.engine.awaitTurn(ctx)
	if err != nil {
		return err
	}
	// database/sql rolls back from another goroutine when a transaction's context ends, and the
	// bulk writes on the raw connection would then carry on outside the transaction.
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if begun(); err != nil {
		return err
	}
	defer tx.Rollback()
	writing := &Tx{Reader: s.on(tx, conn)}
	if err := work(writing); err != nil {
		return err
	}
	if err = tx.Commit(); err == nil && writing.resolved != nil {
		s.cache.facts.Store(writing.resolved)
	}
	return err
}

// View runs several reads on one snapshot. It waits for no writer.
func (s *Store) View(ctx context.Context, work func(Reader) error) (err error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer s.release(ctx, conn, &err)
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: s.engine.dialect().snapshot})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	return work(s.on(tx, conn))
}

// release returns a connection to the pool. If losing it caused the error, it says so, since the
// driver's "unexpected EOF" would seem to be about the user's file.
func (s *Store) release(ctx context.Context, conn *sql.Conn, err *error) {
	if *err != nil && ctx.Err() == nil && s.engine.isLost(conn) {
		*err = fmt.Errorf("lost the connection to the database: %w", *err)
	}
	_ = conn.Close()
}
