package store

import (
	"context"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// authorRoles are those of whoever wrote an issue or a comment.
const authorRoles = "('author', 'reporter')"

func (r role) isAuthor() bool { return r.name == record.Author || r.name == record.Reporter }

// keepAuthors takes copies that are older than their own source's stored ones. Where the stored one
// names no author, it gets the copy's, as it would have if that had come first.
func (tx *Tx) keepAuthors(ctx context.Context, outdated []fact) error {
	authors := map[int64]role{}
	for _, f := range outdated {
		if at := slices.IndexFunc(f.roles, role.isAuthor); at >= 0 {
			authors[f.id] = f.roles[at]
		}
	}
	if len(authors) == 0 {
		return nil
	}
	unnamed, err := tx.column[int64](ctx, `SELECT f.id FROM fact f WHERE f.id = ANY($1)
		AND NOT EXISTS (SELECT 1 FROM role r WHERE r.fact_id = f.id AND r.name IN `+authorRoles+")", sortedKeys(authors))
	if err != nil {
		return err
	}
	err = tx.insert(ctx, "role", "fact_id, name, account_id, occurred_at", rowsOf(unnamed, func(r *row, id *int64) {
		r.int(*id).text(string(authors[*id].name)).int(authors[*id].account).int(authors[*id].at)
	}))
	if err != nil {
		return err
	}
	return tx.changeRoles(ctx, unnamed)
}

// lendAuthors gives each issue or comment f that meets a condition, and names no author, the one
// named by the newest live copy that has one. Otherwise the copy that counts would lose an author
// whom a service has forgotten or an export has left out. Nothing that f borrowed before may be left.
func (tx *Tx) lendAuthors(ctx context.Context, condition string, args ...param) error {
	borrowers, err := tx.column[int64](ctx, `
		INSERT INTO role (fact_id, name, account_id, occurred_at, zone)
		SELECT id, name, account_id, occurred_at, zone FROM (
			SELECT f.id, r.name, r.account_id, r.occurred_at, r.zone,
				row_number() OVER (PARTITION BY f.id ORDER BY g.updated_at DESC, s.location) AS place
			FROM fact f JOIN fact g ON g.ref = f.ref AND g.withdrawn = 0
			JOIN source s ON s.id = g.source_id AND s.disabled = 0
			JOIN role r ON r.fact_id = g.id AND r.name IN `+authorRoles+`
			WHERE `+condition+` AND (f.kind = 'issue' OR EXISTS (SELECT 1 FROM comment c WHERE c.id = f.id))
				AND NOT EXISTS (SELECT 1 FROM role own WHERE own.fact_id = f.id AND own.name = r.name)
		) known WHERE place = 1
		RETURNING fact_id`, args...)
	if err != nil {
		return err
	}
	return tx.changeRoles(ctx, borrowers, "UPDATE fact SET borrows_author = 1 WHERE id = ANY($1)")
}

// recallAuthors takes back what lendAuthors gave the facts f that meet a condition.
func (tx *Tx) recallAuthors(ctx context.Context, condition string, args ...param) error {
	borrowers, err := tx.column[int64](ctx, "SELECT f.id FROM fact f WHERE f.borrows_author = 1 AND "+condition, args...)
	if err != nil {
		return err
	}
	return tx.changeRoles(ctx, borrowers,
		// Or the source would go on having seen the author. Counting again restores what its own facts show.
		`DELETE FROM tally WHERE (account_id, source_id) IN (
			SELECT r.account_id, f.source_id FROM fact f JOIN role r ON r.fact_id = f.id WHERE f.id = ANY($1) AND r.name IN `+authorRoles+")",
		"DELETE FROM role WHERE fact_id = ANY($1) AND name IN "+authorRoles,
		"UPDATE fact SET borrows_author = 0 WHERE id = ANY($1)")
}

// settleCopies decides again, after copies have come or gone, which facts f borrow an author and which count.
func (tx *Tx) settleCopies(ctx context.Context, condition string, args ...param) error {
	if err := tx.recallAuthors(ctx, condition, args...); err != nil {
		return err
	}
	if err := tx.lendAuthors(ctx, condition, args...); err != nil {
		return err
	}
	return tx.settle(ctx, condition, args...)
}

// changeRoles runs statements on facts, and has all that follows from their roles derived again.
func (tx *Tx) changeRoles(ctx context.Context, facts []int64, statements ...string) error {
	if len(facts) == 0 {
		return nil
	}
	if err := tx.execAll(ctx, append([]string{reviseSourcesOfFacts, staleAccountsOfFacts}, statements...), facts); err != nil {
		return err
	}
	return tx.touch(ctx)
}
