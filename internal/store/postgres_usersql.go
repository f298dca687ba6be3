package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

func (postgres) readOnly(ctx context.Context, r Reader, query string, out ResultWriter) error {
	err := withPostgres(r.conn, func(raw *pgx.Conn) error {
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
