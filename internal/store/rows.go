package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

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
func (r *row) blob(b []byte) *row    { return r.add(value{typ: blobValue, text: string(b)}) }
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

// sync makes a derived table hold exactly the given rows, and writes only the differences. The
// table has an integer key `id`, which is each row's first value, and a column `digest`; the
// columns name the rest. The rows are read twice.
func (tx *Tx) sync(ctx context.Context, table, columns string, rows rowSource) error {
	_, err := tx.syncPart(ctx, table, filter{}, columns, rows)
	return err
}

// syncProject is sync for the rows of one project, which is each row's second value. It returns
// the ids of the rows that it added, changed or removed.
func (tx *Tx) syncProject(ctx context.Context, table, project, columns string, rows rowSource) (changed []int64, err error) {
	var part filter
	part.require("project = " + part.bind(project))
	return tx.syncPart(ctx, table, part, "project, "+columns, rows)
}

func (tx *Tx) syncPart(ctx context.Context, table string, part filter, columns string, rows rowSource) (changed []int64, err error) {
	stale := map[int64]int64{}
	var id, digest int64
	err = tx.scan(ctx, []param{&id, &digest}, func() { stale[id] = digest }, "SELECT id, digest FROM "+table+part.where(), part.args...)
	if err != nil {
		return nil, err
	}
	fresh := map[int64]int64{}
	var scratch []byte
	for r := range rows {
		id := r.values[0].number
		digest, scratch = r.digest(scratch)
		if old, ok := stale[id]; ok && old == digest {
			delete(stale, id)
		} else {
			fresh[id] = digest
		}
	}
	if len(part.conditions) > 0 {
		maps.Copy(stale, fresh) // a row may come from another part
	}
	if changed = sortedKeys(stale); len(changed) > 0 {
		if _, err := tx.exec(ctx, "DELETE FROM "+table+" WHERE id = ANY($1)", changed); err != nil {
			return nil, err
		}
	}
	if len(fresh) == 0 {
		return changed, nil
	}
	return changed, tx.insert(ctx, table, "id, "+columns+", digest", func(yield func(*row) bool) {
		for r := range rows {
			if digest, ok := fresh[r.values[0].number]; ok && !yield(r.int(digest)) {
				return
			}
		}
	})
}

// digest hashes the row's values, and returns the scratch space for the next call.
func (r *row) digest(scratch []byte) (int64, []byte) {
	scratch = scratch[:0]
	for _, v := range r.values {
		scratch = binary.AppendVarint(append(scratch, byte(v.typ)), v.number+int64(len(v.text)))
		scratch = append(scratch, v.text...)
	}
	return int64(xxhash.Sum64(scratch)), scratch
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
