package store

import (
	"cmp"
	"context"
	"strconv"

	"github.com/whodid/whodid/internal/record"
)

// profileFields are the columns of account that sightings fill.
var profileFields = []record.Field{
	record.NameField, record.EmailField, record.LoginField, "type", "node_id", "avatar_url", "organization", "location", "created_at",
}

func profileValues(a *record.Account) []string {
	created := ""
	if seconds := unix(a.CreatedAt); seconds != 0 {
		created = strconv.FormatInt(seconds, 10)
	}
	return []string{a.Name, a.Email, a.Login, a.Type, a.NodeID, a.AvatarURL, a.Organization, a.Location, created}
}

// history is every value that one account has had.
type history []record.Sighting

// see reports whether the sighting was news.
func (h *history) see(field record.Field, value string, at int64) bool {
	for i := range *h {
		if s := &(*h)[i]; s.Field == field && s.Value == value {
			news := at < s.First || at > s.Last
			s.First, s.Last = min(s.First, at), max(s.Last, at)
			return news
		}
	}
	*h = append(*h, record.Sighting{Field: field, Value: value, First: at, Last: at})
	return true
}

// current returns the value seen last. Ties are broken so that the order of arrival never matters.
func (h history) current(field record.Field) string {
	var latest record.Sighting
	for _, s := range h {
		if s.Field == field && (latest.Value == "" || cmp.Or(
			cmp.Compare(s.Last, latest.Last), cmp.Compare(s.First, latest.First), cmp.Compare(s.Value, latest.Value)) > 0) {
			latest = s
		}
	}
	return latest.Value
}

func (b *batchWrite) putSightings(ctx context.Context, batch *record.Batch) error {
	for i := range batch.Accounts {
		if id := b.accounts[batch.Accounts[i].Key]; id != 0 {
			b.tallies.of(id, b.source.ID)
		}
	}
	news, err := b.accounts.putSightings(ctx, b.tx, batch.Accounts)
	b.changed = b.changed || news
	return err
}

// putSightings adds to the histories of accounts that the cache has, and reports whether any grew.
func (ids accountIDs) putSightings(ctx context.Context, tx *Tx, accounts []record.Account) (bool, error) {
	histories := map[int64]*history{}
	for i := range accounts {
		if key := accounts[i].Key; !key.IsZero() && !key.IsSignature() {
			histories[ids[key]] = &history{}
		}
	}
	if len(histories) == 0 {
		return false, nil
	}
	var id int64
	var s record.Sighting
	err := tx.each(ctx, []param{&id, &s.Field, &s.Value, &s.First, &s.Last}, func() { *histories[id] = append(*histories[id], s) },
		"SELECT account_id, field, value, first_seen, last_seen FROM sighting WHERE account_id = ANY($1)", sortedKeys(histories))
	if err != nil {
		return false, err
	}
	grown := map[int64]history{}
	for i := range accounts {
		id := ids[accounts[i].Key]
		for field, value := range profileValues(&accounts[i]) {
			if h := histories[id]; h != nil && value != "" && h.see(profileFields[field], record.Text(value), unix(accounts[i].SeenAt)) {
				grown[id] = *h
			}
		}
	}
	if len(grown) == 0 {
		return false, nil
	}
	return true, tx.replaceHistories(ctx, grown)
}

func (tx *Tx) replaceHistories(ctx context.Context, histories map[int64]history) error {
	ids := sortedKeys(histories)
	if _, err := tx.exec(ctx, "DELETE FROM sighting WHERE account_id = ANY($1)", ids); err != nil {
		return err
	}
	type owned struct {
		account int64
		record.Sighting
	}
	var sightings []owned
	for _, id := range ids {
		for _, s := range histories[id] {
			sightings = append(sightings, owned{id, s})
		}
	}
	err := tx.insert(ctx, "sighting", "account_id, field, value, folded, first_seen, last_seen", rowsOf(sightings, func(r *row, s *owned) {
		r.int(s.account).text(string(s.Field)).text(s.Value).text(record.FoldAddress(s.Value)).int(s.First).int(s.Last)
	}))
	if err != nil {
		return err
	}
	return tx.repeat(ctx, `
		UPDATE account SET name = $2, email = $3, login = $4, type = $5, node_id = $6, avatar_url = $7, organization = $8,
			location = $9, created_at = $10, folded_name = $11, address = $12
		WHERE id = $1`,
		rowsOf(ids, func(r *row, id *int64) {
			h := histories[*id]
			r.int(*id)
			for _, field := range profileFields[:len(profileFields)-1] {
				r.text(h.current(field))
			}
			created, _ := strconv.ParseInt(h.current("created_at"), 10, 64) // 0 if never seen
			r.int(created).text(record.FoldName(h.current(record.NameField))).text(record.FoldAddress(h.current(record.EmailField)))
		}))
}
