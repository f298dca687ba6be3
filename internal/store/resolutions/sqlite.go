package resolutions

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// SQLiteTime has a fixed width, so that users' queries can compare times as text.
const SQLiteTime = "2006-01-02T15:04:05.000000Z"

// statementRows keeps a statement within the 999 parameters that any SQLite takes.
const statementRows = 200

type sqlite struct{ db Handle }

// selectSQLite joins the columns, since fetching one costs more than the rest of reading a row.
const selectSQLite = `SELECT CAST(email || x'00' || login || x'00' || source || x'00' || resolved_at AS BLOB) FROM email_resolution `

func scanSQLite(rows *sql.Rows, row *stored) error {
	var text string
	if err := rows.Scan(&text); err != nil {
		return err
	}
	row.Email, text, _ = strings.Cut(text, "\x00")
	row.Login, text, _ = strings.Cut(text, "\x00")
	row.Source, text, _ = strings.Cut(text, "\x00")
	at, err := time.Parse(time.RFC3339, text)
	row.At = at.UnixMicro()
	return err
}

func (s sqlite) between(ctx context.Context, first, last string, limit int) ([]stored, error) {
	return query(ctx, s.db, scanSQLite, selectSQLite+`WHERE email BETWEEN ? AND ? ORDER BY email LIMIT ?`, first, last, limit)
}

func (s sqlite) find(ctx context.Context, emails []string) ([]stored, error) {
	list, err := json.Marshal(emails)
	if err != nil {
		return nil, err
	}
	return query(ctx, s.db, scanSQLite, selectSQLite+`WHERE email IN (SELECT value FROM json_each(?))`, string(list))
}

func (s sqlite) insert(ctx context.Context, rows []stored) error {
	return s.put(ctx, rows, `INSERT OR FAIL INTO email_resolution (email, login, source, resolved_at) VALUES %s`)
}

func (s sqlite) update(ctx context.Context, rows []stored, login bool) error {
	set := `source = column3, resolved_at = column4`
	if login {
		set += `, login = column2`
	}
	return s.put(ctx, rows, `UPDATE OR FAIL email_resolution SET `+set+` FROM (VALUES %s) WHERE email = column1`)
}

// put runs a statement that takes a list of rows. OR FAIL spares it a journal of its own.
func (s sqlite) put(ctx context.Context, rows []stored, statement string) error {
	whole := len(rows) - len(rows)%statementRows
	for _, part := range [][]stored{rows[:whole], rows[whole:]} {
		if len(part) == 0 {
			continue
		}
		values := strings.Repeat(`,(?,?,?,?)`, min(len(part), statementRows))[1:]
		if err := s.repeat(ctx, fmt.Sprintf(statement, values), part); err != nil {
			return err
		}
	}
	return nil
}

func (s sqlite) repeat(ctx context.Context, text string, rows []stored) error {
	statement, err := s.db.PrepareContext(ctx, text)
	if err != nil {
		return err
	}
	defer func() { _ = statement.Close() }()
	var args []any
	for group := range slices.Chunk(rows, statementRows) {
		args = args[:0]
		for _, row := range group {
			args = append(args, row.Email, row.Login, row.Source, time.UnixMicro(row.At).UTC().Format(SQLiteTime))
		}
		if _, err := statement.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
