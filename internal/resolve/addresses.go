package resolve

import (
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/maildomain"
	"github.com/whodid/whodid/internal/record"
)

// addresses holds the distinct folded addresses, their domains, and who uses them.
type addresses struct {
	texts, hosts, domainTexts *dictionary
	all                       []address
	domainOfHost              []int32
	domains                   []domain
	uses                      []use   // by address
	starts                    []int32 // of each address's uses
}

type address struct {
	rule    *automation.Rule
	domain  int32 // none unless it is an employer's or a person's own
	use     usability
	noreply bool
	list    bool
	mailbox bool // at a provider that serves anyone
}

// usability says whether an address joins those who have it.
type usability uint8

const (
	usable   usability = iota
	shared             // several people use it
	useless            // a placeholder, or automation's
	excluded           // by a curator
)

type domain struct{ addresses int32 }

// use is one account's claim to an address.
type use struct {
	account id
	address int32
	tie     int32 // the Attribution or RosterAddress behind it, or none
	mapped  bool  // a mailmap gave it
	owner   bool  // the address is this account's own, and so joins it to its other owners
}

func (s *addresses) usesOf(address int32) []use { return s.uses[s.starts[address]:s.starts[address+1]] }

func (s *addresses) shown(address int32) string { return record.Text(s.texts.text(address)) }

// accountsByAddress groups the accounts by their current address.
func (r *resolver) accountsByAddress() groups {
	return groupBy(len(r.addresses.all), len(r.accounts), func(a id) int32 { return r.accounts[a].address })
}

func (r *resolver) readListAddresses() {
	n := len(r.accounts)
	r.addresses = addresses{texts: newDictionary(n, 26), hosts: newDictionary(n/16, 12), domainTexts: newDictionary(n/16, 12), all: make([]address, 0, n)}
	for _, t := range r.ties[:r.tieStarts[0]] {
		if t.Type != record.ListAddress {
			continue
		}
		if address := r.addAddress(t.Value); address != none {
			r.addresses.all[address].list, r.addresses.all[address].use = true, useless
		}
	}
}

func (r *resolver) addAddress(raw string) int32 {
	folded := record.FoldAddress(raw)
	if folded == "" {
		return none
	}
	number, isNew := r.addresses.texts.add(folded)
	if isNew {
		r.addresses.all = append(r.addresses.all, r.readAddress(folded))
	}
	return number
}

func (r *resolver) readAddress(folded string) address {
	a := address{rule: r.rules.Match(automation.Email, folded), domain: none}
	local, host, hasHost := strings.Cut(folded, "@")
	var noreply record.Noreply
	if strings.HasPrefix(host, "users.noreply.") {
		noreply, a.noreply = record.ParseNoreply(folded)
	}
	switch {
	case a.rule != nil && a.rule.Kind != record.Human, !hasLetterOrDigit(local), r.excluded[folded]:
		a.use = useless
	case !hasHost:
		if !r.isUsableName(local) || local == "email" || local == "user.email" {
			a.use = useless
		}
	case a.noreply:
		if rule := r.rules.Match(automation.Login, noreply.Login); rule != nil && rule.Kind == record.Deleted {
			a.use = useless
		}
	default:
		a.domain, a.mailbox = r.addresses.domainOf(host)
	}
	return a
}

// domainOf returns the registered domain of a host, unless it is a mail provider's or no real domain.
func (s *addresses) domainOf(host string) (number int32, mailbox bool) {
	const isMailbox = -2
	hostNumber, isNew := s.hosts.add(host)
	if isNew {
		number = none
		if registered, class := maildomain.Classify(host); class == maildomain.Provider {
			number = isMailbox
		} else if registered != "" {
			if number, isNew = s.domainTexts.add(registered); isNew {
				s.domains = append(s.domains, domain{})
			}
		}
		s.domainOfHost = append(s.domainOfHost, number)
	}
	if number = s.domainOfHost[hostNumber]; number >= 0 {
		s.domains[number].addresses++
	}
	return max(number, none), number == isMailbox
}

// collectUses lists every claim of a human account to an address.
func (r *resolver) collectUses() {
	uses := make([]use, 0, len(r.accounts)+len(r.mappings))
	for a := range id(len(r.accounts)) {
		account := &r.accounts[a]
		if !account.human || account.identity {
			continue
		}
		start := len(uses)
		add := func(u use) {
			if u.address != none && !slices.ContainsFunc(uses[start:], func(old use) bool { return old.address == u.address && old.tie == u.tie }) {
				uses = append(uses, u)
			}
		}
		add(use{account: a, address: account.address, tie: none})
		for _, m := range r.mappings[a] {
			if !m.disputed {
				add(use{account: a, address: m.address, tie: none, mapped: true})
			}
		}
		if account.signature {
			continue
		}
		if isTracker(account.Key.System) && strings.Contains(account.Login, "@") {
			add(use{account: a, address: r.addAddress(account.Login), tie: none})
		}
		for _, s := range sightings(account.Summary, record.EmailField) {
			add(use{account: a, address: r.addAddress(s.Value), tie: none})
		}
		for t := r.tieStarts[a]; t < r.tieStarts[a+1]; t++ {
			if r.ties[t].Type == record.Attribution || r.ties[t].Type == record.RosterAddress {
				add(use{account: a, address: r.addAddress(r.ties[t].Value), tie: t})
			}
		}
	}
	byAddress := groupBy(len(r.addresses.all), len(uses), func(u int32) int32 { return uses[u].address })
	permute(uses, byAddress.items)
	r.addresses.uses, r.addresses.starts = uses, byAddress.starts
}

// sightings returns what a service showed in one field, in an order of its own.
func sightings(account *record.Summary, field record.Field) []record.Sighting {
	var found []record.Sighting
	for _, s := range account.Sightings {
		if s.Field == field && s.Value != "" {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b record.Sighting) int { return strings.Compare(a.Value, b.Value) })
	return found
}

// joinByAddress joins the owners of each address. Where an address is shared or borrowed, it still
// joins those who also have the same name.
func (r *resolver) joinByAddress() {
	// Equal names go first, so that when a split parts an address's users each stays with their own.
	firstOfName := map[[2]int32]id{}
	for address := range int32(len(r.addresses.all)) {
		uses := r.addresses.usesOf(address)
		if len(uses) < 2 || r.addresses.all[address].use > shared {
			continue
		}
		shown := r.addresses.shown(address)
		if len(firstOfName) > 0 {
			firstOfName = map[[2]int32]id{}
		}
		if len(uses) > 2 || !uses[0].owner || !uses[1].owner {
			r.joinNamesakesAt(uses, shown, firstOfName)
		}
		var parts []id // one account of each set that a barrier keeps from the others
		for _, u := range uses {
			if u.owner && !r.isOutdated(u) && !slices.ContainsFunc(parts, func(other id) bool {
				return r.join(link{u.account, other, byAddress, "Both have the same address.", shown, shown}, twoIDs)
			}) {
				parts = append(parts, u.account)
			}
		}
	}
}

func (r *resolver) joinNamesakesAt(uses []use, shown string, first map[[2]int32]id) {
	for _, u := range uses {
		key := [2]int32{r.accounts[u.account].name, r.accounts[u.account].nick}
		if key == [2]int32{none, none} || r.isOutdated(u) {
			continue
		}
		if other, ok := first[key]; !ok {
			first[key] = u.account
		} else if u.owner {
			r.join(link{u.account, other, byAddress, "Both have the same address.", shown, shown}, twoIDs)
		} else {
			r.join(link{u.account, other, byAddress, "Both have the same name and address.", shown, shown}, noBarrier)
		}
	}
}
