package store

import (
	"cmp"
	"context"
	"database/sql"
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
		SET activities = $3, authored = $4, first_at = $5, last_at = $6, spread = $7`,
		rowsOf(sortedPairs(t.bySource), func(r *row, key *pair) {
			tally := t.bySource[*key]
			r.int(key.account).int(key.other).int(int64(tally.Activities)).int(int64(tally.Authored)).
				int(tally.First).int(tally.Last).blob(encodeSpread(tally))
		}))
	if err != nil {
		return false, err
	}
	return len(t.bySource) > 0, tx.repeat(ctx, `
		INSERT INTO committer_tally AS old (account_id, committer_id, commits, ref) VALUES ($1, $2, $3, $4)
		ON CONFLICT (account_id, committer_id) DO UPDATE
		SET commits = old.commits + excluded.commits, ref = CASE WHEN excluded.ref < old.ref THEN excluded.ref ELSE old.ref END`,
		rowsOf(sortedPairs(t.byCommitter), func(r *row, key *pair) {
			count := t.byCommitter[*key]
			r.int(key.account).int(key.other).int(count.commits).text(count.ref)
		}))
}

// recount counts the stale accounts again from their facts.
func (tx *Tx) recount(ctx context.Context) error {
	ids, err := column[int64](ctx, tx.Reader, "SELECT id FROM account WHERE stale = 1")
	if err != nil || len(ids) == 0 {
		return err
	}
	t := newTallies()
	add, err := tx.addUnrepeated(ctx, t)
	if err != nil {
		return err
	}
	err = tx.eachFact(ctx, add, "f.withdrawn = 0 AND f.id IN (SELECT fact_id FROM role WHERE account_id = ANY($1))", ids)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	isFresh := func(key pair) bool {
		_, stale := slices.BinarySearch(ids, key.account)
		return !stale
	}
	maps.DeleteFunc(t.bySource, func(key pair, _ *record.Tally) bool { return isFresh(key) })
	maps.DeleteFunc(t.byCommitter, func(key pair, _ *commitCount) bool { return isFresh(key) })
	// A signature exists only through its facts, but a service's user stays known without any.
	var user pair
	err = tx.each(ctx, []param{&user.account, &user.other}, func() { t.of(user.account, user.other) }, `
		SELECT t.account_id, t.source_id FROM tally t JOIN account a ON a.id = t.account_id
		WHERE a.stale = 1 AND (EXISTS (SELECT 1 FROM sighting s WHERE s.account_id = a.id)
			OR a.host <> '' AND (a.id, t.source_id) IN (SELECT account_id, source_id FROM evidence UNION SELECT other_id, source_id FROM evidence))`)
	if err != nil {
		return err
	}
	err = tx.execAll(ctx, []string{
		"DELETE FROM tally WHERE account_id = ANY($1)",
		"DELETE FROM committer_tally WHERE account_id = ANY($1)",
		"UPDATE account SET stale = 0 WHERE id = ANY($1)",
	}, ids)
	if err != nil {
		return err
	}
	_, err = tx.addTallies(ctx, t)
	return err
}

// eachFact visits the stored facts f that have roles and meet a condition, with the id of their
// source. A fact comes without its Activity, and is valid during the visit only.
func (r Reader) eachFact(ctx context.Context, visit func(source int64, f *fact), condition string, args ...param) error {
	var current, scanned fact
	var source, scannedSource int64
	var one role
	var zone sql.NullInt16
	flush := func() {
		if len(current.roles) > 0 {
			current.sortRoles()
			visit(source, &current)
		}
	}
	err := r.each(ctx, []param{&scanned.id, &scanned.ref, &scanned.counted, &scannedSource, &one.name, &one.account, &one.at, &zone}, func() {
		if scanned.id != current.id {
			flush()
			scanned.roles = current.roles[:0]
			current, source = scanned, scannedSource
		}
		one.zone = record.Zone{Minutes: zone.Int16, Known: zone.Valid}
		current.roles = append(current.roles, one)
	}, `SELECT f.id, f.ref, f.counted, f.source_id, r.name, r.account_id, r.occurred_at, r.zone
		FROM fact f JOIN role r ON r.fact_id = f.id WHERE `+condition+` ORDER BY f.id`, args...)
	if err == nil {
		flush()
	}
	return err
}

const tallyColumns = "account_id, source_id, activities, authored, first_at, last_at, spread"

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
