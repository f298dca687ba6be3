package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// pair is an account and a source, or an author and a committer.
type pair struct{ account, other int64 }

func sortedPairs[V any](m map[pair]V) []pair {
	return slices.SortedFunc(maps.Keys(m), func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.other, b.other))
	})
}

type commitCount struct {
	commits int64
	ref     string
}

// tallies sums up facts, so that the resolver never has to read them. New facts are added to the
// stored tallies; any other change marks the accounts stale, and they are counted again from nothing.
type tallies struct {
	bySource    map[pair]*record.Tally
	byCommitter map[pair]*commitCount
}

func newTallies() tallies {
	return tallies{map[pair]*record.Tally{}, map[pair]*commitCount{}}
}

// of notes that a source has seen an account, and returns its tally there.
func (t tallies) of(account, source int64) *record.Tally {
	tally := t.bySource[pair{account, source}]
	if tally == nil {
		tally = &record.Tally{}
		t.bySource[pair{account, source}] = tally
	}
	return tally
}

func (t tallies) add(source int64, f *fact) {
	var author, committer int64
	for i, r := range f.roles {
		tally := t.of(r.account, source)
		if !f.counted {
			continue
		}
		if !slices.ContainsFunc(f.roles[:i], func(earlier role) bool { return earlier.account == r.account }) {
			tally.Activities++
		}
		tally.AddTime(r.at)
		if r.zone.Known {
			tally.AddZone(record.ZoneCount{Minutes: r.zone.Minutes, Count: 1})
		}
		switch r.name {
		case record.Author:
			author = r.account
			tally.Authored++
		case record.Committer:
			committer = r.account
		}
	}
	if author != 0 && committer != 0 && author != committer {
		count := t.byCommitter[pair{author, committer}]
		if count == nil {
			count = &commitCount{ref: f.ref}
			t.byCommitter[pair{author, committer}] = count
		}
		count.commits, count.ref = count.commits+1, min(count.ref, f.ref)
	}
}

// addTallies adds to the stored tallies, and reports whether any changed.
func (tx *Tx) addTallies(ctx context.Context, t tallies) (bool, error) {
	if len(t.bySource) == 0 {
		return false, nil
	}
	accounts := map[int64]bool{}
	for key := range t.bySource {
		accounts[key.account] = true
	}
	var stored storedTally
	err := tx.each(ctx, stored.fields(), func() {
		if tally := t.bySource[stored.pair]; tally != nil && tally.Activities == 0 {
			delete(t.bySource, stored.pair)
		} else if tally != nil {
			tally.Add(stored.decode())
		}
	}, "SELECT "+tallyColumns+" FROM tally WHERE account_id = ANY($1)", sortedKeys(accounts))
	if err != nil {
		return false, err
	}
	err = tx.repeat(ctx, `
		INSERT INTO tally (`+tallyColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (account_id, source_id) DO UPDATE
		SET activities = $3, authored = $4, first_at = $5, last_at = $6, spread = $7`, t.sourceRows())
	if err != nil {
		return false, err
	}
	return len(t.bySource) > 0, tx.repeat(ctx, `
		INSERT INTO committer_tally AS old (`+committerColumns+`) VALUES ($1, $2, $3, $4)
		ON CONFLICT (account_id, committer_id) DO UPDATE
		SET commits = old.commits + excluded.commits, ref = CASE WHEN excluded.ref < old.ref THEN excluded.ref ELSE old.ref END`, t.committerRows())
}

func (t tallies) sourceRows() rowSource {
	return rowsOf(sortedPairs(t.bySource), func(r *row, key *pair) {
		tally := t.bySource[*key]
		r.int(key.account).int(key.other).totals(tally).blob(string(encodeSpread(tally)))
	})
}

func (t tallies) committerRows() rowSource {
	return rowsOf(sortedPairs(t.byCommitter), func(r *row, key *pair) {
		count := t.byCommitter[*key]
		r.int(key.account).int(key.other).int(count.commits).text(count.ref)
	})
}

const (
	tallyColumns     = "account_id, source_id, " + totalColumns + ", spread"
	committerColumns = "account_id, committer_id, commits, ref"
)

type storedTally struct {
	pair
	totals record.Tally
	spread []byte
}

func (s *storedTally) fields() []param {
	return []param{&s.account, &s.other, &s.totals.Activities, &s.totals.Authored, &s.totals.First, &s.totals.Last, &s.spread}
}

// encodeSpread writes the number of months, each month, and then each zone's offset and count.
func encodeSpread(t *record.Tally) []byte {
	spread := binary.BigEndian.AppendUint32(make([]byte, 0, 4+2*len(t.Months)+6*len(t.Zones)), uint32(len(t.Months)))
	for _, month := range t.Months {
		spread = binary.BigEndian.AppendUint16(spread, uint16(month))
	}
	for _, zone := range t.Zones {
		spread = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(spread, uint16(zone.Minutes)), uint32(zone.Count))
	}
	return spread
}

func (s *storedTally) decode() record.Tally {
	t, rest := s.totals, s.spread[4:]
	t.Months = make([]record.Month, binary.BigEndian.Uint32(s.spread))
	for i := range t.Months {
		t.Months[i], rest = record.Month(binary.BigEndian.Uint16(rest)), rest[2:]
	}
	t.Zones = make([]record.ZoneCount, len(rest)/6)
	for i := range t.Zones {
		t.Zones[i] = record.ZoneCount{Minutes: int16(binary.BigEndian.Uint16(rest)), Count: int32(binary.BigEndian.Uint32(rest[2:]))}
		rest = rest[6:]
	}
	return t
}
