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
	"strings"
	"time"
	"uuid"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/vfs/memdb"
	"github.com/pressly/goose/v3"
)

type sqlite struct{ path string }

// None of these settings writes to the file. The page size takes effect in a new one only.
const sqliteSettings = `
	PRAGMA busy_timeout = 600000;
	PRAGMA page_size = 16384;
	PRAGMA synchronous = FULL;
	PRAGMA wal_autocheckpoint = 4096;
	PRAGMA journal_size_limit = 134217728;
	` + readingCache

// The size of the page cache, in KiB, also bounds a sort. VACUUM fills it several times over.
const (
	readingCache = "PRAGMA cache_size = -16384"
	writingCache = "PRAGMA cache_size = -49152"
)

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

// opened gives the log's index the database's mode, which "modeof" does not. That fails
// harmlessly if another user made the index.
func (e sqlite) opened() {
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

func (sqlite) isLost(*sql.Conn) bool { return false }

// beginWriting needs no lock, since the driver begins with BEGIN IMMEDIATE. It enlarges the cache,
// which must hold the pages of the indexes that a batch changes.
func (sqlite) beginWriting(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, writingCache)
	return err
}

// withSQLite runs work on the driver's own connection, which ctx interrupts.
func withSQLite(ctx context.Context, conn *sql.Conn, work func(*sqlite3.Conn) error) error {
	return conn.Raw(func(driverConn param) error {
		raw := driverConn.(driver.Conn).Raw()
		defer raw.SetInterrupt(raw.SetInterrupt(ctx))
		return work(raw)
	})
}

func (e sqlite) tables(ctx context.Context, db *sql.DB) ([]string, error) {
	names, err := Reader{querier: db, engine: e}.column[string](ctx, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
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
	const indexes = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
	return dialect{goose.DialectSQLite3, sql.LevelDefault, baseTables, indexes, schemaWords{
		Text:      "TEXT",
		Blob:      "BLOB",
		Clustered: "WITHOUT ROWID",
		Key:       "INTEGER PRIMARY KEY",
		timestamp: "strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ', NULLIF(%s, 0), 'unixepoch')",
	}}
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
	if _, err := s.db.ExecContext(ctx, readingCache+"; VACUUM"); err != nil {
		return err
	}
	return awaitReaders(ctx, patience, func() (bool, error) { return checkpoint("TRUNCATE") })
}

// openQueue returns a database in memory. In the file, River would wait behind each of our writes,
// and older sqlite3 programs could not check its tables.
func (sqlite) openQueue(context.Context, *Store) (Queue, error) {
	name := uuid.New().String()
	db, err := driver.Open("file:/" + name + "?vfs=memdb")
	if err != nil {
		return Queue{}, err
	}
	memdb.Create(name, nil) // so that it outlives any one connection
	db.SetMaxOpenConns(1)
	return Queue{DB: db, Close: func() error {
		defer memdb.Delete(name)
		return db.Close()
	}}, nil
}
