// Package erased reads the list of what has been erased. It stands apart from the store so that
// package identity can honor the list without linking our drivers.
package erased

import (
	"context"
	"database/sql"

	"github.com/whodid/whodid/internal/erasure"
)

// Querier is a *sql.DB, *sql.Conn or *sql.Tx.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Load returns the list, or nil if nobody has been erased.
func Load(ctx context.Context, db Querier) (*erasure.List, error) {
	rows, err := db.QueryContext(ctx, `
		SELECT s.secret, e.digest, e.alias, e.reach, e.hint, e.words, e.replacement, e.learned
		FROM erasure_secret s CROSS JOIN erased e ORDER BY e.learned, e.alias`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var secret string
	var marks []erasure.Mark
	for rows.Next() {
		var m erasure.Mark
		if err := rows.Scan(&secret, &m.Digest, &m.Alias, &m.Reach, &m.Hint, &m.Words, &m.Replacement, &m.Learned); err != nil {
			return nil, err
		}
		marks = append(marks, m)
	}
	if len(marks) == 0 || rows.Err() != nil {
		return nil, rows.Err()
	}
	return erasure.NewList(secret, marks), nil
}
