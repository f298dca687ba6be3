package resolve

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// joinByForgeFacts applies what services state: whose id a noreply address holds, whom a forge
// gave an address to, who a reporter became after a move, and the ids that the roster lists.
func (r *resolver) joinByForgeFacts() {
	r.joinRosterLogins()
	for address := range int32(len(r.addresses.all)) {
		uses := r.addresses.usesOf(address)
		if r.addresses.all[address].noreply {
			r.joinNoreply(address, uses)
		}
		for _, u := range uses {
			if u.tie != none && r.ties[u.tie].Type == record.Attribution {
				r.joinAttributed(u, uses)
			}
		}
	}
	for t := range r.tiesOfType(record.MovedReporter) {
		if t.other != none && r.accounts[t.account].human && r.accounts[t.other].human {
			ticket := record.Text(t.Value)
			reason := "They are the reporter of " + ticket + " before and after its move to " + r.accounts[t.other].Key.Host + "."
			r.join(link{t.account, t.other, byMovedReporter, reason, ticket, ticket}, twoIDs)
		}
	}
}

// speaksFor reports whether what a forge says of an address, that it is this user's, holds for one
// account that has it. On a shared address that takes the user's name as well.
func (r *resolver) speaksFor(user id, u use, login string) bool {
	if u.account == user || u.tie != none && r.ties[u.tie].Type == record.Attribution || !r.accounts[user].human {
		return false
	}
	if r.addresses.all[u.address].use != shared {
		return u.owner
	}
	name, own := r.accounts[u.account].name, r.accounts[user].name
	if name == none || own == none {
		return name != none && r.loginFits(login, name)
	}
	likeness, _ := r.names.compare(name, own)
	return likeness >= fuller
}

func (r *resolver) joinNoreply(address int32, uses []use) {
	noreply, _ := record.ParseNoreply(r.addresses.texts.text(address))
	user, known := r.services[noreply.Account]
	if !known {
		return
	}
	shown := r.addresses.shown(address)
	for _, u := range uses {
		if r.speaksFor(user, u, noreply.Login) {
			r.join(link{u.account, user, byNoreply, "The noreply address holds the id of this forge account.", shown, shown}, twoIDs)
		}
	}
}

func (r *resolver) joinAttributed(attributed use, uses []use) {
	t, user, shown := r.ties[attributed.tie], attributed.account, r.addresses.shown(attributed.address)
	reason := r.accounts[user].Key.Host + " gave the address " + shown + " to this user"
	if t.At != 0 {
		reason += " on " + day(t.At)
	}
	if t.Detail != "" {
		reason += " (strategy: " + record.Text(t.Detail) + ")"
	}
	evidence := shown
	if t.Ref != "" {
		evidence = record.Text(t.Ref)
	}
	for _, u := range uses {
		if !r.speaksFor(user, u, r.accounts[user].Login) {
			continue
		}
		if r.isOutdated(attributed) {
			r.hint(u.account, user, reason+".", "The forge has since given the address to another user.")
		} else {
			r.join(link{u.account, user, byAttribution, reason + ".", evidence, shown}, twoIDs)
		}
	}
}

// isOutdated reports whether a forge has given the address to another of its users since this one had it.
func (r *resolver) isOutdated(u use) bool {
	if r.accounts[u.account].signature {
		return false
	}
	key, uses := r.accounts[u.account].Key, r.addresses.usesOf(u.address)
	attributedAt := func(v use) (int64, bool) {
		if v.tie == none || r.ties[v.tie].Type != record.Attribution {
			return 0, false
		}
		return r.ties[v.tie].At, true
	}
	latest := int64(-1)
	for _, own := range uses {
		if at, ok := attributedAt(own); ok && own.account == u.account {
			latest = max(latest, at)
		}
	}
	return slices.ContainsFunc(uses, func(v use) bool {
		at, ok := attributedAt(v)
		other := r.accounts[v.account].Key
		return ok && v.account != u.account && other.System == key.System && other.Host == key.Host && at >= latest
	})
}

// joinRosterLogins joins a roster entry to the users whose login or id it lists.
func (r *resolver) joinRosterLogins() {
	var byKey map[loginKey][]id
	for t := range r.tiesOfType(record.RosterLogin) {
		if byKey == nil {
			byKey = r.usersByLoginOrID()
		}
		value := record.Text(t.Value)
		users := byKey[loginKey{system: record.System(t.Detail), login: record.FoldAddress(t.Value)}]
		reason := "The roster lists " + quote(value) + " for " + t.Detail + "."
		for _, user := range users {
			switch {
			case r.isExcluded(value) || !r.accounts[t.account].human:
			case len(users) > 1:
				r.hint(t.account, user, reason, "More than one user has that login.")
			default:
				r.join(link{user, t.account, byRoster, reason, value, value}, twoIDs)
			}
		}
	}
}

// usersByLogin indexes the holders of each login without regard to their host.
func (r *resolver) usersByLogin() map[loginKey][]id {
	users := map[loginKey][]id{}
	for _, key := range r.logins().keys {
		anyHost := loginKey{system: key.system, login: key.login}
		for _, h := range r.logins().holders[key] {
			users[anyHost] = appendNew(users[anyHost], h.user)
		}
	}
	return users
}

// usersByLoginOrID indexes human users without regard to their host, which the roster does not give.
func (r *resolver) usersByLoginOrID() map[loginKey][]id {
	users := r.usersByLogin()
	for a := range id(len(r.accounts)) {
		if key := r.accounts[a].Key; !r.accounts[a].signature {
			anyHost := loginKey{system: key.System, login: record.FoldAddress(key.Key)}
			users[anyHost] = appendNew(users[anyHost], a)
		}
	}
	for key, list := range users {
		users[key] = slices.DeleteFunc(list, func(a id) bool { return !r.accounts[a].human })
	}
	return users
}
