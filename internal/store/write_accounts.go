package store

import (
	"context"

	"github.com/whodid/whodid/internal/record"
)

// accountIDs caches the private ids of accounts. Nobody's id is 0.
type accountIDs map[record.AccountKey]int64

// claim reports whether a key is new to the cache, which ensure must then be given.
func (ids accountIDs) claim(key record.AccountKey) bool {
	if _, known := ids[key]; known || key.IsZero() {
		return false
	}
	ids[key] = 0
	return true
}

// ensure looks up distinct keys, and creates the accounts that are missing, along with the forge
// accounts that their noreply addresses name.
func (ids accountIDs) ensure(ctx context.Context, tx *Tx, keys []record.AccountKey) error {
	return ids.ensureKept(ctx, tx, keys, nil)
}

// ensureKept is ensure, and creates those that have a profile as kept, with its name, address and login.
func (ids accountIDs) ensureKept(ctx context.Context, tx *Tx, keys []record.AccountKey, profiles map[record.AccountKey]profile) error {
	if len(keys) == 0 {
		return nil
	}
	for _, key := range keys {
		if owner := noreplyOwner(key); ids.claim(owner) {
			keys = append(keys, owner)
		}
	}
	uuids := make([]string, len(keys))
	for i, key := range keys {
		uuids[i] = key.UUID().String()
	}
	stored := map[string]int64{}
	var uuid string
	var id int64
	err := tx.each(ctx, []param{&uuid, &id}, func() { stored[uuid] = id }, "SELECT uuid, id FROM account WHERE uuid = ANY($1)", uuids)
	if err != nil {
		return err
	}
	next, err := tx.nextID(ctx, "account")
	if err != nil {
		return err
	}
	var missing []newAccount
	for i, key := range keys {
		if ids[key] = stored[uuids[i]]; ids[key] == 0 {
			ids[key] = next + int64(len(missing))
			missing = append(missing, newAccount{key, uuids[i]})
		}
	}
	return ids.insert(ctx, tx, missing, profiles)
}

type newAccount struct {
	record.AccountKey
	uuid string
}

func (ids accountIDs) insert(ctx context.Context, tx *Tx, accounts []newAccount, profiles map[record.AccountKey]profile) error {
	connections := map[record.AccountKey]string{}
	hostOf := func(a *newAccount) record.AccountKey { return record.AccountKey{System: a.System, Host: a.Host} }
	for i := range accounts {
		host := hostOf(&accounts[i])
		if _, known := connections[host]; !known {
			var err error
			if connections[host], err = tx.connection(ctx, host.System, record.Text(host.Host)); err != nil {
				return err
			}
		}
	}
	return tx.insert(ctx, "account", "id, uuid, public_id, system, host, key, name, email, folded_name, address, noreply_id, kept, login",
		rowsOf(accounts, func(r *row, a *newAccount) {
			imported, kept := profiles[a.AccountKey]
			key, name, email := storedIdentity(a.AccountKey, imported)
			login := imported.login
			if a.IsSignature() {
				login = ""
			}
			r.int(ids[a.AccountKey]).text(a.uuid).text(a.PublicID(connections[hostOf(a)])).text(string(a.System)).text(a.Host).
				text(key).text(name).text(email).text(record.FoldName(name)).text(escape(record.FoldAddress(email))).
				id(ids[noreplyOwner(a.AccountKey)]).flag(kept).text(login)
		}))
}

// storedIdentity gives the columns that storedKey reads.
func storedIdentity(account record.AccountKey, imported profile) (key, name, email string) {
	key, name, email = escape(account.Key), imported.name, imported.email
	if account.IsSignature() {
		if name, email = account.NameAndEmail(); record.Text(name) == name && record.Text(email) == email {
			key = ""
		}
	}
	return key, name, email
}

// noreplyOwner returns the forge account that a signature's address names by its id, or nobody.
func noreplyOwner(key record.AccountKey) record.AccountKey {
	if key.IsSignature() {
		_, email := key.NameAndEmail()
		if noreply, ok := record.ParseNoreply(email); ok && noreply.Account.Key != "" {
			return noreply.Account
		}
	}
	return record.AccountKey{}
}

// storedKey is the inverse of what insert writes.
func storedKey(system, host, key, name, email string) record.AccountKey {
	stored := record.AccountKey{System: record.System(system), Host: host, Key: unescape(key)}
	if stored.IsSignature() && key == "" {
		stored.Key = name + "\x00" + email
	}
	return stored
}
