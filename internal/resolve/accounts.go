package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// account is what the resolver has read from one record.Summary.
type account struct {
	*record.Summary
	index     record.Index
	address   int32 // its current address
	name      int32 // its full name, after the mailmap
	nick      int32 // the handle that stands where its full name would
	human     bool
	named     bool // its name is no placeholder
	signature bool
	addressed bool // some address is its own
	unlinked  bool // it is only a name, and that fits several people
}

func (r *resolver) standing(a id) *record.Standing { return &r.out.Standings[r.accounts[a].index] }

func (r *resolver) warn(a id, text string) {
	r.out.Warnings = append(r.out.Warnings, record.Warning{Account: r.accounts[a].index, Text: text})
}

// label shows an account in a sentence.
func (r *resolver) label(a id) string {
	account := r.accounts[a].Summary
	switch key := account.Key; {
	case key.IsSignature() && account.Email == "":
		return record.Text(account.Name)
	case key.IsSignature():
		return record.Text(strings.TrimSpace(account.Name + " <" + account.Email + ">"))
	case key.System == record.Roster:
		return record.Text("roster entry " + key.Key)
	default:
		return record.Text(cmp.Or(key.Host, string(key.System)) + " user " + cmp.Or(account.Login, key.Key))
	}
}

// quote shows somebody's text in a sentence.
func quote(text string) string { return `"` + record.Text(text) + `"` }

func day(unix int64) string { return time.Unix(unix, 0).UTC().Format(time.DateOnly) }

func count(n int32, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(int(n)) + " " + noun
}

// serviceUsers finds the accounts that are not signatures.
type serviceUsers map[record.AccountKey]id

// readServices indexes the services' users, and marks those of one host, and all roster entries, as
// different people.
func (r *resolver) readServices() {
	r.services = serviceUsers{}
	hosts := map[record.AccountKey]int32{}
	for a := range id(len(r.accounts)) {
		key := r.accounts[a].Key
		if r.accounts[a].signature = key.IsSignature(); key.IsSignature() {
			continue
		}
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

// forgeUserOf returns the forge account that a's noreply address names by its id.
func (r *resolver) forgeUserOf(a id) (user id, login string) {
	if address := r.accounts[a].address; address != none && r.addresses.all[address].noreply {
		noreply, _ := record.ParseNoreply(r.accounts[a].Email)
		if user, ok := r.services[noreply.Account]; ok && user != a {
			return user, noreply.Login
		}
		return none, noreply.Login
	}
	login, _ = r.accounts[a].Key.NamedLogin()
	return none, login
}

// isBare reports whether all that is known of an account is the id in a noreply address.
func (a *account) isBare() bool {
	return !a.signature && a.Name == "" && a.Login == "" && a.Email == "" && a.Type == "" && a.Activities == 0 && a.Key.Host != ""
}

// projects numbers the projects in the order of their names.
type projects struct {
	ofSource []int32
	sizes    []int32 // how many accounts each has
}

func (r *resolver) readProjects() {
	var names []string
	for _, source := range r.facts.Sources {
		names = append(names, source.Project)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	r.projects.sizes = make([]int32, len(names))
	for _, source := range r.facts.Sources {
		project, _ := slices.BinarySearch(names, source.Project)
		r.projects.ofSource = append(r.projects.ofSource, int32(project))
	}
	var seenIn []int32
	for i := range r.facts.Accounts {
		seenIn = r.projects.appendOf(seenIn[:0], &r.facts.Accounts[i])
		for _, project := range seenIn {
			r.projects.sizes[project]++
		}
	}
}

func (p *projects) appendOf(list []int32, account *record.Summary) []int32 {
	for _, source := range account.Sources {
		list = appendNew(list, p.ofSource[source])
	}
	return list
}

// readNames gives each human account a full name, or failing that a nick.
func (r *resolver) readNames() {
	r.names, r.handles.texts = newNames(len(r.accounts)), newDictionary(len(r.accounts)/2, 10)
	for a := range id(len(r.accounts)) {
		account := &r.accounts[a]
		raw := r.shownName(a)
		if !account.human || !account.named {
			continue
		}
		text, _ := splitName(raw)
		if r.isExcluded(text) || r.isExcluded(raw) {
			r.standing(a).Note = "A curator excluded the name " + quote(raw) + ", so it joins nobody."
			account.named = false
		} else if account.name = r.names.add(text); account.name != none {
			r.names.all[account.name].add(account.Summary)
		} else if _, isLogin := account.Key.NamedLogin(); !isLogin {
			text, _, _ = strings.Cut(strings.TrimPrefix(text, "@"), "@")
			account.nick = r.addHandle(text)
		}
	}
}

func (n *name) add(account *record.Summary) {
	n.activities += account.Activities
	n.period.widen(period{account.First, account.Last})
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
