package store

import (
	"context"

	"github.com/whodid/whodid/internal/record"
)

const (
	staleAccountsOfFacts = "UPDATE account SET stale = 1 WHERE stale = 0 AND id IN (SELECT account_id FROM role WHERE fact_id = ANY($1))"
	reviseSourcesOfFacts = "UPDATE source SET revision = revision + 1 WHERE id IN (SELECT source_id FROM fact WHERE id = ANY($1))"
)

// settle decides again which facts are counted, among those f that meet a condition. Of the live
// rows with one ref, the newest counts, and of equals the one whose source sorts first.
func (tx *Tx) settle(ctx context.Context, condition string, args ...param) error {
	flipped, err := tx.column[int64](ctx, `
		SELECT f.id FROM fact f JOIN source s ON s.id = f.source_id
		WHERE `+condition+` AND f.counted <> `+shouldCount, args...)
	if err != nil {
		return err
	}
	return tx.changeRoles(ctx, flipped, "UPDATE fact SET counted = 1 - counted WHERE id = ANY($1)")
}

// shouldCount is the right value of f.counted, where s is the fact's source.
const shouldCount = `CASE WHEN f.withdrawn = 0 AND s.disabled = 0 AND NOT EXISTS (
	SELECT 1 FROM fact g JOIN source t ON t.id = g.source_id
	WHERE g.ref = f.ref AND g.withdrawn = 0 AND t.disabled = 0
		AND (-g.updated_at, t.location, t.kind) < (-f.updated_at, s.location, s.kind)
) THEN 1 ELSE 0 END`

// byRef applies a step such as settle to all facts that have one of the refs.
func byRef(ctx context.Context, step func(context.Context, string, ...param) error, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	return step(ctx, "f.ref = ANY($1)", refs)
}

func (b *batchWrite) revive(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	b.changed = true
	return b.tx.execAll(ctx, []string{"UPDATE fact SET withdrawn = 0 WHERE id = ANY($1)", staleAccountsOfFacts}, ids)
}

// ownFacts returns the ids and refs of this source's facts that meet a condition on $2.
func (b *batchWrite) ownFacts(ctx context.Context, condition string, arg param) (map[int64]string, error) {
	facts := map[int64]string{}
	var id int64
	var ref string
	err := b.tx.each(ctx, []param{&id, &ref}, func() { facts[id] = ref },
		"SELECT id, ref FROM fact WHERE source_id = $1 AND "+condition, b.source.ID, arg)
	return facts, err
}

func (b *batchWrite) withdraw(ctx context.Context, batch *record.Batch) error {
	var gone map[int64]string
	var err error
	switch {
	case batch.Complete:
		gone, err = b.ownFacts(ctx, "withdrawn = 0 AND id < $2", b.firstNew)
		for id := range b.givenAgain {
			delete(gone, id)
		}
	case len(batch.Withdrawn) > 0:
		gone, err = b.ownFacts(ctx, "withdrawn = 0 AND ref = ANY($2)", storedRefs(batch.Withdrawn))
	}
	if err != nil {
		return err
	}
	return b.retire(ctx, gone, "UPDATE evidence SET withdrawn = 1", func(ctx context.Context, ids []int64) error {
		_, err := b.tx.exec(ctx, "UPDATE fact SET withdrawn = 1 WHERE id = ANY($1)", ids)
		return err
	})
}

func (b *batchWrite) erase(ctx context.Context, batch *record.Batch) error {
	if len(batch.Deleted) == 0 {
		return nil
	}
	gone, err := b.ownFacts(ctx, "ref = ANY($2)", storedRefs(batch.Deleted))
	if err != nil {
		return err
	}
	return b.retire(ctx, gone, "DELETE FROM evidence", b.tx.deleteFacts)
}

// retire takes facts out of the count, with the evidence that came from them.
func (b *batchWrite) retire(ctx context.Context, facts map[int64]string, dropEvidence string, drop func(context.Context, []int64) error) error {
	if len(facts) == 0 {
		return nil
	}
	b.changed = true
	ids, refs := sortedKeys(facts), make([]string, 0, len(facts))
	for _, ref := range facts {
		refs = append(refs, ref)
	}
	if _, err := b.tx.exec(ctx, staleAccountsOfFacts, ids); err != nil {
		return err
	}
	if _, err := b.tx.exec(ctx, dropEvidence+" WHERE source_id = $1 AND ref = ANY($2)", b.source.ID, refs); err != nil {
		return err
	}
	if err := drop(ctx, ids); err != nil {
		return err
	}
	return byRef(ctx, b.tx.settleCopies, refs)
}
