package store

import "context"

// shareAuthors gives each copy of an issue or comment that names no author the one that another
// source's copy names. Otherwise the newest copy, which is the one that counts, would lose an author
// whom a service has forgotten or an export has left out.
func (b *batchWrite) shareAuthors(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	filled, err := column[int64](ctx, b.tx.Reader, `
		INSERT INTO role (fact_id, name, account_id, occurred_at, zone)
		SELECT id, name, account_id, occurred_at, zone FROM (
			SELECT f.id, r.name, r.account_id, r.occurred_at, r.zone,
				row_number() OVER (PARTITION BY f.id ORDER BY g.updated_at DESC, s.location) AS place
			FROM fact f JOIN fact g ON g.ref = f.ref AND g.withdrawn = 0
			JOIN source s ON s.id = g.source_id AND s.disabled = 0
			JOIN role r ON r.fact_id = g.id AND r.name IN ('author', 'reporter')
			WHERE f.ref = ANY($1) AND NOT EXISTS (SELECT 1 FROM role own WHERE own.fact_id = f.id AND own.name = r.name)
		) known WHERE place = 1
		RETURNING fact_id`, refs)
	if err != nil || len(filled) == 0 {
		return err
	}
	b.changed = true
	return b.tx.execAll(ctx, []string{reviseSourcesOfFacts, staleAccountsOfFacts}, filled)
}
