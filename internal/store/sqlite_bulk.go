package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/whodid/whodid/internal/store/resolutions"
)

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

func (sqlite) scan(ctx context.Context, conn *sql.Conn, fields []param, visit func(), query string, args []param) error {
	return withSQLite(ctx, conn, func(raw *sqlite3.Conn) error {
		stmt, _, err := raw.Prepare(query)
		if err != nil {
			return err
		}
		defer func() { _ = stmt.Close() }()
		for i, arg := range args {
			switch arg := arg.(type) {
			case int64:
				err = stmt.BindInt64(i+1, arg)
			case string:
				err = stmt.BindText(i+1, arg)
			default:
				err = fmt.Errorf("cannot bind %T", arg)
			}
			if err != nil {
				return err
			}
		}
		for stmt.Step() {
			for i, field := range fields {
				switch field := field.(type) {
				case *int64:
					*field = stmt.ColumnInt64(i)
				case *int32:
					*field = int32(stmt.ColumnInt64(i))
				case *[]byte:
					*field = stmt.ColumnRawBlob(i)
				case *string:
					if text := stmt.ColumnRawText(i); *field != string(text) { // a repeat shares its memory
						*field = string(text)
					}
				default:
					return fmt.Errorf("cannot scan into %T", field)
				}
			}
			visit()
		}
		return stmt.Err()
	})
}
