package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// evidenceKey is the primary key of a source's evidence.
type evidenceKey struct {
	typ                record.EvidenceType
	account, other     int64
	value, detail, ref string
}

type evidenceState struct {
	at        int64
	withdrawn bool
}

type evidenceRow struct {
	evidenceKey
	evidenceState
}

// Nothing that ties accounts is longer, and PostgreSQL could not index it.
const longestEvidence = 1500

func (b *batchWrite) putEvidence(ctx context.Context, batch *record.Batch) error {
	given := make(map[evidenceKey]int64, len(batch.Evidence))
	for _, e := range batch.Evidence {
		key := evidenceKey{e.Type, b.accounts[e.Account], b.accounts[e.Other], escape(e.Value), record.Text(e.Detail), storedRef(e.Ref)}
		if len(key.value)+len(key.detail) <= longestEvidence {
			given[key] = max(given[key], unix(e.At))
		}
		if e.Account.Host != "" {
			b.tallies.of(key.account, b.source.ID)
		}
		if e.Other.Host != "" {
			b.tallies.of(key.other, b.source.ID)
		}
	}
	var added, altered []evidenceRow
	err := b.eachEvidence(ctx, given, batch.Restates, func(stored evidenceRow) {
		want := stored.evidenceState
		if at, ok := given[stored.evidenceKey]; ok {
			want = evidenceState{at: max(at, stored.at)}
			delete(given, stored.evidenceKey)
		} else if slices.Contains(batch.Restates, stored.typ) {
			want.withdrawn = true
		}
		if want != stored.evidenceState {
			altered = append(altered, evidenceRow{stored.evidenceKey, want})
		}
	})
	if err != nil {
		return err
	}
	for key, at := range given {
		added = append(added, evidenceRow{key, evidenceState{at: at}})
	}
	b.changed = b.changed || len(added)+len(altered) > 0
	// Rows that are nearly in key order touch few pages.
	slices.SortFunc(added, func(a, b evidenceRow) int { return cmp.Compare(a.account, b.account) })
	fill := func(r *row, e *evidenceRow) {
		r.text(string(e.typ)).int(e.account).int(e.other).text(e.value).text(e.detail).text(e.ref).int(b.source.ID).int(e.at).flag(e.withdrawn)
	}
	err = b.tx.insert(ctx, "evidence", "type, account_id, other_id, value, detail, ref, source_id, seen_at, withdrawn", rowsOf(added, fill))
	if err != nil {
		return err
	}
	return b.tx.repeat(ctx, `
		UPDATE evidence SET seen_at = $8, withdrawn = $9
		WHERE type = $1 AND account_id = $2 AND other_id = $3 AND value = $4 AND detail = $5 AND ref = $6 AND source_id = $7`,
		rowsOf(altered, fill))
}

// eachEvidence visits this source's evidence that could have one of the keys, and all of it of
// the restated types.
func (b *batchWrite) eachEvidence(ctx context.Context, keys map[evidenceKey]int64, restated []record.EvidenceType, visit func(evidenceRow)) error {
	accounts := map[record.EvidenceType][]int64{}
	for key := range keys {
		accounts[key.typ] = append(accounts[key.typ], key.account)
	}
	for _, typ := range restated {
		accounts[typ] = nil
	}
	for typ, ids := range accounts {
		var f filter
		f.require("type = " + f.bind(string(typ)) + " AND source_id = " + f.bind(b.source.ID))
		if ids != nil {
			f.require("account_id = ANY(" + f.bind(ids) + ")")
		}
		var e evidenceRow
		err := b.tx.each(ctx, []param{&e.typ, &e.account, &e.other, &e.value, &e.detail, &e.ref, &e.at, &e.withdrawn}, func() { visit(e) },
			"SELECT type, account_id, other_id, value, detail, ref, seen_at, withdrawn FROM evidence"+f.where(), f.args...)
		if err != nil {
			return err
		}
	}
	return nil
}
