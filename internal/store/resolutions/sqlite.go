package resolutions

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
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

// where fetches rows as one value, since fetching a row costs more than finding it.
func (s sqlite) where(ctx context.Context, condition string, args ...any) ([]stored, error) {
	var count int
	var text sql.NullString
	err := s.db.QueryRowContext(ctx, `
		SELECT count(*), CAST(group_concat(email || x'00' || login || x'00' || source || x'00' || resolved_at, x'00') AS BLOB)
		FROM (SELECT * FROM email_resolution WHERE `+condition+`)`, args...).Scan(&count, &text)
	if err != nil {
		return nil, err
	}
	next := func() (field string) {
		field, text.String, _ = strings.Cut(text.String, "\x00")
		return field
	}
	rows := make([]stored, count)
	for i := range rows {
		rows[i].Email, rows[i].Login, rows[i].Source = next(), next(), next()
		at, err := time.Parse(time.RFC3339, next())
		if err != nil {
			return nil, err
		}
		rows[i].At = at.UnixMicro()
	}
	return rows, nil
}

func (s sqlite) between(ctx context.Context, first, last string, limit int) ([]stored, error) {
	return s.where(ctx, `email BETWEEN ? AND ? ORDER BY email LIMIT ?`, first, last, limit)
}

func (s sqlite) find(ctx context.Context, emails []string) ([]stored, error) {
	list, err := json.Marshal(emails)
	if err != nil {
		return nil, err
	}
	return s.where(ctx, `email IN (SELECT value FROM json_each(?))`, string(list))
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
	// The next rows are converted on another processor meanwhile. Sorted rows lie scattered in
	// memory, so it also copies their text, and the waiting for memory falls to it.
	groups := make(chan []any, len(rows)/statementRows+1)
	go func() {
		defer close(groups)
		for group := range slices.Chunk(rows, statementRows) {
			args := make([]any, 0, 4*len(group))
			for _, row := range group {
				args = append(args, strings.Clone(row.Email), strings.Clone(row.Login), row.Source, time.UnixMicro(row.At).UTC().Format(SQLiteTime))
			}
			groups <- args
		}
	}()
	for args := range groups {
		if _, err := statement.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (s sqlite) unindexLogins(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, dropIndex)
	return err
}

// indexLogins shrinks the page cache meanwhile. SQLite sorts in runs of that size, and small ones
// stay in the processor's cache.
func (s sqlite) indexLogins(ctx context.Context) error {
	var size int
	if err := s.db.QueryRowContext(ctx, `PRAGMA cache_size`).Scan(&size); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, `PRAGMA cache_size = -1024; `+createIndex)
	_, restoring := s.db.ExecContext(context.WithoutCancel(ctx), fmt.Sprint(`PRAGMA cache_size = `, size))
	return errors.Join(err, restoring)
}
