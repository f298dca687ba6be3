package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/ncruces/go-sqlite3"
)

// scan is each for whole tables. In a transaction it goes around database/sql, whose conversions would
// cost as much as the reading. Fields are *int64, *int32, *string, or *[]byte that is valid during the visit.
func (r Reader) scan(ctx context.Context, fields []param, visit func(), query string, args ...param) error {
	if r.conn == nil {
		return r.each(ctx, fields, visit, query, args...)
	}
	query, args, err := r.adapt(query, args)
	if err != nil {
		return err
	}
	return r.engine.scan(ctx, r.conn, fields, visit, query, args)
}

func (postgres) scan(ctx context.Context, conn *sql.Conn, fields []param, visit func(), query string, args []param) error {
	return withPostgres(conn, func(raw *pgx.Conn) error {
		rows, _ := raw.Query(ctx, query, args...) // the rows carry the error
		_, err := pgx.ForEachRow(rows, fields, func() error {
			visit()
			return nil
		})
		return err
	})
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
