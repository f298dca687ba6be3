package resolutions

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// postgres passes arrays as literals, which every driver can send.
type postgres struct {
	db   Handle
	conn *sql.Conn // the connection under db, if we began the transaction
}

func (p postgres) where(ctx context.Context, condition string, args ...any) ([]stored, error) {
	rows, err := p.db.QueryContext(ctx, `SELECT email, login, source, resolved_at, ctid FROM email_resolution WHERE `+condition, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var found []stored
	var row stored
	var at time.Time
	for rows.Next() {
		if err := rows.Scan(&row.Email, &row.Login, &row.Source, &at, &row.location); err != nil {
			return nil, err
		}
		row.At = at.UnixMicro()
		found = append(found, row)
	}
	return found, rows.Err()
}

func (p postgres) between(ctx context.Context, first, last string, limit int) ([]stored, error) {
	return p.where(ctx, `email BETWEEN $1 AND $2 ORDER BY email LIMIT $3`, first, last, limit)
}

func (p postgres) find(ctx context.Context, emails []string) ([]stored, error) {
	return p.where(ctx, `email = ANY($1::text[])`,
		array(emails, func(email *string) string { return *email }))
}

func (p postgres) insert(ctx context.Context, rows []stored) error {
	if copied, err := p.copy(ctx, rows); copied || err != nil {
		return err
	}
	_, err := p.db.ExecContext(ctx, `INSERT INTO email_resolution (email, login, source, resolved_at)
		SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::text[]), unnest($4::timestamptz[])`,
		array(rows, emailOf), array(rows, loginOf), array(rows, sourceOf), array(rows, timeOf))
	return err
}

// copy inserts with COPY where the driver is pgx and its connection is at hand.
func (p postgres) copy(ctx context.Context, rows []stored) (copied bool, err error) {
	if p.conn == nil {
		return false, nil
	}
	err = p.conn.Raw(func(driverConn any) error {
		raw, ok := driverConn.(interface{ Conn() *pgx.Conn })
		if copied = ok; !ok {
			return nil
		}
		_, err := raw.Conn().CopyFrom(ctx, pgx.Identifier{"email_resolution"}, []string{"email", "login", "source", "resolved_at"},
			pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) {
				return []any{rows[i].Email, rows[i].Login, rows[i].Source, time.UnixMicro(rows[i].At)}, nil
			}))
		return err
	})
	return copied, err
}

func (p postgres) update(ctx context.Context, rows []stored, _ bool) error {
	_, err := p.db.ExecContext(ctx, `UPDATE email_resolution r SET login = n.login, source = n.source, resolved_at = n.at
		FROM (SELECT unnest($1::tid[]), unnest($2::text[]), unnest($3::text[]), unnest($4::timestamptz[])) n (location, login, source, at)
		WHERE r.ctid = n.location`,
		array(rows, locationOf), array(rows, loginOf), array(rows, sourceOf), array(rows, timeOf))
	return err
}

func emailOf(row *stored) string    { return row.Email }
func loginOf(row *stored) string    { return row.Login }
func sourceOf(row *stored) string   { return row.Source }
func locationOf(row *stored) string { return row.location }
func timeOf(row *stored) string     { return time.UnixMicro(row.At).UTC().Format(time.RFC3339Nano) }

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func array[T any](items []T, value func(*T) string) string {
	var literal strings.Builder
	literal.WriteByte('{')
	for i := range items {
		if i > 0 {
			literal.WriteByte(',')
		}
		literal.WriteByte('"')
		literal.WriteString(arrayEscapes.Replace(value(&items[i])))
		literal.WriteByte('"')
	}
	literal.WriteByte('}')
	return literal.String()
}

func (p postgres) unindexLogins(ctx context.Context) error {
	_, err := p.db.ExecContext(ctx, `LOCK email_resolution NOWAIT; `+dropIndex)
	return err
}

func (p postgres) indexLogins(ctx context.Context) error {
	_, err := p.db.ExecContext(ctx, createIndex)
	return err
}
