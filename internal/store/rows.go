package store

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

type valueType uint8

const (
	nullValue valueType = iota
	intValue
	textValue
	blobValue
	timeValue // Unix microseconds, for a public time column
)

type value struct {
	typ    valueType
	number int64
	text   string
}

// row is one row of a bulk write. Its typed values spare SQLite the cost of database/sql's
// conversions.
type row struct{ values []value }

func (r *row) add(v value) *row {
	r.values = append(r.values, v)
	return r
}

func (r *row) int(n int64) *row      { return r.add(value{typ: intValue, number: n}) }
func (r *row) text(s string) *row    { return r.add(value{typ: textValue, text: record.Text(s)}) }
func (r *row) blob(b string) *row    { return r.add(value{typ: blobValue, text: b}) }
func (r *row) time(t time.Time) *row { return r.int(unix(t)) }

func (r *row) flag(set bool) *row {
	if set {
		return r.int(1)
	}
	return r.int(0)
}

// id adds a reference to another row, with 0 as NULL.
func (r *row) id(n int64) *row {
	if n == 0 {
		return r.add(value{})
	}
	return r.int(n)
}

// optional adds text, with the empty string as NULL.
func (r *row) optional(s string) *row {
	if s == "" {
		return r.add(value{})
	}
	return r.text(s)
}

// rowSource yields rows, each valid until the next.
type rowSource = iter.Seq[*row]

// rowsOf makes a row of each item. An item for which fill adds nothing is skipped.
func rowsOf[T any](items []T, fill func(*row, *T)) rowSource {
	return func(yield func(*row) bool) {
		r := &row{}
		for i := range items {
			r.values = r.values[:0]
			if fill(r, &items[i]); len(r.values) > 0 && !yield(r) {
				return
			}
		}
	}
}

// insert adds rows to a table. The columns are separated by commas.
func (tx *Tx) insert(ctx context.Context, table, columns string, rows rowSource) error {
	return tx.engine.insert(ctx, tx.conn, table, strings.Fields(strings.ReplaceAll(columns, ",", " ")), rows)
}

// repeat runs a statement once for each row of parameters.
func (tx *Tx) repeat(ctx context.Context, statement string, rows rowSource) error {
	return tx.engine.repeat(ctx, tx.conn, tx.engine.rewrite(statement), rows)
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
