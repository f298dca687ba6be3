package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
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

// lock keys the lock on one of our tables, so that two schemas in one database do not share it.
func (postgres) lock(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, resolutions.LockPostgres)
	return err
}

func withPostgres(conn *sql.Conn, work func(*pgx.Conn) error) error {
	return conn.Raw(func(driverConn param) error { return work(driverConn.(*stdlib.Conn).Conn()) })
}

func postgresValues(r *row) []param {
	values := make([]param, len(r.values))
	for i, v := range r.values {
		switch v.typ {
		case intValue:
			values[i] = v.number
		case textValue:
			values[i] = v.text
		case timeValue:
			values[i] = time.UnixMicro(v.number)
		case blobValue:
			values[i] = []byte(v.text)
		}
	}
	return values
}

func (postgres) insert(ctx context.Context, conn *sql.Conn, table string, columns []string, rows rowSource) error {
	next, stop := iter.Pull(rows)
	defer stop()
	r, more := next()
	if !more {
		return nil
	}
	return withPostgres(conn, func(raw *pgx.Conn) error {
		_, err := raw.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]param, error) {
			if !more {
				return nil, nil
			}
			values := postgresValues(r)
			r, more = next()
			return values, nil
		}))
		return err
	})
}

func (postgres) repeat(ctx context.Context, conn *sql.Conn, statement string, rows rowSource) error {
	var batch pgx.Batch
	for r := range rows {
		batch.Queue(statement, postgresValues(r)...)
	}
	if batch.Len() == 0 {
		return nil
	}
	return withPostgres(conn, func(raw *pgx.Conn) error { return raw.SendBatch(ctx, &batch).Close() })
}

// analyze does not wait for autovacuum, before whose next round a look-up would scan millions of rows.
func (postgres) analyze(ctx context.Context, tx *Tx) error {
	grown, err := column[string](ctx, tx.Reader, `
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
	return column[string](ctx, Reader{querier: db, engine: e}, "SELECT relname::text "+postgresRelations+" AND relkind IN ('r', 'p', 'v', 'm')")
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
	return dialect{goose.DialectPostgres, baseTables, schemaWords{
		Postgres:  true,
		Text:      `TEXT COLLATE "C"`,
		Blob:      "BYTEA",
		Key:       "BIGINT PRIMARY KEY",
		Hashed:    "USING hash",
		timestamp: "to_timestamp(NULLIF(%s, 0))",
	}}
}

func (postgres) readOnly(ctx context.Context, conn *sql.Conn, query string, out ResultWriter) error {
	err := withPostgres(conn, func(raw *pgx.Conn) error {
		tx, err := raw.BeginTx(ctx, pgx.TxOptions{AccessMode: pgx.ReadOnly})
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback(ctx) }()
		// This mode takes a single statement and gives every value as text.
		rows, err := tx.Query(ctx, query, pgx.QueryExecModeExec)
		if err != nil {
			return err
		}
		defer rows.Close()
		return writePostgresRows(rows, out)
	})
	const readOnlyTransaction = "25006"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == readOnlyTransaction {
		return errReadOnly
	}
	return err
}

func writePostgresRows(rows pgx.Rows, out ResultWriter) error {
	more := rows.Next()
	if err := rows.Err(); err != nil {
		return err
	}
	fields := rows.FieldDescriptions()
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	if err := out.Header(names); err != nil {
		return err
	}
	for ; more; more = rows.Next() {
		cells := make([]Cell, len(fields))
		for i, text := range rows.RawValues() {
			if text != nil {
				cells[i] = postgresCell(fields[i].DataTypeOID, string(text))
			}
		}
		if err := out.Row(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

// postgresCell shows a value as SQLite would.
func postgresCell(oid uint32, text string) Cell {
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return NumberCell(number)
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return FloatCell(number)
		}
	case pgtype.BoolOID:
		if text == "t" {
			return NumberCell(1)
		}
		return NumberCell(0)
	case pgtype.TimestamptzOID:
		if at, err := time.Parse("2006-01-02 15:04:05Z07", text); err == nil {
			return TimeCell(at)
		}
	}
	return TextCell(text)
}
