package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// sync makes a derived table hold exactly the given rows, and writes only the differences. The
// table has an integer key `id`, which is each row's first value, and a column `digest`; the
// columns name the rest. The rows are read twice, and must come in the same order.
func (tx *Tx) sync(ctx context.Context, table, columns string, rows rowSource) error {
	s, err := tx.startSync(ctx, table, filter{}, columns)
	if err != nil {
		return err
	}
	if err := s.put(ctx, rows); err != nil {
		return err
	}
	return s.finish(ctx)
}

// syncProject starts a sync of the rows of one project, which is each row's second value.
func (tx *Tx) syncProject(ctx context.Context, table, project, columns string) (*tableSync, error) {
	var part filter
	part.require("project = " + part.bind(project))
	return tx.startSync(ctx, table, part, "project, "+columns)
}

// tableSync is a sync that takes its rows in any number of puts.
type tableSync struct {
	tx             *Tx
	table, columns string
	partial        bool // the table has other parts, from which a row may come
	stored         []rowDigest
	given          []bool // for each of stored
	changed        bool
	// onChange, if set, is told the ids of rows that are removed or replaced, and if partial also of those added.
	onChange func(ctx context.Context, ids []int64) error
}

func (tx *Tx) startSync(ctx context.Context, table string, part filter, columns string) (_ *tableSync, err error) {
	stored, known := tx.ahead[table]
	if delete(tx.ahead, table); !known {
		stored, err = tx.digests(ctx, table, part)
	}
	return &tableSync{
		tx: tx, table: table, columns: columns, partial: len(part.conditions) > 0, stored: stored, given: make([]bool, len(stored)),
	}, err
}

// put writes those of the rows that are new or differ.
func (s *tableSync) put(ctx context.Context, rows rowSource) error {
	var fresh []rowDigest
	var replaced []int64
	var digest int64
	var scratch []byte
	next := 0 // rows mostly come in the order of their ids
	for r := range rows {
		id := r.values[0].number
		digest, scratch = r.digest(scratch)
		found := next < len(s.stored) && s.stored[next].id == id
		if !found {
			next, found = slices.BinarySearchFunc(s.stored, id, func(d rowDigest, id int64) int { return cmp.Compare(d.id, id) })
		}
		if !found || s.stored[next].digest != digest {
			if fresh = append(fresh, rowDigest{id, digest}); found || s.partial {
				replaced = append(replaced, id)
			}
		}
		if found {
			s.given[next] = true
			next++
		}
	}
	if err := s.remove(ctx, replaced); err != nil || len(fresh) == 0 {
		return err
	}
	s.changed = true
	return s.tx.insert(ctx, s.table, "id, "+s.columns+", digest", func(yield func(*row) bool) {
		for r := range rows {
			if first := fresh[0]; r.values[0].number == first.id {
				if fresh = fresh[1:]; !yield(r.int(first.digest)) || len(fresh) == 0 {
					return
				}
			}
		}
	})
}

// finish removes the rows that no put gave.
func (s *tableSync) finish(ctx context.Context) error {
	var gone []int64
	for i, old := range s.stored {
		if !s.given[i] {
			gone = append(gone, old.id)
		}
	}
	return s.remove(ctx, gone)
}

func (s *tableSync) remove(ctx context.Context, ids []int64) error {
	const idsPerStatement = 10_000
	slices.Sort(ids)
	for some := range slices.Chunk(ids, idsPerStatement) {
		s.changed = true
		_, err := s.tx.exec(ctx, "DELETE FROM "+s.table+" WHERE id = ANY($1)", some)
		if err == nil && s.onChange != nil {
			err = s.onChange(ctx, some)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type rowDigest struct{ id, digest int64 }

// digests lists those of a part of a derived table, by id.
func (tx *Tx) digests(ctx context.Context, table string, part filter) (all []rowDigest, err error) {
	var d rowDigest
	err = tx.scan(ctx, []param{&d.id, &d.digest}, func() { all = append(all, d) }, "SELECT id, digest FROM "+table+part.where(), part.args...)
	slices.SortFunc(all, func(a, b rowDigest) int { return cmp.Compare(a.id, b.id) })
	return all, err
}

// readAhead does the reading for the next sync of whole tables, while their rows are being worked out.
func (tx *Tx) readAhead(ctx context.Context, tables ...string) (err error) {
	tx.ahead = map[string][]rowDigest{}
	for _, table := range tables {
		if tx.ahead[table], err = tx.digests(ctx, table, filter{}); err != nil {
			return err
		}
	}
	return nil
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
