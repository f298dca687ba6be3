package store

import (
	"context"
	"database/sql"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
)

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
