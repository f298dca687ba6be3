package resolve

import (
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// account is what the resolver has read from one record.Summary.
type account struct {
	*record.Summary
	index     record.Index
	address   int32 // its current address
	name      int32 // its full name, after the mailmap
	nick      int32 // the handle that stands where its full name would
	user      id    // the forge account whose id is in its noreply address
	kind      uint8 // its position in record.Kinds
	human     bool
	hasLogin  bool // its address or name gives a forge login
	remarked  bool // its name has a part in brackets
	named     bool // its name is no placeholder
	signature bool
	// It only stands for an imported SortingHat identity. It is no witness of its own, so no rule
	// but that of groupings reads its name, address or login.
	identity  bool
	erased    bool
	addressed bool // some address is its own
	unlinked  bool // it is only a name, and that fits several people
}

func (r *resolver) kind(a id) record.Kind { return record.Kinds[r.accounts[a].kind] }

// inOrder yields every account. Their summaries lie scattered in memory, so it reads a block of
// them ahead in a tight loop, where the processor waits for many at once.
func (r *resolver) inOrder(yield func(id) bool) {
	const block = 64
	for a := range id(len(r.accounts)) {
		if a%block == 0 {
			for _, ahead := range r.accounts[a:min(int(a)+block, len(r.accounts))] {
				r.touched += len(ahead.Key.System) + len(ahead.Login) + int(ahead.First)
				if ahead.Email != "" {
					r.touched += int(ahead.Email[0])
				}
			}
		}
		if !yield(a) {
			return
		}
	}
}

// readServices indexes the services' users, and marks those of one host, and all roster entries, as
// different people.
func (r *resolver) readServices() {
	users := 0
	for a := range r.accounts {
		if !r.accounts[a].signature {
			users++
		}
	}
	r.services, r.marks = make(map[record.AccountKey]id, users), make(map[id][]mark, users)
	hosts := map[record.AccountKey]int32{}
	for a := range id(len(r.accounts)) {
		if r.accounts[a].signature {
			continue
		}
		key := r.accounts[a].Key
		r.services[key] = a
		if key.System == record.Roster {
			r.marks[a] = []mark{{barrier: twoRosterEntries, side: a}}
		} else if key.Host != "" {
			host := record.AccountKey{System: key.System, Host: key.Host}
			if _, known := hosts[host]; !known {
				hosts[host] = int32(len(hosts))
			}
			r.marks[a] = []mark{{barrier: twoIDs, group: hosts[host], side: a}}
		}
	}
}

// readForgeLogin notes the forge account and the login that a's noreply address names, or the login
// by which a relay named it.
func (r *resolver) readForgeLogin(a id) {
	account := &r.accounts[a]
	if account.address == none {
		_, account.hasLogin = account.Key.NamedLogin()
	} else if account.hasLogin = r.addresses.all[account.address].noreply; account.hasLogin {
		noreply, _ := record.ParseNoreply(account.Email)
		if user, ok := r.services[noreply.Account]; ok && user != a && !account.identity {
			account.user = user
		}
	}
}

// forgeLogin returns the login that readForgeLogin found.
func (a *account) forgeLogin() string {
	if !a.hasLogin {
		return ""
	}
	if login, ok := a.Key.NamedLogin(); ok {
		return login
	}
	noreply, _ := record.ParseNoreply(a.Email)
	return noreply.Login
}

// isBare reports whether all that is known of an account is the id in a noreply address.
func (a *account) isBare() bool {
	return !a.signature && a.Name == "" && a.Login == "" && a.Email == "" && a.Type == "" && a.Activities == 0 && a.Key.Host != ""
}

// readNames gives each human account a full name, or failing that a nick.
func (r *resolver) readNames() {
	r.names, r.handles.texts = newNames(len(r.accounts)), newDictionary(len(r.accounts)/2, 10)
	for a := range r.inOrder {
		account := &r.accounts[a]
		raw := r.shownName(a)
		if !account.human || !account.named || account.identity {
			continue
		}
		text, remark := splitName(raw)
		account.remarked = remark != ""
		if r.isExcluded(text) || r.isExcluded(raw) {
			r.notes[a] = "A curator excluded the name " + quote(raw) + ", so it joins nobody."
			account.named = false
		} else if account.name = r.names.add(text); account.name != none {
			r.names.all[account.name].add(account.Summary)
		} else if !account.hasLogin || account.address != none {
			text, _, _ = strings.Cut(strings.TrimPrefix(text, "@"), "@")
			account.nick = r.addHandle(text)
		}
	}
}

func (n *name) add(account *record.Summary) {
	n.activities += account.Activities
	n.widen(period{account.First, account.Last})
}

// period is the time from a first activity to a last. The zero value is none.
type period struct{ first, last int64 }

func (p *period) widen(other period) {
	if p.first == 0 {
		*p = other
	} else if other.first != 0 {
		p.first, p.last = min(p.first, other.first), max(p.last, other.last)
	}
}

func (p period) before(other period) bool { return p.first != 0 && p.last < other.first }
