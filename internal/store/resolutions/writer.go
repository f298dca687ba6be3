package resolutions

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/store/erased"
)

// pageRows is how many rows go into one look-up and one write.
const pageRows = 10_000

// LockPostgres makes a transaction the only writer of a whodid database until it ends.
const LockPostgres = `SELECT pg_advisory_xact_lock('state'::regclass::oid::bigint)`

const (
	dropIndex   = `DROP INDEX email_resolution_by_login`
	createIndex = `CREATE INDEX email_resolution_by_login ON email_resolution (login)`
)

// Handle is a *sql.DB, *sql.Conn or *sql.Tx.
type Handle interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// stored is a row of the table.
type stored struct {
	Row
	location string // PostgreSQL's ctid, which cannot move while we hold the lock
}

// engine is what differs between the databases. Rows are written in address order.
type engine interface {
	between(ctx context.Context, first, last string, limit int) ([]stored, error)
	find(ctx context.Context, emails []string) ([]stored, error)
	insert(ctx context.Context, rows []stored) error
	// update writes the login too if asked. Leaving it out spares its index.
	update(ctx context.Context, rows []stored, login bool) error
	// unindexLogins drops the index on login, and indexLogins builds it again.
	unindexLogins(ctx context.Context) error
	indexLogins(ctx context.Context) error
}

// writer is one batch. It begins its transaction with the first write, so that it holds the lock
// for no longer than it must.
type writer struct {
	db       Handle
	borrowed *sql.Conn
	own      *sql.Tx // nil inside the caller's transaction, where a savepoint does its job
	open     bool
	engine   engine
	sparse   bool // the chunk's addresses lie far apart in the table
	changed  bool
	dropped  bool // the index on login, until the end of the batch
	counts   Counts
	erased   *erasure.List // nil if nobody was
}

func (w *writer) begin(ctx context.Context) (err error) {
	if pool, ok := w.db.(*sql.DB); ok {
		if w.borrowed, err = pool.Conn(ctx); err != nil {
			return err
		}
		w.db = w.borrowed
	}
	// A transaction does not tell its driver, but PostgreSQL rounds where SQLite truncates.
	var rounded int
	if err := w.db.QueryRowContext(ctx, `SELECT CAST(0.6 AS INTEGER)`).Scan(&rounded); err != nil {
		return err
	}
	isPostgres := rounded == 1
	conn, _ := w.db.(*sql.Conn)
	if conn == nil {
		_, err = w.db.ExecContext(ctx, `SAVEPOINT whodid_ingest`)
	} else {
		var options sql.TxOptions
		if isPostgres {
			options.Isolation = sql.LevelReadCommitted
		}
		w.own, err = conn.BeginTx(context.WithoutCancel(ctx), &options) // COPY must not outlive it
		w.db = w.own
	}
	if err != nil {
		return err
	}
	w.open, w.engine = true, sqlite{w.db}
	// Writing the row takes SQLite's lock, and fails a PostgreSQL snapshot that misses another batch.
	lock := `UPDATE state SET changes = changes`
	if isPostgres {
		w.engine, lock = postgres{w.db, conn}, LockPostgres+`; `+lock
	}
	if _, err := w.db.ExecContext(ctx, lock); err != nil {
		return fmt.Errorf("lock the database, which must be one that whodid has set up: %w", err)
	}
	w.erased, err = erased.Load(ctx, w.db)
	return err
}

func (w *writer) commit(ctx context.Context) (err error) {
	if w.dropped {
		if err := w.engine.indexLogins(ctx); err != nil {
			return err
		}
	}
	if w.changed {
		if _, err := w.db.ExecContext(ctx, `UPDATE state SET changes = changes + 1`); err != nil {
			return err
		}
	}
	if w.own != nil {
		err = w.own.Commit()
	} else if w.open {
		_, err = w.db.ExecContext(ctx, `RELEASE SAVEPOINT whodid_ingest`)
	}
	w.open = w.open && err != nil
	return err
}

// close takes back an unfinished batch. That can only fail if the transaction is already lost.
func (w *writer) close(ctx context.Context) {
	if w.own != nil {
		_ = w.own.Rollback()
	} else if w.open {
		ctx = context.WithoutCancel(ctx)
		_, _ = w.db.ExecContext(ctx, `ROLLBACK TO SAVEPOINT whodid_ingest`)
		_, _ = w.db.ExecContext(ctx, `RELEASE SAVEPOINT whodid_ingest`)
	}
	if w.borrowed != nil {
		_ = w.borrowed.Close()
	}
}

func (w *writer) write(ctx context.Context, chunk []Row) error {
	if len(chunk) == 0 {
		return nil
	}
	order := byAddress(chunk)
	if !w.open {
		if err := w.begin(ctx); err != nil {
			return err
		}
	}
	if w.erased != nil {
		order = slices.DeleteFunc(order, func(p place) bool { return w.erased.Resolution(chunk[p.index].Email, chunk[p.index].Login) })
		w.counts.Erased += int64(len(chunk) - len(order))
	}
	if err := w.dropLoginIndex(ctx, len(chunk)); err != nil {
		return err
	}
	w.sparse = false
	var page []Row
	for places := range slices.Chunk(order, pageRows) {
		page = page[:0]
		for _, place := range places {
			page = append(page, chunk[place.index])
		}
		if err := w.writePage(ctx, page); err != nil {
			return fmt.Errorf("write email_resolution: %w", err)
		}
	}
	return nil
}

// dropLoginIndex prepares a large first load, for which building the index afterwards takes half
// the time. It does without if it would have to wait for a reader, or may not alter the table.
func (w *writer) dropLoginIndex(ctx context.Context, rows int) error {
	if w.dropped || w.own == nil || rows <= pageRows {
		return nil
	}
	var filled bool
	if err := w.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM email_resolution)`).Scan(&filled); filled || err != nil {
		return err
	}
	if _, err := w.db.ExecContext(ctx, `SAVEPOINT login_index`); err != nil {
		return err
	}
	end := `RELEASE login_index`
	if refused := w.engine.unindexLogins(ctx); refused != nil {
		end = `ROLLBACK TO login_index; ` + end
	} else {
		w.dropped = true
	}
	_, err := w.db.ExecContext(ctx, end)
	return err
}

func (w *writer) writePage(ctx context.Context, page []Row) error {
	held, err := w.lookUp(ctx, page)
	if err != nil {
		return err
	}
	slices.SortFunc(held, func(a, b stored) int { return strings.Compare(a.Email, b.Email) })
	var added, moved, renewed []stored
	for len(page) > 0 {
		email := page[0].Email
		for len(held) > 0 && held[0].Email < email {
			held = held[1:]
		}
		var before stored
		if len(held) > 0 && held[0].Email == email {
			before = held[0]
		}
		after := before
		for ; len(page) > 0 && page[0].Email == email; page = page[1:] {
			after.Row = w.counts.apply(after.Row, page[0])
		}
		switch {
		case before.Email == "":
			added = append(added, after)
		case after.Login != before.Login:
			moved = append(moved, after)
		case after != before:
			renewed = append(renewed, after)
		}
	}
	return w.save(ctx, added, moved, renewed)
}

func (w *writer) save(ctx context.Context, added, moved, renewed []stored) (err error) {
	w.changed = w.changed || len(added)+len(moved)+len(renewed) > 0
	if len(moved) > 0 {
		err = w.engine.update(ctx, moved, true)
	}
	if len(renewed) > 0 && err == nil {
		err = w.engine.update(ctx, renewed, false)
	}
	if len(added) > 0 && err == nil {
		err = w.engine.insert(ctx, added)
	}
	return err
}

// lookUp returns at least the stored rows of the page's addresses. Reading their whole
// range is cheapest, until the table proves to hold far more than the page.
func (w *writer) lookUp(ctx context.Context, page []Row) ([]stored, error) {
	if !w.sparse {
		limit := 2 * len(page)
		held, err := w.engine.between(ctx, page[0].Email, page[len(page)-1].Email, limit)
		if err != nil || len(held) < limit {
			return held, err
		}
		w.sparse = true
	}
	emails := make([]string, len(page))
	for i, row := range page {
		emails[i] = row.Email
	}
	return w.engine.find(ctx, slices.Compact(emails))
}
