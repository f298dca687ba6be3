package resolve

import (
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

const (
	realShare  = 0.2 // of an address's activity: what other names must hold to make it shared
	mostClaims = 8   // an address with more unrelated names is shared, whatever their shares
)

// claim is the accounts at one address whose names can be one person's.
type claim struct {
	name, nick int32
	uses       []*use
	activities int32
	period
	fits      bool // the address has part of the name
	spelled   bool // or is made of it
	elsewhere bool // the name is active under another address too
}

// findOwners decides for each address which of its users it belongs to.
func (r *resolver) findOwners() {
	r.collectUses()
	for address := range int32(len(r.addresses.all)) {
		uses := r.addresses.usesOf(address)
		if r.addresses.all[address].use == usable {
			for i := range uses {
				uses[i].owner = true
			}
			if len(uses) > 1 {
				r.settleAddress(address, uses)
			}
		}
		for _, u := range uses {
			r.accounts[u.account].addressed = r.accounts[u.account].addressed || u.owner
			if r.addresses.all[address].use == excluded && !u.mapped {
				r.notes[u.account] = "A curator excluded the address " + r.addresses.shown(address) + ", so it joins nobody."
			}
		}
	}
}

func (r *resolver) settleAddress(address int32, uses []use) {
	personal, rosterEntries := r.isPersonal(address, uses)
	claims := r.claimsTo(address, uses, personal)
	if rosterEntries > 1 || len(claims) > mostClaims {
		r.share(address, uses, personal)
		return
	}
	if len(claims) < 2 {
		return
	}
	main, total := &claims[0], int32(0)
	for i := range claims {
		c := &claims[i]
		total += c.activities
		if c.fits && !main.fits && (c.activities > 0 || main.elsewhere) || c.fits == main.fits && c.activities > main.activities {
			main = c
		}
	}
	var guests []*claim
	rivalry := int32(0)
	for i := range claims {
		c := &claims[i]
		if c == main || c.activities == 0 || personal && r.isOwnersOtherName(c, main, total, address) {
			continue
		}
		if guests = append(guests, c); c.activities > 1 || !main.fits {
			rivalry += c.activities
		}
	}
	if main.activities > 0 && len(guests) > 0 && float64(rivalry) >= realShare*float64(total) {
		r.share(address, uses, personal)
		return
	}
	for _, c := range guests {
		r.turnAway(c, main, address, personal)
	}
}

// isPersonal reports whether an address is taken to be one person's, so that any handle may appear
// under it, and counts the roster entries that list it.
func (r *resolver) isPersonal(address int32, uses []use) (personal bool, rosterEntries int) {
	last := id(none)
	for _, u := range uses {
		account := &r.accounts[u.account]
		if account.Key.System == record.Roster && u.account != last {
			rosterEntries, last = rosterEntries+1, u.account
		}
	}
	for _, u := range uses {
		// A line that picks one signature out of an address says that others use it too.
		if !u.mapped && slices.ContainsFunc(r.mappings[u.account], func(m mapping) bool { return m.Exact && m.address != address }) {
			return false, rosterEntries
		}
	}
	local, _, hasHost := strings.Cut(r.addresses.texts.text(address), "@")
	if rosterEntries > 0 || r.addresses.all[address].noreply {
		return true, rosterEntries
	}
	for word := range strings.FieldsFuncSeq(withoutTag(local), func(c rune) bool { return c == '.' || c == '-' || c == '_' }) {
		if vocabulary()[word].role && (word == "team" || len(word) == len(local)) {
			return r.isOwnDomain(address, uses), 0
		}
	}
	return hasHost, 0
}

// isOwnDomain reports whether the domain of an address spells the name of one of its users.
func (r *resolver) isOwnDomain(address int32, uses []use) bool {
	label := r.addresses.domainLabel(address)
	return slices.ContainsFunc(uses, func(u use) bool {
		account := &r.accounts[u.account]
		return account.name != none && r.names.spell(label, account.name).whole > 0 || account.nick != none && r.handles.texts.text(account.nick) == label
	})
}

func (s *addresses) domainLabel(address int32) string {
	if s.all[address].domain == none {
		return ""
	}
	label, _, _ := strings.Cut(s.domainTexts.text(s.all[address].domain), ".")
	return strings.ReplaceAll(label, "-", "")
}

func withoutTag(local string) string {
	local, _, _ = strings.Cut(local, "+")
	return local
}

// localPart is the part of an address that its owner chose.
func (s *addresses) localPart(address int32) string {
	if s.all[address].noreply {
		noreply, _ := record.ParseNoreply(s.texts.text(address))
		return noreply.Login
	}
	local, _, _ := strings.Cut(s.texts.text(address), "@")
	return withoutTag(local)
}

// claimsTo groups an address's users by name. Handles count as names where the address is not
// personal or where they are too many to be one person's.
func (r *resolver) claimsTo(address int32, uses []use, personal bool) []claim {
	first := &r.accounts[uses[0].account]
	if !slices.ContainsFunc(uses[1:], func(u use) bool {
		return r.accounts[u.account].name != first.name || r.accounts[u.account].nick != first.nick
	}) {
		return nil
	}
	var claims []claim
	for _, wantName := range []bool{true, false} {
		if !wantName && personal && len(uses) <= mostClaims {
			break
		}
		fullNames := len(claims)
		for i := range uses {
			account := &r.accounts[uses[i].account]
			// A line that gives just the address vouches for the signature, whatever its name.
			vouched := uses[i].mapped && r.shownName(uses[i].account) == account.Name && !r.namedByLine(uses[i].account)
			if !vouched && (wantName && account.name != none || !wantName && account.nick != none) && len(claims) <= mostClaims {
				claims = r.addClaim(claims, &uses[i])
			}
		}
		if !wantName && personal && len(claims) <= mostClaims {
			claims = claims[:fullNames]
		}
	}
	if len(claims) > 1 {
		local := string(appendRunTogether(nil, r.addresses.localPart(address)))
		for i := range claims {
			if c := &claims[i]; c.name != none {
				s := r.names.spell(local, c.name)
				c.fits, c.spelled = s.found(), s.complete()
				c.elsewhere = r.names.all[c.name].activities > c.activities
			} else {
				c.fits = r.handles.texts.text(c.nick) == local
			}
		}
	}
	return claims
}

func (r *resolver) addClaim(claims []claim, u *use) []claim {
	account := &r.accounts[u.account]
	at := slices.IndexFunc(claims, func(c claim) bool {
		return slices.ContainsFunc(c.uses[:min(len(c.uses), mostClaims)], func(v *use) bool { return r.mayBeOne(account, &r.accounts[v.account]) })
	})
	if at < 0 {
		at, claims = len(claims), append(claims, claim{name: account.name, nick: account.nick})
	}
	c := &claims[at]
	c.uses = append(c.uses, u)
	if account.signature {
		c.activities += max(account.Activities, 1)
		c.widen(period{account.First, account.Last})
	}
	return claims
}

// isOwnersOtherName reports whether a second name at a personal address is its owner's too: a rare
// spelling that nobody else answers to, or a name that replaced the first.
func (r *resolver) isOwnersOtherName(c, main *claim, total, address int32) bool {
	if c.name == none || main.name == none {
		return true
	}
	likeness, _ := r.names.compare(c.name, main.name)
	related := likeness != unrelated
	minor := float64(c.activities) < realShare*float64(total)
	if (related || !c.elsewhere) && (r.signedOff(c, main) || r.signedOff(main, c)) {
		return true
	}
	if minor && !c.elsewhere && (related || c.fits || !main.fits) {
		return true
	}
	if related && (minor && c.spelled || main.spelled && float64(main.activities) < realShare*float64(total)) {
		return true
	}
	older, newer := main, c
	if c.before(main.period) {
		older, newer = c, main
	}
	olderName, newerName := r.names.all[older.name], r.names.all[newer.name]
	if !olderName.before(newerName.period) {
		return false
	}
	if related {
		return true
	}
	// With nothing in common between the names, the change itself must have happened at this address.
	changedHere := olderName.last == older.last && newerName.first == newer.first && (c.activities > 1 || !c.elsewhere)
	return changedHere && (c.fits || main.fits || r.addresses.all[address].mailbox || r.addresses.all[address].noreply)
}

// signedOff reports whether commits under one name were signed off under the other instead.
func (r *resolver) signedOff(author, signer *claim) bool {
	for _, u := range author.uses {
		for _, t := range r.tiesOf(u.account) {
			if t.Type == record.SignOff && slices.ContainsFunc(signer.uses, func(v *use) bool { return v.account == t.other }) {
				return true
			}
		}
	}
	return false
}

// mayBeOne reports whether two accounts at one address have names or nicks that fit each other.
func (r *resolver) mayBeOne(x, y *account) bool {
	if x.name == none {
		x, y = y, x
	}
	switch {
	case y.name != none:
		likeness, _ := r.names.compare(x.name, y.name)
		return likeness.compatible()
	case x.name != none:
		return r.names.spell(r.handles.texts.text(y.nick), x.name).found()
	}
	a, b := r.handles.texts.text(x.nick), r.handles.texts.text(y.nick)
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
