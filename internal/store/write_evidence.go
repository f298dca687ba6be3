package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// evidenceKey is the primary key of a source's evidence.
type evidenceKey struct {
	typ                string
	account, other     int64
	value, detail, ref string
}

func (k *evidenceKey) fill(r *row, source int64) *row {
	return r.text(k.typ).int(k.account).int(k.other).text(k.value).text(k.detail).text(k.ref).int(source)
}

type evidenceRow struct {
	evidenceKey
	at int64
}

func (b *batchWrite) putEvidence(ctx context.Context, batch *record.Batch) error {
	if len(batch.Evidence)+len(batch.Restates) == 0 {
		return nil
	}
	unconfirmed, err := b.liveEvidence(ctx, batch.Restates)
	if err != nil {
		return err
	}
	// Nothing that ties accounts is this long, and PostgreSQL could not index it.
	const longestValue = 1500
	rows := make([]evidenceRow, 0, len(batch.Evidence))
	var known []evidenceKey
	for _, e := range batch.Evidence {
		key := evidenceKey{string(e.Type), b.accounts[e.Account], b.accounts[e.Other], escape(e.Value), record.Text(e.Detail), storedRef(e.Ref)}
		if at, ok := unconfirmed[key]; ok {
			if known = append(known, key); unix(e.At) <= at {
				continue
			}
		}
		if len(key.value) <= longestValue {
			rows = append(rows, evidenceRow{key, unix(e.At)})
		}
		for _, account := range []record.AccountKey{e.Account, e.Other} {
			if account.Host != "" {
				b.tallies.of(b.accounts[account], b.source.ID)
			}
		}
	}
	for _, key := range known {
		delete(unconfirmed, key)
	}
	b.changed = b.changed || len(rows)+len(unconfirmed) > 0
	if err := b.upsertEvidence(ctx, rows); err != nil {
		return err
	}
	var gone []evidenceKey
	for key := range unconfirmed {
		gone = append(gone, key)
	}
	return b.tx.repeat(ctx, `
		UPDATE evidence SET withdrawn = 1
		WHERE type = $1 AND account_id = $2 AND other_id = $3 AND value = $4 AND detail = $5 AND ref = $6 AND source_id = $7`,
		rowsOf(gone, func(r *row, key *evidenceKey) { key.fill(r, b.source.ID) }))
}

// liveEvidence returns this source's evidence of some types, with its times.
func (b *batchWrite) liveEvidence(ctx context.Context, types []record.EvidenceType) (map[evidenceKey]int64, error) {
	live := map[evidenceKey]int64{}
	for _, typ := range types {
		var e evidenceRow
		err := b.tx.each(ctx, []param{&e.typ, &e.account, &e.other, &e.value, &e.detail, &e.ref, &e.at}, func() { live[e.evidenceKey] = e.at }, `
			SELECT type, account_id, other_id, value, detail, ref, seen_at FROM evidence
			WHERE type = $1 AND source_id = $2 AND withdrawn = 0`, string(typ), b.source.ID)
		if err != nil {
			return nil, err
		}
	}
	return live, nil
}

func (b *batchWrite) upsertEvidence(ctx context.Context, rows []evidenceRow) error {
	// Rows that are nearly in key order touch few pages.
	slices.SortFunc(rows, func(a, b evidenceRow) int { return cmp.Compare(a.account, b.account) })
	return b.tx.repeat(ctx, `
		INSERT INTO evidence (type, account_id, other_id, value, detail, ref, source_id, seen_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (type, account_id, other_id, value, detail, ref, source_id) DO UPDATE
		SET withdrawn = 0, seen_at = CASE WHEN excluded.seen_at > evidence.seen_at THEN excluded.seen_at ELSE evidence.seen_at END`,
		rowsOf(rows, func(r *row, e *evidenceRow) { e.fill(r, b.source.ID).int(e.at) }))
}
