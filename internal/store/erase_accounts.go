package store

import (
	"context"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/record"
)

// storedAccount is a row of account, with its standing and every value that it has had.
type storedAccount struct {
	id int64
	erasure.Profile
	current record.Account
	history history
}

func (r Reader) storedAccounts(ctx context.Context) ([]*storedAccount, error) {
	var accounts []*storedAccount
	byID := map[int64]*storedAccount{}
	var a storedAccount
	var system, host, key string
	var owns int64
	c := &a.current
	err := r.scan(ctx, []param{&a.id, &a.ID, &system, &host, &key, &c.Name, &c.Email, &c.Login, &c.Organization, &c.Location, (*string)(&a.Kind), &a.Person, &owns}, func() {
		a.Key = storedKey(system, host, key, c.Name, c.Email)
		c.Key, a.Owns = a.Key, owns == 1
		byID[a.id] = new(a)
		accounts = append(accounts, byID[a.id])
	}, `SELECT a.id, a.public_id, a.system, a.host, a.key, a.name, a.email, a.login, a.organization, a.location,
			COALESCE(s.kind, ''), COALESCE(s.cntrb_id, ''), CASE WHEN s.alias IS NULL THEN 0 ELSE 1 END
		FROM account a LEFT JOIN standing s ON s.id = a.id ORDER BY a.public_id`)
	if err != nil {
		return nil, err
	}
	var id int64
	var s record.Sighting
	err = r.scan(ctx, []param{&id, (*string)(&s.Field), &s.Value, &s.First, &s.Last}, func() { byID[id].history = append(byID[id].history, s) },
		"SELECT account_id, field, value, first_seen, last_seen FROM sighting")
	for _, a := range accounts {
		a.gatherIdentifiers()
	}
	return accounts, err
}

func (a *storedAccount) gatherIdentifiers() {
	c := a.current
	if login, ok := a.Key.NamedLogin(); ok {
		a.Logins, a.GitHub = []string{login}, []string{login}
		return
	} else if a.Key.IsSignature() {
		c.Name, c.Email = a.Key.NameAndEmail()
	}
	values := map[record.Field]*[]string{record.NameField: &a.Names, record.EmailField: &a.Addresses, record.LoginField: &a.Logins}
	current := history{{Field: record.NameField, Value: c.Name}, {Field: record.EmailField, Value: c.Email}, {Field: record.LoginField, Value: c.Login}}
	for _, s := range append(current, a.history...) {
		if list := values[s.Field]; list != nil && s.Value != "" && !slices.Contains(*list, s.Value) {
			*list = append(*list, s.Value)
		}
	}
	if a.Key.Host == record.GitHubHost {
		a.GitHub = a.Logins
	}
}

// ErasureWorld returns what the erasure of some accounts, given by their public ids, is planned from.
func (r Reader) ErasureWorld(ctx context.Context, ids []string) (*erasure.World, error) {
	accounts, err := r.storedAccounts(ctx)
	if err != nil {
		return nil, err
	}
	w := &erasure.World{}
	addresses, logins := []string{}, []string{}
	for _, a := range accounts {
		if w.Profiles = append(w.Profiles, a.Profile); slices.Contains(ids, a.ID) {
			for _, address := range a.Addresses {
				addresses = append(addresses, escape(record.FoldAddress(address)))
			}
			for _, login := range a.GitHub {
				logins = append(logins, strings.ToLower(login))
			}
		}
	}
	var row record.Resolution
	err = r.each(ctx, []param{&row.Email, &row.Login}, func() { w.Resolutions = append(w.Resolutions, row) }, `
		SELECT email, login FROM email_resolution WHERE email = ANY($1) OR lower(login) = ANY($2)
			OR lower(login) IN (SELECT lower(login) FROM email_resolution WHERE email = ANY($1))
		ORDER BY CASE WHEN email = ANY($1) THEN 0 ELSE 1 END, email`, addresses, logins)
	if err != nil {
		return nil, err
	}
	if w.Mailmap, err = r.column[string](ctx, "SELECT DISTINCT value FROM evidence WHERE type = $1 ORDER BY 1", string(record.MailmapLine)); err != nil {
		return nil, err
	}
	for i, line := range w.Mailmap {
		w.Mailmap[i] = unescape(line)
	}
	w.PullLogins, err = r.column[string](ctx, "SELECT DISTINCT value FROM evidence WHERE type = $1 AND account_id IN (SELECT id FROM account WHERE public_id = ANY($2))", string(record.PullLogin), ids)
	if err != nil {
		return nil, err
	}
	if w.Rules, err = r.automationRules(ctx); err != nil {
		return nil, err
	}
	w.Decisions, err = r.AllDecisions(ctx)
	return w, err
}

// eraseAccounts gives accounts the keys and values that they would get if they were collected now.
func (tx *Tx) eraseAccounts(ctx context.Context, list *erasure.List) error {
	accounts, err := tx.storedAccounts(ctx)
	if err != nil {
		return err
	}
	holders := map[record.AccountKey]int64{}
	for _, a := range accounts {
		holders[a.Key] = a.id
	}
	for _, a := range accounts {
		clean := list.Account(a.current)
		switch holder := holders[clean.Key]; {
		case holder == 0:
			holders[clean.Key] = a.id
			err = tx.rekeyAccount(ctx, a, clean)
		case holder != a.id:
			err = tx.foldAccount(ctx, a.id, holder, clean.Key)
		case a.Key.ErasedAlias() == "" && !a.Key.IsSignature():
			err = tx.eraseFromProfile(ctx, a, list)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) rekeyAccount(ctx context.Context, a *storedAccount, clean record.Account) error {
	key := clean.Key
	connection, err := tx.connection(ctx, key.System, key.Host)
	if err != nil {
		return err
	}
	stored, name, email := storedIdentity(key, profile{name: clean.Name})
	err = tx.repeat(ctx, `
		UPDATE account SET uuid = $2, public_id = $3, key = $4, name = $5, email = $6, folded_name = $7, address = $8,
			login = '', type = '', node_id = '', avatar_url = '', organization = '', location = '', created_at = 0, stale = 1
		WHERE id = $1`, slices.Values([]*row{new(row).int(a.id).text(key.UUID().String()).text(key.PublicID(connection)).
		text(stored).text(name).text(email).text(record.FoldName(name)).text(escape(record.FoldAddress(email)))}))
	if err != nil || key.ErasedAlias() == "" {
		return err
	}
	if len(a.history) > 0 {
		seen := history{}
		for _, s := range a.history {
			seen.see(record.NameField, name, s.First)
			seen.see(record.NameField, name, s.Last)
		}
		if err := tx.replaceHistories(ctx, map[int64]history{a.id: seen}); err != nil {
			return err
		}
	}
	return tx.forgetParticulars(ctx, a.id, key)
}

// forgetParticulars removes what activity tells of an erased account besides that it acted.
func (tx *Tx) forgetParticulars(ctx context.Context, id int64, key record.AccountKey) error {
	err := tx.execAll(ctx, []string{
		"UPDATE role SET zone = NULL WHERE account_id = $1", "DELETE FROM evidence WHERE account_id = $1 OR other_id = $1",
	}, id)
	if name, email := key.NameAndEmail(); err == nil && key.System == record.Mail {
		_, err = tx.exec(ctx, "UPDATE mail SET from_header = $2, sender_email = $3 WHERE sender = $1 AND id IN (SELECT fact_id FROM role WHERE account_id = $1)",
			id, name, email)
	}
	return err
}

// foldAccount gives an account's activity to the one that already has its new key.
func (tx *Tx) foldAccount(ctx context.Context, id, into int64, key record.AccountKey) error {
	err := tx.execAll(ctx, []string{
		`DELETE FROM role WHERE account_id = $1
			AND EXISTS (SELECT 1 FROM role twin WHERE twin.fact_id = role.fact_id AND twin.name = role.name AND twin.account_id = $2)`,
		"UPDATE mail SET sender = $2 WHERE sender = $1",
		"UPDATE role SET account_id = $2 WHERE account_id = $1",
		"UPDATE account SET stale = 1 WHERE id = $2 OR id IN (SELECT account_id FROM committer_tally WHERE committer_id = $1)",
	}, id, into)
	if err == nil {
		err = tx.execAll(ctx, []string{
			"DELETE FROM evidence WHERE account_id = $1 OR other_id = $1", "DELETE FROM tally WHERE account_id = $1",
			"DELETE FROM committer_tally WHERE account_id = $1", "DELETE FROM sighting WHERE account_id = $1", "DELETE FROM account WHERE id = $1",
		}, id)
	}
	if err != nil || key.ErasedAlias() == "" {
		return err
	}
	return tx.forgetParticulars(ctx, into, key)
}

// eraseFromProfile takes an erased person's values out of somebody else's account.
func (tx *Tx) eraseFromProfile(ctx context.Context, a *storedAccount, list *erasure.List) error {
	var kept history
	for _, s := range a.history {
		seen := a.current
		fields := map[record.Field]*string{
			record.NameField: &seen.Name, record.EmailField: &seen.Email, "organization": &seen.Organization, "location": &seen.Location,
		}
		if field := fields[s.Field]; field != nil {
			*field = s.Value
			seen = list.Account(seen)
			s.Value = *field
		}
		if s.Value != "" {
			kept = append(kept, s)
		}
	}
	if slices.Equal(kept, a.history) && list.Account(a.current) == a.current {
		return nil
	}
	return tx.replaceHistories(ctx, map[int64]history{a.id: kept})
}
