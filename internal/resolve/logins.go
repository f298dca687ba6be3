package resolve

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// logins knows who has held each login. A login can be given up and taken by somebody else, so
// on its own it names a user only for a time.
type logins struct {
	holders map[loginKey][]holder
	keys    []loginKey // in the order first seen
	held    map[id][]string
}

type loginKey struct {
	system      record.System
	host, login string
}

// holder is a user who had a login, and when that was seen.
type holder struct {
	user id
	period
}

func gitHubLogin(login string) loginKey {
	return loginKey{record.GitHub, record.GitHubHost, record.FoldAddress(login)}
}

// readLogins gathers the logins that services showed, and those in noreply addresses.
func (r *resolver) readLogins() *logins {
	users := len(r.services)
	l := &logins{make(map[loginKey][]holder, users), make([]loginKey, 0, users), make(map[id][]string, users)}
	for a := range id(len(r.accounts)) {
		account := &r.accounts[a]
		if !account.signature && !account.identity {
			l.add(a, account.Key, account.Login, period{})
			for _, s := range sightings(account.Summary, record.LoginField) {
				l.add(a, account.Key, s.Value, period{s.First, s.Last})
			}
		}
		if account.user != none {
			l.add(account.user, r.accounts[account.user].Key, account.forgeLogin(), period{account.First, account.Last})
		}
	}
	return l
}

// impliedLogin returns the login that addresses give to an account with none of its own.
func (r *resolver) impliedLogin(a id) string {
	switch account := &r.accounts[a]; {
	case account.signature && account.hasLogin:
		return record.Text(account.forgeLogin())
	case account.signature:
		return record.Text(r.resolved[a])
	case account.Login == "":
		return record.Text(r.latestLogin(a))
	}
	return ""
}

func (l *logins) add(user id, account record.AccountKey, login string, seen period) {
	if login == "" {
		return
	}
	key := loginKey{account.System, account.Host, record.FoldAddress(login)}
	holders := l.holders[key]
	if at := slices.IndexFunc(holders, func(h holder) bool { return h.user == user }); at >= 0 {
		holders[at].widen(seen)
		return
	}
	if holders == nil {
		l.keys = append(l.keys, key)
	}
	l.holders[key], l.held[user] = append(holders, holder{user, seen}), append(l.held[user], login)
}

func (r *resolver) holdersOfOwn(user id, login string) []holder {
	return r.logins().holders[loginKey{r.accounts[user].Key.System, r.accounts[user].Key.Host, record.FoldAddress(login)}]
}

func (r *resolver) latestLogin(user id) (latest string) {
	held, lastSeen := r.logins().held[user], int64(math.MinInt64)
	if len(held) == 1 {
		return held[0]
	}
	for _, login := range held {
		for _, h := range r.holdersOfOwn(user, login) {
			if h.user == user && h.last > lastSeen {
				latest, lastSeen = login, h.last
			}
		}
	}
	return latest
}

// existedAt returns the holders whose account is not known to be younger than the time.
func (r *resolver) existedAt(holders []holder, at int64) []holder {
	return slices.DeleteFunc(slices.Clone(holders), func(h holder) bool { return at != 0 && r.accounts[h.user].CreatedAt > at })
}

// joinByLogin applies the evidence that gives a github.com login without its id.
func (r *resolver) joinByLogin() {
	// Evidence from before and after a holder's account was created is about two people.
	type tenure struct {
		login   loginKey
		holders int
	}
	firstOf := map[tenure]id{}
	meet := func(l link, login string, at int64, chosen func([]holder) id) {
		key := gitHubLogin(login)
		if r.isExcluded(login) {
			return
		}
		holders := r.logins().holders[key]
		existing := r.existedAt(holders, at)
		if l.b = chosen(existing); l.b != none {
			r.joinOrHint(l)
			return
		}
		for _, h := range existing {
			r.hint(l.a, h.user, l.reason, "More than one user has had that login.")
		}
		if other, ok := firstOf[tenure{key, len(existing)}]; !ok {
			firstOf[tenure{key, len(existing)}] = l.a
		} else if l.b = other; len(existing) == 0 {
			r.joinOrHint(l)
		} else {
			r.hint(l.a, l.b, l.reason, "More than one user has had that login.")
		}
	}
	r.eachResolution(func(a id, resolution record.Resolution) {
		shown, login := record.Text(resolution.Email), record.Text(resolution.Login)
		reason := "The address " + shown + " resolved to the GitHub login " + login + " (" + resolution.Source + ", " + day(resolution.At) + ")."
		meet(link{a, none, byResolution, reason, shown, login}, login, resolution.At, func(existing []holder) id {
			if len(existing) == 1 && len(r.logins().holders[gitHubLogin(login)]) == 1 {
				return existing[0].user
			}
			return none
		})
	})
	for a := range id(len(r.accounts)) {
		if login := r.bareLogin(a); login != "" {
			account := &r.accounts[a]
			l := link{a, none, byLogin, "Both have the GitHub login " + login + ".", r.label(a), login}
			if account.address != none {
				l.rule, l.evidence = byNoreply, r.addresses.shown(account.address)
			}
			meet(l, login, account.First, func(existing []holder) id { return holderDuring(existing, period{account.First, account.Last}) })
		}
	}
}

// bareLogin returns the login of a signature that has GitHub's older noreply form, or that a relay
// named by login.
func (r *resolver) bareLogin(a id) string {
	account := &r.accounts[a]
	if !account.hasLogin || account.user != none || !account.human || !account.signature || account.address != none && !r.owns(a, account.address) {
		return ""
	}
	if noreply, _ := record.ParseNoreply(account.Email); noreply.Account.Key != "" {
		return ""
	}
	return record.Text(account.forgeLogin())
}

func (r *resolver) owns(a id, address int32) bool {
	uses := r.addresses.usesOf(address)
	at, found := slices.BinarySearchFunc(uses, a, func(u use, a id) int { return cmp.Compare(u.account, a) })
	return found && uses[at].owner
}

// holderDuring returns the only holder that a login can have had in a period, or none.
func holderDuring(holders []holder, used period) id {
	if len(holders) == 1 {
		return holders[0].user
	}
	for _, h := range holders {
		// Another user can have had it then, unless this one was seen with it in between.
		if !slices.ContainsFunc(holders, func(other holder) bool {
			wasLater := used.before(other.period) && h.before(other.period) && h.last >= used.last
			wasEarlier := other.before(used) && other.before(h.period) && h.first <= used.first
			return other.user != h.user && !wasLater && !wasEarlier
		}) {
			return h.user
		}
	}
	return none
}

// joinOrHint makes a link that rests on a login, unless ids or names show it to be somebody else's.
func (r *resolver) joinOrHint(l link) {
	x, y := &r.accounts[l.a], &r.accounts[l.b]
	if !y.human {
		return
	}
	if l.rule != byResolution && x.name != none && y.name != none {
		if likeness, _ := r.names.compare(x.name, y.name); likeness == unrelated && !r.loginFits(l.value, x.name) {
			r.hint(l.a, l.b, l.reason, "")
			return
		}
	}
	if !r.join(l, noBarrier) {
		r.hint(l.a, l.b, l.reason, "")
	}
}

func (r *resolver) loginFits(login string, name int32) bool {
	return r.names.spell(string(appendRunTogether(nil, login)), name).complete()
}

// isNoLogin reports whether a value is what dumps and spreadsheets write for a missing one, or can be
// no login at all. Addresses that share it would be strangers.
func isNoLogin(value string) bool {
	return strings.ContainsAny(value, " \t\n/\\#?()<>") || !hasLetterOrDigit(value) ||
		slices.Contains([]string{"null", "none", "nil", "nan", "na", "unknown", "undefined", "notfound"}, record.LowerASCII(value))
}

// eachResolution yields every resolution with each owner of its address.
func (r *resolver) eachResolution(yield func(id, record.Resolution)) {
	resolutions := r.facts.Resolutions
	if len(resolutions) == 0 {
		return
	}
	byAddress := groupBy(len(r.addresses.all), len(resolutions), func(i int32) int32 {
		if isNoLogin(resolutions[i].Login) {
			return none
		}
		return r.addresses.texts.find(resolutions[i].Email)
	})
	for _, i := range byAddress.items {
		for _, u := range r.addresses.usesOf(r.addresses.texts.find(resolutions[i].Email)) {
			if u.owner && u.tie == none {
				r.resolved[u.account] = resolutions[i].Login
				yield(u.account, resolutions[i])
			}
		}
	}
}
