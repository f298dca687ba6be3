// Package resolutions writes the email_resolution table. It stands apart from the store so that
// programs that use package identity bring their own driver and link none of ours.
package resolutions

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
)

// Manual is the source that outranks the others.
const Manual = "manual"

// chunkRows bounds memory: this many rows are sorted and written at a time.
const chunkRows = 500_000

// Row is a valid resolution with a folded address.
type Row struct {
	Email, Login, Source string
	At                   int64 // Unix microseconds
}

// Counts says what became of the rows.
type Counts struct {
	Added, Replaced, LostToManual, LostToNewer, Erased int64
}

// apply is the conflict rule. It returns the row that stands.
func (c *Counts) apply(held, incoming Row) Row {
	switch {
	case held.Email == "":
		c.Added++
	case incoming.Source == Manual, held.Source != Manual && incoming.At > held.At:
		c.Replaced++
	case held.Source == Manual:
		c.LostToManual++
		return held
	default:
		c.LostToNewer++
		return held
	}
	return incoming
}

// Upsert applies rows in order, all or none, on a *sql.DB, *sql.Conn or *sql.Tx.
//
// It first takes the lock that every writer takes. With one lock there is no deadlock,
// and the rule can be applied here to what is stored: plain inserts and updates in key order are
// much cheaper than ON CONFLICT, and the counts are exact.
func Upsert(ctx context.Context, db Handle, rows iter.Seq2[Row, error]) (Counts, error) {
	w := writer{db: db}
	defer w.close(ctx)
	var chunk []Row
	for row, err := range rows {
		if err != nil {
			return Counts{}, err
		}
		if len(chunk) == cap(chunk) {
			chunk = slices.Grow(chunk, min(len(chunk), chunkRows-len(chunk)))
		}
		if chunk = append(chunk, row); len(chunk) == chunkRows {
			if err := w.write(ctx, chunk); err != nil {
				return Counts{}, err
			}
			chunk = chunk[:0]
		}
	}
	if err := w.write(ctx, chunk); err != nil {
		return Counts{}, err
	}
	if err := w.commit(ctx); err != nil {
		return Counts{}, err
	}
	return w.counts, nil
}

// place is where a row stands in its chunk. The prefix spares most comparisons a look at the row.
type place struct {
	prefix uint64
	index  int
}

// byAddress orders a chunk bytewise by address, and repeats by arrival.
func byAddress(chunk []Row) []place {
	order := make([]place, len(chunk))
	for i, row := range chunk {
		var prefix [8]byte
		copy(prefix[:], row.Email)
		order[i] = place{binary.BigEndian.Uint64(prefix[:]), i}
	}
	slices.SortFunc(order, func(a, b place) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return cmp.Or(strings.Compare(chunk[a.index].Email, chunk[b.index].Email), a.index-b.index)
	})
	return order
}
