package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/pressly/goose/v3"
)

// engine is all that differs between the two databases. The files sqlite*.go and postgres*.go implement it.
type engine interface {
	dialect() dialect
	// rewrite and argument adapt a statement and its parameters.
	rewrite(query string) string
	argument(value param) (param, error)
	// isLost reports whether the connection has ended.
	isLost(conn *sql.Conn) bool

	// tables lists the tables and views that the database already has.
	tables(ctx context.Context, db *sql.DB) ([]string, error)
	// setUp makes an empty database fit for our tables.
	setUp(ctx context.Context, db *sql.DB) error
	// migrate brings a database that is empty or ours up to date.
	migrate(ctx context.Context, db *sql.DB) error
	// opened is called once the database is known to be ours.
	opened()
	openQueue(ctx context.Context, s *Store) (Queue, error)

	// awaitTurn lets those who already wait to write go first. Its caller calls begun once it has the database.
	awaitTurn(ctx context.Context) (begun func(), err error)
	// beginWriting readies a transaction to write, as the only writer until it ends.
	beginWriting(ctx context.Context, tx *sql.Tx) error
	// tryLock returns ErrLocked at once if the lock is held. It calls lost if the lock ends before release.
	tryLock(ctx context.Context, s *Store, lock Lock, lost func(error)) (release func(), err error)
	heldLocks(ctx context.Context, s *Store) ([]Lock, error)

	// insert, repeat and scan write or read many rows on the connection of an open transaction.
	insert(ctx context.Context, conn *sql.Conn, table string, columns []string, rows rowSource) error
	repeat(ctx context.Context, conn *sql.Conn, statement string, rows rowSource) error
	scan(ctx context.Context, conn *sql.Conn, fields []param, visit func(), query string, args []param) error
	// analyze gives the planner statistics of the tables that have grown.
	analyze(ctx context.Context, tx *Tx) error
	// compact leaves nothing of deleted and changed rows in the files.
	compact(ctx context.Context, s *Store, patience time.Duration) error

	// readOnly runs one statement that a user wrote, on the reader's connection.
	readOnly(ctx context.Context, r Reader, query string, out ResultWriter) error
	// defineAutomation makes automationFunction say what the rules say now.
	defineAutomation(ctx context.Context, tx *Tx) error
}

// dialect is how an engine's schema is written and read.
type dialect struct {
	goose      goose.Dialect
	snapshot   sql.IsolationLevel // under which all reads of a transaction see one state
	baseTables string             // a query for the names of the tables, without the views
	indexes    string             // and one for Reader.indexes
	words      schemaWords
}
