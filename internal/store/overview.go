package store

import (
	"context"

	"github.com/whodid/whodid/internal/record"
)

// Ping fails if the database does not answer.
func (r Reader) Ping(ctx context.Context) error {
	_, _, err := r.progress(ctx, "")
	return err
}

// Presence is when some accounts were active in one source.
type Presence struct {
	Source, Kind string
	record.Tally
}

// Presence sums up the tallies of some accounts for each source in which they were active.
func (r Reader) Presence(ctx context.Context, accounts []string) ([]Presence, error) {
	var all []Presence
	var current Presence
	var stored storedTally
	err := r.each(ctx, append(stored.fields(), &current.Source, &current.Kind), func() {
		if last := len(all) - 1; last < 0 || all[last].Source != current.Source || all[last].Kind != current.Kind {
			all = append(all, current)
		}
		all[len(all)-1].Add(stored.decode())
	}, `SELECT `+tallyColumns+`, o.location, o.kind FROM tally t JOIN source o ON o.id = t.source_id
		WHERE t.activities > 0 AND t.account_id IN (SELECT id FROM account WHERE public_id = ANY($1)) ORDER BY o.location, o.kind`, accounts)
	return all, err
}

// FormerHolders returns the ids of the accounts for which a service once showed each folded value.
func (r Reader) FormerHolders(ctx context.Context, values []string) (map[string][]string, error) {
	holders := map[string][]string{}
	var value, account string
	err := r.each(ctx, []param{&value, &account}, func() { holders[value] = append(holders[value], account) }, `
		SELECT DISTINCT g.folded, a.public_id FROM sighting g JOIN account a ON a.id = g.account_id
		WHERE g.field IN ('email', 'login') AND g.folded = ANY($1)`, values)
	return holders, err
}
