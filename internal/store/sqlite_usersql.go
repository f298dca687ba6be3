package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/whodid/whodid/internal/record"
)

func (sqlite) readOnly(ctx context.Context, r Reader, query string, out ResultWriter) error {
	if err := lendAutomationFunction(ctx, r, query); err != nil {
		return err
	}
	return withSQLite(ctx, r.conn, func(raw *sqlite3.Conn) (err error) {
		if err := raw.SetAuthorizer(authorizeReads); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, raw.SetAuthorizer(nil)) }()
		stmt, err := prepareOne(raw, query)
		if err != nil {
			return err
		}
		defer func() { _ = stmt.Close() }()
		names := make([]string, stmt.ColumnCount())
		for i := range names {
			names[i] = stmt.ColumnName(i)
		}
		if err := out.Header(names); err != nil {
			return err
		}
		for stmt.Step() {
			cells := make([]Cell, len(names))
			for i := range cells {
				cells[i] = sqliteCell(stmt, i)
			}
			if err := out.Row(cells); err != nil {
				return err
			}
		}
		return stmt.Err()
	})
}

func prepareOne(raw *sqlite3.Conn, query string) (*sqlite3.Stmt, error) {
	stmt, rest, err := raw.Prepare(query)
	switch {
	case errors.Is(err, sqlite3.AUTH):
		return nil, errReadOnly
	case err != nil:
		return nil, err
	case stmt == nil:
		return nil, errors.New("the query is empty")
	case !stmt.ReadOnly():
		return nil, errors.Join(errReadOnly, stmt.Close())
	}
	if next, _, err := raw.Prepare(rest); next != nil || err != nil {
		return nil, errors.Join(errors.New("give one statement at a time"), next.Close(), stmt.Close())
	}
	return stmt, nil
}

// authorizeReads refuses what SQLite calls read-only although it changes the connection or opens
// another file.
func authorizeReads(action sqlite3.AuthorizerActionCode, name, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH, sqlite3.AUTH_TRANSACTION, sqlite3.AUTH_SAVEPOINT:
		return sqlite3.AUTH_DENY
	case sqlite3.AUTH_PRAGMA:
		if !strings.HasPrefix(strings.ToLower(name), "table_") {
			return sqlite3.AUTH_DENY
		}
	}
	return sqlite3.AUTH_OK
}

func sqliteCell(stmt *sqlite3.Stmt, i int) Cell {
	switch stmt.ColumnType(i) {
	case sqlite3.NULL:
		return Cell{}
	case sqlite3.INTEGER:
		return NumberCell(stmt.ColumnInt64(i))
	case sqlite3.FLOAT:
		return FloatCell(stmt.ColumnFloat(i))
	}
	return TextCell(stmt.ColumnText(i))
}

// defineAutomation has nothing to do: the file holds no function, so that any sqlite3 can open it.
func (sqlite) defineAutomation(context.Context, *Tx) error { return nil }

// lendAutomationFunction defines the function on the connection, if a query may call it.
func lendAutomationFunction(ctx context.Context, r Reader, query string) error {
	if !strings.Contains(strings.ToLower(query), automationFunction) {
		return nil
	}
	rules, err := r.automationRules(ctx)
	if err != nil {
		return err
	}
	lists, err := r.set[string](ctx, fmt.Sprintf(listAddresses, ""))
	if err != nil {
		return err
	}
	return withSQLite(ctx, r.conn, func(raw *sqlite3.Conn) error {
		return raw.CreateFunction(automationFunction, 1, sqlite3.DETERMINISTIC, func(call sqlite3.Context, args ...sqlite3.Value) {
			address := record.FoldAddress(args[0].Text())
			call.ResultBool(lists[address] || rules.IsAutomationEmail(address))
		})
	})
}
