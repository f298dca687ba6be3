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
	"time"
)

// Store is an open whodid database. Its reads see the latest committed state.
type Store struct {
	Reader
	db *sql.DB
}

// engine is what differs between the two databases.
type engine interface {
	locker
	// rewrite and argument adapt a statement and its parameters.
	rewrite(query string) string
	argument(value param) (param, error)
	// lock makes the transaction the only writer until it ends.
	lock(ctx context.Context, tx *sql.Tx) error
	// insert and repeat write many rows on the connection of an open transaction.
	insert(ctx context.Context, conn *sql.Conn, table string, columns []string, rows rowSource) error
	repeat(ctx context.Context, conn *sql.Conn, statement string, rows rowSource) error
	// scan reads many rows on the connection of an open transaction.
	scan(ctx context.Context, conn *sql.Conn, fields []param, visit func(), query string, args []param) error
	// analyze gives the planner statistics of the tables that have grown.
	analyze(ctx context.Context, tx *Tx) error
	// tables lists the tables and views that the database already has.
	tables(ctx context.Context, db *sql.DB) ([]string, error)
	dialect() dialect
	// setUp makes an empty database fit for our tables.
	setUp(ctx context.Context, db *sql.DB) error
	// migrate brings a database that is empty or ours up to date.
	migrate(ctx context.Context, db *sql.DB) error
	// compact leaves nothing of deleted and changed rows in the files.
	compact(ctx context.Context, s *Store, patience time.Duration) error
	// readOnly runs one statement that a user wrote.
	readOnly(ctx context.Context, conn *sql.Conn, query string, out ResultWriter) error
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
	if file, ok := s.engine.(sqlite); ok {
		file.matchIndexMode()
	}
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
	return &Store{Reader: Reader{querier: db, engine: eng, cache: &cache{}}, db: db}, nil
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
		if err := s.engine.lock(ctx, tx.SQL()); err != nil {
			return err
		}
		return work(tx)
	})
}

func (s *Store) transact(ctx context.Context, work func(*Tx) error) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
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
func (s *Store) View(ctx context.Context, work func(Reader) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if _, ok := s.engine.(postgres); ok {
		options.Isolation = sql.LevelRepeatableRead
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	tx, err := conn.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	return work(s.on(tx, conn))
}
