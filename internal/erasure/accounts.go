package erasure

import (
	"cmp"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// owner returns the alias of the erased person whose account the key is, or "".
func (l *List) owner(key record.AccountKey) string {
	id := key.UUID().String()
	if alias := cmp.Or(key.ErasedAlias(), l.find(accountKind, id).Alias); alias != "" || !key.IsSignature() || l.find(sparedKind, id).Alias != "" {
		return alias
	}
	if login, ok := key.NamedLogin(); ok {
		return l.find(loginKind, strings.ToLower(login)).Alias
	}
	name, email := key.NameAndEmail()
	if email == "" {
		return record.Sender(l.label(name), "").ErasedAlias()
	}
	noreply, _ := record.ParseNoreply(email)
	switch alias := l.addressOwner(email); {
	case alias != "" || noreply.Account.IsZero():
		return alias
	case noreply.Account.Key != "":
		return l.find(accountKind, noreply.Account.UUID().String()).Alias
	}
	return l.find(loginKind, strings.ToLower(noreply.Login)).Alias
}

// anonymousKey gives each account a key of its own, so that counts stay as they were. Those that a
// relay names get the key that its cleaned text gives when it is read again.
func (l *List) anonymousKey(key record.AccountKey, alias string) record.AccountKey {
	_, email := key.NameAndEmail()
	if _, ok := key.NamedLogin(); ok {
		return record.NamedLogin(alias)
	} else if key.System == record.Mail && email == "" {
		return record.NamedPerson(alias)
	}
	id := alias + "-" + l.token(accountKind, key.UUID().String())[:8]
	if key.System == record.SortingHat && strings.HasPrefix(key.Key, record.ProfileKey("").Key) {
		return record.ProfileKey(id)
	} else if key.Key = id; key.IsSignature() {
		key.Key += "\x00" + l.anonymousAddress(email)
	}
	return key
}

// Key returns the key that an account has once the erased are taken out of it.
func (l *List) Key(key record.AccountKey) record.AccountKey {
	clean, known := l.keys[key]
	if !known {
		if clean = l.cleanKey(key); l.keys == nil {
			l.keys = map[record.AccountKey]record.AccountKey{}
		}
		l.keys[key] = clean
	}
	return clean
}

func (l *List) cleanKey(key record.AccountKey) record.AccountKey {
	if key.IsZero() || key.ErasedAlias() != "" {
		return key
	} else if alias := l.owner(key); alias != "" {
		return l.anonymousKey(key, alias)
	} else if !key.IsSignature() {
		return key
	}
	name, email := key.NameAndEmail()
	name, email = l.othersIdentity(l.relayedName(name), email)
	key.Key = name + "\x00" + email
	return key
}

// relayedName cleans "Jan Visser (Jira)" and "jan (via GitHub)", even if a namesake has the name too.
func (l *List) relayedName(name string) string {
	if person, remark, ok := strings.Cut(name, " ("); ok {
		if remark := strings.ToLower(remark); strings.HasSuffix(remark, "jira)") {
			return cmp.Or(l.owner(record.NamedPerson(person)), person) + name[len(person):]
		} else if remark == "via github)" {
			return cmp.Or(l.owner(record.NamedLogin(person)), person) + name[len(person):]
		}
	}
	return name
}

// othersIdentity cleans the name and address of an account that is not known to be an erased
// person's. One that turns up under their very name loses it, and stays a person of its own.
func (l *List) othersIdentity(name, email string) (string, string) {
	clean := l.label(name)
	switch {
	case l.addressOwner(email) != "":
		email = "shared-" + strings.TrimSuffix(l.anonymousAddress(email), record.ErasedDomain) + "@invalid"
	case clean != name || name == "":
		email = l.label(email)
	}
	if clean != name && len(foldedWords(clean)) == len(foldedWords(record.AliasPrefix))+1 {
		clean = ""
	}
	return clean, email
}

// Account cleans a sighting of a service's user.
func (l *List) Account(a record.Account) record.Account {
	a.Key = l.Key(a.Key)
	if alias := a.Key.ErasedAlias(); alias != "" {
		return record.Account{Key: a.Key, Name: alias, SeenAt: a.SeenAt}
	}
	a.Name, a.Email = l.othersIdentity(a.Name, a.Email)
	a.Organization, a.Location = l.label(a.Organization), l.label(a.Location)
	return a
}

// LearnAccount takes in what a sighting tells: that an account is an erased person's, what else
// they are called, or that somebody else has one of their names.
func (l *List) LearnAccount(a record.Account) {
	if a.Key.IsZero() || a.Key.ErasedAlias() != "" || l.find(sparedKind, a.Key.UUID().String()).Alias != "" {
		return
	}
	alias, onGitHub := l.owner(a.Key), a.Key.System == record.GitHub && a.Key.Host == record.GitHubHost
	if a.Key.IsSignature() {
		a.Name, a.Email = a.Key.NameAndEmail()
	} else {
		alias = cmp.Or(alias, l.addressOwner(a.Email), l.handleOwner(a))
		if onGitHub {
			alias = cmp.Or(alias, l.find(claimKind, strings.ToLower(a.Login)).Alias)
		}
	}
	if alias == "" {
		l.learnShared(a)
		return
	}
	e := entry{l, alias, true}
	e.account(a.Key)
	e.phrase(a.Name, Own)
	if a.Login != "" {
		e.phrase(a.Login, Mentioned)
		if onGitHub {
			e.mark(loginKind, strings.ToLower(a.Login))
		}
	}
}

// handleOwner recognizes a user by an erased login that no chance explains, under their name or none.
func (l *List) handleOwner(a record.Account) string {
	m := l.find(phraseKind, strings.Join(foldedWords(a.Login), " "))
	if m.Reach == Everywhere && l.label(a.Login) != a.Login && (a.Name == "" || l.label(a.Name) != a.Name) {
		return m.Alias
	}
	return ""
}

// learnShared narrows the reach of the erased words that another person has in their own name.
func (l *List) learnShared(a record.Account) {
	if a.Name == "" || l.label(a.Name) != a.Name {
		return
	}
	l.replacePhrases(a.Name+"\n\n"+a.Login+"\n\n"+l.replaceAddresses(a.Email), func(m Mark, at occurrence) bool {
		if m.Reach > Mentioned && m.Words == 1 {
			entry{l, m.Alias, true}.mark(sharedKind, fold(at.text()))
		}
		return false
	})
}
