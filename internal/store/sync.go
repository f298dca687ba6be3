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
	stored, known := tx.ahead[table]
	if delete(tx.ahead, table); !known {
		if stored, err = tx.digests(ctx, table, part); err != nil {
			return nil, err
		}
	}
	kept := make([]bool, len(stored))
	fresh := map[int64]int64{}
	var digest int64
	var scratch []byte
	next := 0 // rows mostly come in the order of their ids
	for r := range rows {
		id := r.values[0].number
		digest, scratch = r.digest(scratch)
		found := next < len(stored) && stored[next].id == id
		if !found {
			next, found = slices.BinarySearchFunc(stored, id, func(d rowDigest, id int64) int { return cmp.Compare(d.id, id) })
		}
		if found && stored[next].digest == digest {
			kept[next] = true
		} else if fresh[id] = digest; !found && len(part.conditions) > 0 {
			changed = append(changed, id) // it may come from another part
		}
		if found {
			next++
		}
	}
	for i, old := range stored {
		if !kept[i] {
			changed = append(changed, old.id)
		}
	}
	if slices.Sort(changed); len(changed) > 0 {
		if _, err := tx.exec(ctx, "DELETE FROM "+table+" WHERE id = ANY($1)", changed); err != nil {
			return nil, err
		}
	}
	if len(fresh) == 0 {
		return changed, nil
	}
	return changed, tx.insert(ctx, table, "id, "+columns+", digest", func(yield func(*row) bool) {
		left := len(fresh)
		for r := range rows {
			if digest, ok := fresh[r.values[0].number]; ok {
				if left--; !yield(r.int(digest)) || left == 0 {
					return
				}
			}
		}
	})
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
