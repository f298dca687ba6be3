package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/pressly/goose/v3"

	"github.com/whodid/whodid/internal/store/resolutions"
)

type sqlite struct{ path string }

// None of these settings writes to the file. The page size takes effect in a new one only.
const sqliteSettings = `
	PRAGMA busy_timeout = 600000;
	PRAGMA page_size = 16384;
	PRAGMA synchronous = FULL;
	PRAGMA cache_size = -49152;
	PRAGMA wal_autocheckpoint = 4096;
	PRAGMA journal_size_limit = 134217728`

func openSQLite(path string, create bool) (*sql.DB, engine, error) {
	if scheme, _, ok := strings.Cut(path, "://"); ok {
		return nil, nil, fmt.Errorf("a database is a file or a postgres:// URL, not a %s:// URL", scheme)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if !create {
			return nil, nil, fmt.Errorf("%s: %w", path, errNoDatabase{})
		}
		// The file is full of people's addresses. Its journals take the same mode through "modeof".
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return nil, nil, err
		}
		if err := file.Close(); err != nil {
			return nil, nil, err
		}
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	uri := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() +
		"?modeof=" + strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	db, err := driver.Open(uri, func(conn *sqlite3.Conn) error { return conn.Exec(sqliteSettings) })
	if err == nil {
		db.SetMaxIdleConns(4) // a new connection parses the schema and starts with a cold cache
	}
	return db, sqlite{path}, err
}

// matchIndexMode gives the log's index the database's mode, which "modeof" does not. That fails
// harmlessly if another user made the index.
func (e sqlite) matchIndexMode() {
	if info, err := os.Stat(e.path); err == nil {
		_ = os.Chmod(e.path+"-shm", info.Mode().Perm())
	}
}

var anyOf = regexp.MustCompile(`= ANY\((\$\d+)\)`)

func (sqlite) rewrite(query string) string {
	if strings.Contains(query, "= ANY(") {
		query = anyOf.ReplaceAllString(query, "IN (SELECT value FROM json_each($1))")
	}
	return strings.ReplaceAll(query, "$", "?")
}

func (sqlite) argument(value param) (param, error) {
	switch value.(type) {
	case []string, []int64:
		list, err := json.Marshal(value)
		return string(list), err
	}
	return value, nil
}

// analyze has nothing to do: our statements are written for the plans that SQLite makes without statistics.
func (sqlite) analyze(context.Context, *Tx) error { return nil }

// lock has nothing to do: the driver begins write transactions with BEGIN IMMEDIATE.
func (sqlite) lock(context.Context, *sql.Tx) error { return nil }

// insert puts many rows in each statement, which then opens its table and indexes once for all.
// OR FAIL spares it a statement journal; the caller rolls the whole transaction back. Giving a
// rowid brings the journal back, which costs more than it saves, so such rows go one by one.
func (e sqlite) insert(ctx context.Context, conn *sql.Conn, table string, columns []string, rows rowSource) error {
	rowsPerStatement := 64
	if columns[0] == "id" {
		rowsPerStatement = 1
	}
	statement := func(rows int) string {
		tuple := "(?" + strings.Repeat(", ?", len(columns)-1) + ")"
		return fmt.Sprintf("INSERT OR FAIL INTO %s (%s) VALUES %s%s", table, strings.Join(columns, ", "), tuple, strings.Repeat(", "+tuple, rows-1))
	}
	var pending row
	err := e.repeat(ctx, conn, statement(rowsPerStatement), func(yield func(*row) bool) {
		for r := range rows {
			if pending.values = append(pending.values, r.values...); len(pending.values) == rowsPerStatement*len(columns) {
				if !yield(&pending) {
					return
				}
				pending.values = pending.values[:0]
			}
		}
	})
	if err != nil || len(pending.values) == 0 {
		return err
	}
	return e.repeat(ctx, conn, statement(len(pending.values)/len(columns)), slices.Values([]*row{&pending}))
}

// withSQLite runs work on the driver's own connection, which ctx interrupts.
func withSQLite(ctx context.Context, conn *sql.Conn, work func(*sqlite3.Conn) error) error {
	return conn.Raw(func(driverConn param) error {
		raw := driverConn.(driver.Conn).Raw()
		defer raw.SetInterrupt(raw.SetInterrupt(ctx))
		return work(raw)
	})
}

func (sqlite) repeat(ctx context.Context, conn *sql.Conn, statement string, rows rowSource) error {
	return withSQLite(ctx, conn, func(raw *sqlite3.Conn) (err error) {
		var stmt *sqlite3.Stmt
		defer func() { _ = stmt.Close() }()
		var bound []value
		for r := range rows {
			if stmt == nil {
				if stmt, _, err = raw.Prepare(statement); err != nil {
					return err
				}
			}
			for i, v := range r.values {
				if i < len(bound) && bound[i] == v {
					continue
				}
				if err := bindSQLite(stmt, i+1, v); err != nil {
					return err
				}
			}
			bound = append(bound[:0], r.values...)
			if err := stmt.Exec(); err != nil {
				return err
			}
		}
		return nil
	})
}

func bindSQLite(stmt *sqlite3.Stmt, position int, v value) error {
	switch v.typ {
	case intValue:
		return stmt.BindInt64(position, v.number)
	case textValue:
		return stmt.BindText(position, v.text)
	case timeValue:
		return stmt.BindText(position, time.UnixMicro(v.number).UTC().Format(resolutions.SQLiteTime))
	case blobValue:
		return stmt.BindBlob(position, []byte(v.text))
	}
	return stmt.BindNull(position)
}

func (e sqlite) tables(ctx context.Context, db *sql.DB) ([]string, error) {
	names, err := column[string](ctx, Reader{querier: db, engine: e}, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
	if errors.Is(err, sqlite3.NOTADB) {
		return nil, errNotOurs
	}
	return names, err
}

func (e sqlite) migrate(ctx context.Context, db *sql.DB) (err error) {
	// goose has no lock for SQLite. Removing ours is safe, since whoever comes later has nothing to do.
	lock := flock.New(e.path + "-lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, lock.Unlock())
		_ = os.Remove(lock.Path())
	}()
	if err := e.setUp(ctx, db); err != nil {
		return err
	}
	return runMigrations(ctx, db, e.dialect())
}

func (sqlite) setUp(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

func (sqlite) dialect() dialect {
	const baseTables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
	return dialect{goose.DialectSQLite3, baseTables, schemaWords{
		Text:      "TEXT",
		Blob:      "BLOB",
		Clustered: "WITHOUT ROWID",
		Key:       "INTEGER PRIMARY KEY",
		timestamp: "strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ', NULLIF(%s, 0), 'unixepoch')",
	}}
}

func (sqlite) readOnly(ctx context.Context, conn *sql.Conn, query string, out ResultWriter) error {
	return withSQLite(ctx, conn, func(raw *sqlite3.Conn) (err error) {
		if err := raw.SetAuthorizer(authorizeReads); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, raw.SetAuthorizer(nil)) }()
		stmt, err := prepareOne(raw, query)
		if err != nil {
			return err
		}
		defer func() { _ = stmt.Close() }()
		names := make([]string, stmt.ColumnCount())
		for i := range names {
			names[i] = stmt.ColumnName(i)
		}
		if err := out.Header(names); err != nil {
			return err
		}
		for stmt.Step() {
			cells := make([]Cell, len(names))
			for i := range cells {
				cells[i] = sqliteCell(stmt, i)
			}
			if err := out.Row(cells); err != nil {
				return err
			}
		}
		return stmt.Err()
	})
}

func prepareOne(raw *sqlite3.Conn, query string) (*sqlite3.Stmt, error) {
	stmt, rest, err := raw.Prepare(query)
	switch {
	case errors.Is(err, sqlite3.AUTH):
		return nil, errReadOnly
	case err != nil:
		return nil, err
	case stmt == nil:
		return nil, errors.New("the query is empty")
	case !stmt.ReadOnly():
		return nil, errors.Join(errReadOnly, stmt.Close())
	}
	if next, _, err := raw.Prepare(rest); next != nil || err != nil {
		return nil, errors.Join(errors.New("give one statement at a time"), next.Close(), stmt.Close())
	}
	return stmt, nil
}

// authorizeReads refuses what SQLite calls read-only although it changes the connection or opens
// another file.
func authorizeReads(action sqlite3.AuthorizerActionCode, name, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH, sqlite3.AUTH_TRANSACTION, sqlite3.AUTH_SAVEPOINT:
		return sqlite3.AUTH_DENY
	case sqlite3.AUTH_PRAGMA:
		if !strings.HasPrefix(strings.ToLower(name), "table_") {
			return sqlite3.AUTH_DENY
		}
	}
	return sqlite3.AUTH_OK
}

func sqliteCell(stmt *sqlite3.Stmt, i int) Cell {
	switch stmt.ColumnType(i) {
	case sqlite3.NULL:
		return Cell{}
	case sqlite3.INTEGER:
		return NumberCell(stmt.ColumnInt64(i))
	case sqlite3.FLOAT:
		return FloatCell(stmt.ColumnFloat(i))
	}
	return TextCell(stmt.ColumnText(i))
}
