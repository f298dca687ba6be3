package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/whodid/whodid/internal/store/resolutions"
)

type postgres struct{}

func openPostgres(url string, _ bool) (*sql.DB, engine, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, nil, err
	}
	config.RuntimeParams["timezone"] = "UTC"
	// Compiling a plan takes longer than any of our look-ups.
	config.RuntimeParams["jit"] = "off"
	maps.Copy(config.RuntimeParams, keepAlive)
	db := stdlib.OpenDB(*config)
	db.SetMaxIdleConns(8)
	db.SetMaxOpenConns(48) // well above the locks that a worker can hold, and below the server's default
	return db, postgres{}, nil
}

func (postgres) rewrite(query string) string         { return query }
func (postgres) argument(value param) (param, error) { return value, nil }

func (postgres) opened() {}

func (postgres) isLost(conn *sql.Conn) bool {
	closed := true
	_ = withPostgres(conn, func(raw *pgx.Conn) error { // not called if the pool has dropped it
		closed = raw.IsClosed()
		return nil
	})
	return closed
}

// beginWriting keys its lock on one of our tables, so that two schemas in one database do not share it.
func (postgres) beginWriting(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, resolutions.LockPostgres)
	return err
}

func withPostgres(conn *sql.Conn, work func(*pgx.Conn) error) error {
	return conn.Raw(func(driverConn param) error { return work(driverConn.(*stdlib.Conn).Conn()) })
}

// analyze does not wait for autovacuum, before whose next round a look-up would scan millions of rows.
func (postgres) analyze(ctx context.Context, tx *Tx) error {
	grown, err := tx.column[string](ctx, `
		SELECT oid::regclass::text FROM pg_class
		WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relkind = 'r'
		  AND (pg_relation_size(oid) / 8192 > 2 * relpages + 200
		       OR relpages > 200 AND NOT EXISTS (SELECT 1 FROM pg_stats WHERE schemaname = current_schema() AND tablename = relname))`)
	if err == nil && len(grown) > 0 {
		_, err = tx.exec(ctx, "ANALYZE (SKIP_LOCKED) "+strings.Join(grown, ", "))
	}
	return err
}

// postgresRelations leaves out what extensions have put in the schema.
const postgresRelations = `FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE n.nspname = current_schema() AND NOT EXISTS (SELECT 1 FROM pg_depend d WHERE d.objid = c.oid AND d.deptype = 'e')`

func (e postgres) tables(ctx context.Context, db *sql.DB) ([]string, error) {
	return Reader{querier: db, engine: e}.column[string](ctx, "SELECT relname::text "+postgresRelations+" AND relkind IN ('r', 'p', 'v', 'm')")
}

func (postgres) setUp(ctx context.Context, db *sql.DB) error {
	const oldestServer = 15
	var server int
	if err := db.QueryRowContext(ctx, "SELECT current_setting('server_version_num')::int / 10000").Scan(&server); err != nil {
		return err
	}
	if server < oldestServer {
		return fmt.Errorf("whodid needs PostgreSQL %d or later, and this server is %d", oldestServer, server)
	}
	return nil
}

func (e postgres) migrate(ctx context.Context, db *sql.DB) error {
	if err := e.setUp(ctx, db); err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	return runMigrations(ctx, db, e.dialect(), goose.WithSessionLocker(locker))
}

func (postgres) dialect() dialect {
	const baseTables = "SELECT relname::text " + postgresRelations + " AND relkind = 'r'"
	const indexes = `SELECT relname::text, pg_get_indexdef(oid) FROM pg_class c
		WHERE relkind = 'i' AND relnamespace = quote_ident(current_schema())::regnamespace
		  AND NOT EXISTS (SELECT 1 FROM pg_depend d WHERE d.objid = c.oid AND d.deptype = 'i')`
	return dialect{goose.DialectPostgres, sql.LevelRepeatableRead, baseTables, indexes, schemaWords{
		Postgres:  true,
		Text:      `TEXT COLLATE "C"`,
		Blob:      "BYTEA",
		Key:       "BIGINT PRIMARY KEY",
		Hashed:    "USING hash",
		timestamp: "to_timestamp(NULLIF(%s, 0))",
	}}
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

func (postgres) openQueue(ctx context.Context, s *Store) (Queue, error) {
	queue := Queue{DB: s.db, Close: func() error { return nil }}
	err := s.one(ctx, []param{&queue.Schema}, "SELECT current_schema()::text")
	return queue, err
}
