package store

import (
	"context"
	"database/sql"
	"iter"
	"strconv"
	"strings"
)

// param is a statement's parameter or a scan's destination, which database/sql leaves untyped.
// A []string or []int64 goes with "= ANY($n)".
type param = any

type querier interface {
	QueryContext(ctx context.Context, query string, args ...param) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...param) (sql.Result, error)
}

// Reader is the read side of a Store, a snapshot or a Tx.
type Reader struct {
	querier querier
	engine  engine
	cache   *cache
	conn    *sql.Conn // that of its transaction, if it has one
}

func (r Reader) adapt(query string, args []param) (string, []param, error) {
	adapted := make([]param, len(args))
	for i, arg := range args {
		var err error
		if adapted[i], err = r.engine.argument(arg); err != nil {
			return "", nil, err
		}
	}
	return r.engine.rewrite(query), adapted, nil
}

// exec runs a statement and returns how many rows it changed.
func (tx *Tx) exec(ctx context.Context, query string, args ...param) (int64, error) {
	query, args, err := tx.adapt(query, args)
	if err != nil {
		return 0, err
	}
	result, err := tx.querier.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// stream yields a query's rows, each scanned into the fields that columns points at. An error is
// the last thing yielded. In a transaction, no other statement may run until the loop ends.
func (r Reader) stream[T any](ctx context.Context, columns func(*T) []param, query string, args ...param) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var item, zero T
		query, args, err := r.adapt(query, args)
		if err != nil {
			yield(zero, err)
			return
		}
		rows, err := r.querier.QueryContext(ctx, query, args...)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		for fields := columns(&item); rows.Next(); item = zero {
			if err := rows.Scan(fields...); err != nil {
				yield(zero, err)
				return
			}
			if !yield(item, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(zero, err)
		}
	}
}

// Failed is a listing that yields only an error.
func Failed[T any](err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		yield(zero, err)
	}
}

// All gathers a listing into a slice.
func All[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var items []T
	for item, err := range rows {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// each scans every row of a query into fields and calls visit.
func (r Reader) each(ctx context.Context, fields []param, visit func(), query string, args ...param) error {
	for _, err := range r.stream(ctx, func(*struct{}) []param { return fields }, query, args...) {
		if err != nil {
			return err
		}
		visit()
	}
	return nil
}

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

// one scans a query's single row into fields, or returns sql.ErrNoRows.
func (r Reader) one(ctx context.Context, fields []param, query string, args ...param) error {
	found := sql.ErrNoRows
	if err := r.each(ctx, fields, func() { found = nil }, query, args...); err != nil {
		return err
	}
	return found
}

// column returns the one column of a query.
func (r Reader) column[T string | int64](ctx context.Context, query string, args ...param) ([]T, error) {
	return All(r.stream(ctx, func(value *T) []param { return []param{value} }, query, args...))
}

// set returns the distinct values in the one column of a query. It stands in for a large subquery
// under NOT IN or OR, which PostgreSQL reads again for each row once it outgrows work_mem.
func (r Reader) set[T string | int64](ctx context.Context, query string, args ...param) (map[T]bool, error) {
	values := map[T]bool{}
	var value T
	err := r.each(ctx, []param{&value}, func() { values[value] = true }, query, args...)
	return values, err
}

// filter builds a WHERE clause.
type filter struct {
	conditions []string
	args       []param
}

// bind adds a parameter and returns its placeholder.
func (f *filter) bind(value param) string {
	f.args = append(f.args, value)
	return "$" + strconv.Itoa(len(f.args))
}

func (f *filter) require(condition string) { f.conditions = append(f.conditions, "("+condition+")") }

func (f *filter) where() string {
	if len(f.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(f.conditions, " AND ")
}

// orderClause orders by a column and then by the rest. Without a limit it keeps the column's index
// out of it, since sorting is quicker than fetching each row from another page.
func orderClause(first, rest string, limit int) string {
	if limit <= 0 {
		first = "COALESCE(" + first + ", " + first + ")"
	}
	return " ORDER BY " + first + rest + limitClause(limit)
}

// limitClause treats 0 as no limit.
func limitClause(rows int) string {
	if rows <= 0 {
		return ""
	}
	return " LIMIT " + strconv.Itoa(rows)
}
