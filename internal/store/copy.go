package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pressly/goose/v3/database"
)

// ErrNotEmpty refuses the target of a copy.
var ErrNotEmpty = errors.New("the target is not empty, so it was left untouched; name a new file, or an empty database or schema")

// Copy writes one snapshot of a database to an empty one of either engine, and returns the number
// of rows. The source is not migrated, and the copy has its format. Tables and rows arrive in one
// transaction, so after any failure the target is still empty.
func Copy(ctx context.Context, from, to string) (rows int64, err error) {
	source, err := connect(from, false)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if _, _, err := source.format(ctx, false); err != nil {
		return 0, naming(from, err)
	}
	_, absence := os.Stat(to)
	target, err := connect(to, true)
	if err != nil {
		return 0, err
	}
	rows, err = target.fill(ctx, source)
	// An empty file could pass for a backup.
	discard := err != nil && !IsPostgres(to) && absence != nil && !errors.Is(target.requireEmpty(context.WithoutCancel(ctx)), ErrNotEmpty)
	if err = errors.Join(err, target.Close()); discard {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			_ = os.Remove(to + suffix)
		}
	}
	return rows, naming(to, err)
}

func (s *Store) fill(ctx context.Context, source *Store) (rows int64, err error) {
	if err := s.requireEmpty(ctx); err != nil {
		return 0, err
	}
	if err := s.engine.setUp(ctx, s.db); err != nil {
		return 0, err
	}
	// There is no table to lock yet. Of two programs that get here at once, one fails to create them.
	err = source.View(ctx, func(snapshot Reader) error {
		return s.transact(ctx, func(tx *Tx) error {
			rows, err = tx.copyFrom(ctx, snapshot)
			return err
		})
	})
	return rows, err
}

func (s *Store) requireEmpty(ctx context.Context) error {
	tables, err := s.engine.tables(ctx, s.db)
	if len(tables) > 0 || errors.Is(err, errNotOurs) {
		return ErrNotEmpty
	}
	return err
}

// copyFrom copies the tables that the migrations make, which leaves out the queue's.
func (tx *Tx) copyFrom(ctx context.Context, snapshot Reader) (rows int64, err error) {
	version, err := snapshot.version(ctx)
	if err == nil {
		err = tx.createSchema(ctx, version)
	}
	if err != nil {
		return 0, err
	}
	// Building an index at the end is far quicker than keeping it up.
	indexes, err := tx.dropIndexes(ctx)
	if err != nil {
		return 0, err
	}
	tables, err := tx.column[string](ctx, tx.engine.dialect().baseTables)
	for _, table := range slices.DeleteFunc(tables, func(name string) bool { return name == versionTable }) {
		count, err := tx.copyTable(ctx, snapshot, table)
		if rows += count; err != nil {
			return 0, fmt.Errorf("copying the table %s: %w", table, err)
		}
	}
	if err == nil {
		err = tx.execAll(ctx, indexes)
	}
	if err == nil && version > 0 {
		err = errors.Join(tx.indexForSize(ctx), tx.engine.defineAutomation(ctx, tx))
	}
	if err != nil {
		return 0, err
	}
	return rows, tx.engine.analyze(ctx, tx)
}

// createSchema does what goose would up to a version, but within this one transaction.
func (tx *Tx) createSchema(ctx context.Context, version int64) error {
	names, err := migrationNames()
	if err != nil {
		return err
	}
	dialect := tx.engine.dialect()
	versions, err := database.NewStore(dialect.goose, versionTable)
	if err != nil {
		return err
	}
	if err := versions.CreateVersionTable(ctx, tx.SQL()); err != nil {
		return err
	}
	err = versions.Insert(ctx, tx.SQL(), database.InsertRequest{Version: 0})
	for _, next := range sortedKeys(names) {
		if err != nil || next > version {
			break
		}
		if err = applyMigration(ctx, tx.SQL(), names[next], dialect.words); err == nil {
			err = versions.Insert(ctx, tx.SQL(), database.InsertRequest{Version: next})
		}
	}
	return err
}

// dropIndexes returns the statements that make the indexes again.
func (tx *Tx) dropIndexes(ctx context.Context) (definitions []string, err error) {
	indexes, err := tx.indexes(ctx)
	if err != nil {
		return nil, err
	}
	var drops []string
	for _, name := range sortedKeys(indexes) {
		drops, definitions = append(drops, "DROP INDEX "+name), append(definitions, indexes[name])
	}
	return definitions, tx.execAll(ctx, drops)
}

// copyTable replaces the rows that a migration put in a table with the snapshot's.
func (tx *Tx) copyTable(ctx context.Context, snapshot Reader, table string) (count int64, err error) {
	if _, err := tx.exec(ctx, "DELETE FROM "+table); err != nil {
		return 0, err
	}
	names, cells, err := tx.columnsOf(ctx, table)
	if err != nil {
		return 0, err
	}
	fields := make([]param, len(cells))
	for i := range cells {
		fields[i] = &cells[i]
	}
	var readErr error
	err = tx.engine.insert(ctx, tx.conn, table, names, func(yield func(*row) bool) {
		var r row
		query := "SELECT " + strings.Join(names, ", ") + " FROM " + table
		for _, readErr = range snapshot.stream(ctx, func(*struct{}) []param { return fields }, query) {
			r.values = r.values[:0]
			for _, c := range cells {
				r.add(c.value)
			}
			if readErr != nil || !yield(&r) {
				return
			}
			count++
		}
	})
	return count, errors.Join(readErr, err)
}

func (r Reader) columnsOf(ctx context.Context, table string) (names []string, cells []copiedCell, err error) {
	rows, err := r.querier.QueryContext(ctx, "SELECT * FROM "+table+" LIMIT 0")
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	for _, c := range columns {
		names, cells = append(names, c.Name()), append(cells, copiedCell{target: c})
	}
	return names, cells, err
}

// copiedCell scans a value of either engine for a column of either.
type copiedCell struct {
	target *sql.ColumnType
	value  value
}

func (c *copiedCell) Scan(scanned param) error {
	switch v := scanned.(type) {
	case nil:
		c.value = value{}
	case int64:
		c.value = value{typ: intValue, number: v}
	case []byte:
		c.value = value{typ: blobValue, text: string(v)}
	case time.Time:
		c.value = value{typ: timeValue, number: v.UnixMicro()}
	case string:
		if c.target.DatabaseTypeName() == "TIMESTAMPTZ" {
			at, err := time.Parse(time.RFC3339, v)
			c.value = value{typ: timeValue, number: at.UnixMicro()}
			return err
		}
		c.value = value{typ: textValue, text: v}
	default:
		return fmt.Errorf("a %T cannot be copied", v)
	}
	return nil
}
