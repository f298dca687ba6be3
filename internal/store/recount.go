package store

import (
	"context"
	"maps"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// recountStale counts the stale accounts again from their facts.
func (tx *Tx) recountStale(ctx context.Context) error {
	ids, err := tx.column[int64](ctx, "SELECT id FROM account WHERE stale = 1 ORDER BY id")
	if err != nil {
		return err
	}
	return tx.recount(ctx, ids)
}

// recount replaces the tallies of some accounts, whose ids are in order.
func (tx *Tx) recount(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	t, err := tx.count(ctx, ids)
	if err != nil {
		return err
	}
	// A signature exists only through its facts, but a service's user stays known without any.
	var user pair
	err = tx.each(ctx, []param{&user.account, &user.other}, func() { t.of(user.account, user.other) }, `
		SELECT t.account_id, t.source_id FROM tally t
		WHERE t.account_id = ANY($1) AND EXISTS (SELECT 1 FROM sighting s WHERE s.account_id = t.account_id)
		UNION ALL
		SELECT t.account_id, t.source_id
		FROM (SELECT account_id, source_id FROM evidence UNION SELECT other_id, source_id FROM evidence) named CROSS JOIN account a CROSS JOIN tally t
		WHERE a.id = named.account_id AND a.host <> '' AND a.id = ANY($1) AND t.account_id = a.id AND t.source_id = named.source_id`, ids)
	if err != nil {
		return err
	}
	err = tx.execAll(ctx, []string{
		"DELETE FROM tally WHERE account_id = ANY($1)",
		"DELETE FROM committer_tally WHERE account_id = ANY($1)",
		"UPDATE account SET stale = 0 WHERE stale = 1 AND id = ANY($1)",
	}, ids)
	if err != nil {
		return err
	}
	if err := tx.insert(ctx, "tally", tallyColumns, t.sourceRows()); err != nil {
		return err
	}
	return tx.insert(ctx, "committer_tally", committerColumns, t.committerRows())
}

// count sums up the facts of some accounts, whose ids are in order.
func (tx *Tx) count(ctx context.Context, ids []int64) (tallies, error) {
	t := newTallies()
	repeated, err := tx.column[int64](ctx, "SELECT id FROM repeated_role ORDER BY id")
	if err != nil {
		return t, err
	}
	var most bool // then one pass over all facts is quicker than finding theirs
	err = tx.one(ctx, []param{&most}, `SELECT 3 * COALESCE(sum(activities), 0) > (SELECT COALESCE(max(id), 0) FROM fact)
		FROM tally WHERE account_id = ANY($1)`, ids)
	if err != nil {
		return t, err
	}
	var f filter
	if f.require("f.withdrawn = 0"); !most {
		f.require("f.id IN (SELECT fact_id FROM role WHERE account_id = ANY(" + f.bind(ids) + "))")
	}
	wanted := make([]bool, ids[len(ids)-1]+1)
	for _, id := range ids {
		wanted[id] = true
	}
	isOther := func(account int64) bool { return account >= int64(len(wanted)) || !wanted[account] }
	err = tx.eachFact(ctx, f, func(source int64, f *fact) {
		if !slices.ContainsFunc(f.roles, func(r role) bool { return !isOther(r.account) }) {
			return
		}
		f.roles = slices.DeleteFunc(f.roles, func(r role) bool {
			_, hidden := slices.BinarySearch(repeated, repeatedRoleID(f.id, r.name))
			if hidden {
				t.of(r.account, source) // it only shows that the source has seen the account
			}
			return hidden
		})
		t.add(source, f)
	})
	maps.DeleteFunc(t.bySource, func(key pair, _ *record.Tally) bool { return isOther(key.account) })
	maps.DeleteFunc(t.byCommitter, func(key pair, _ *commitCount) bool { return isOther(key.account) })
	return t, err
}

// eachFact visits the stored facts f that have roles and pass a filter, with the id of their
// source. A fact comes without its Activity, and is valid during the visit only.
func (r Reader) eachFact(ctx context.Context, only filter, visit func(source int64, f *fact)) error {
	var current, scanned fact
	var source, scannedSource, counted, zone int64
	var one role
	zoneless := only.bind(noZone)
	flush := func() {
		if len(current.roles) > 0 {
			current.sortRoles()
			visit(source, &current)
		}
	}
	err := r.scan(ctx, []param{&scanned.id, &scanned.ref, &counted, &scannedSource, (*string)(&one.name), &one.account, &one.at, &zone}, func() {
		if scanned.id != current.id {
			flush()
			scanned.roles, scanned.counted = current.roles[:0], counted == 1
			current, source = scanned, scannedSource
		}
		one.zone = zoneOf(zone)
		current.roles = append(current.roles, one)
	}, `SELECT f.id, f.ref, f.counted, f.source_id, r.name, r.account_id, r.occurred_at, COALESCE(r.zone, `+zoneless+`)
		FROM fact f JOIN role r ON r.fact_id = f.id`+only.where()+" ORDER BY f.id", only.args...)
	if err == nil {
		flush()
	}
	return err
}
