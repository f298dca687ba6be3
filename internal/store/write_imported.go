package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
)

// profile is what an import says about an account. A source's sightings outrank it.
type profile struct {
	name, email, login, avatarURL, organization string
	createdAt                                   int64
}

func importedProfiles(r *roster.Roster) map[record.AccountKey]profile {
	profiles := make(map[record.AccountKey]profile, len(r.Users)+len(r.Accounts))
	for id, user := range r.Users {
		profiles[record.RosterKey(id)] = profile{name: user.Name, email: user.Email}
	}
	for _, individual := range r.Individuals {
		for _, identity := range individual.Members() {
			profiles[identity.Key()] = profile{name: identity.Name, email: identity.Email, login: identity.Username}
		}
	}
	for _, id := range sortedKeys(r.Accounts) {
		a := r.Accounts[id]
		key := r.Key(a)
		created, _ := time.Parse(time.DateOnly, a.CreatedDate) // zero if unknown
		p := profile{a.FullName, a.Email, a.UserName, a.AvatarURL, a.Organization, unix(created)}
		if key.System == record.Jira {
			p.login = "" // DevLake repeats the display name there
		}
		profiles[key] = p
	}
	return profiles
}

type keptAccount struct {
	id      int64
	sighted bool
	profile
}

func (tx *Tx) keptAccounts(ctx context.Context) (map[record.AccountKey]keptAccount, error) {
	kept := map[record.AccountKey]keptAccount{}
	var a keptAccount
	var system, host, key string
	fields := []param{&a.id, &system, &host, &key, &a.name, &a.email, &a.login, &a.avatarURL, &a.organization, &a.createdAt, &a.sighted}
	err := tx.each(ctx, fields, func() { kept[storedKey(system, host, key, a.name, a.email)] = a }, `
		SELECT id, system, host, key, name, email, login, avatar_url, organization, created_at,
			EXISTS (SELECT 1 FROM sighting s WHERE s.account_id = a.id)
		FROM account a WHERE kept = 1`)
	return kept, err
}

// keepAccounts makes the kept accounts exactly the wanted ones. One that is wanted no more loses
// the values that the import gave it.
func (tx *Tx) keepAccounts(ctx context.Context, wanted map[record.AccountKey]profile) error {
	kept, err := tx.keepMissing(ctx, wanted)
	if err != nil {
		return err
	}
	var dropped []int64
	outdated := map[int64]profile{}
	for key, account := range kept {
		want, keep := wanted[key]
		if !keep {
			dropped = append(dropped, account.id)
		}
		// A roster entry that is not kept is nowhere to be seen, so its values can stay.
		if want != account.profile && !account.sighted && !key.IsSignature() && (keep || key.System != record.Roster) {
			outdated[account.id] = want
		}
	}
	if len(dropped) > 0 {
		if _, err := tx.exec(ctx, "UPDATE account SET kept = 0 WHERE id = ANY($1)", dropped); err != nil {
			return err
		}
	}
	if len(outdated) == 0 {
		return nil
	}
	return tx.repeat(ctx, `
		UPDATE account SET name = $2, email = $3, login = $4, avatar_url = $5, organization = $6, created_at = $7, folded_name = $8, address = $9
		WHERE id = $1`, rowsOf(sortedKeys(outdated), func(r *row, id *int64) {
		p := outdated[*id]
		r.int(*id).text(p.name).text(p.email).text(p.login).text(p.avatarURL).text(p.organization).int(p.createdAt).
			text(record.FoldName(p.name)).text(record.FoldAddress(p.email))
	}))
}

// keepMissing keeps the wanted accounts that were not kept, and returns all that are.
func (tx *Tx) keepMissing(ctx context.Context, wanted map[record.AccountKey]profile) (map[record.AccountKey]keptAccount, error) {
	kept, err := tx.keptAccounts(ctx)
	ids := accountIDs{}
	var missing []record.AccountKey
	for key := range wanted {
		if kept[key].id == 0 && ids.claim(key) {
			missing = append(missing, key)
		}
	}
	if err != nil || len(missing) == 0 {
		return kept, err
	}
	// In order, the rows fill the index of public ids from one end.
	slices.SortFunc(missing, func(a, b record.AccountKey) int { return strings.Compare(a.Key, b.Key) })
	if err := ids.ensureKept(ctx, tx, missing, wanted); err != nil {
		return nil, err
	}
	numbers := make([]int64, len(missing))
	for i, key := range missing {
		numbers[i] = ids[key]
	}
	if _, err := tx.exec(ctx, "UPDATE account SET kept = 1 WHERE kept = 0 AND id = ANY($1)", numbers); err != nil {
		return nil, err
	}
	return tx.keptAccounts(ctx)
}
