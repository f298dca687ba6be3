package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// describePeople turns the sets into people, and their links into trees that point at the anchors.
func (r *resolver) describePeople() {
	r.out.Standings = make([]record.Standing, len(r.accounts))
	inShares(len(r.idOf), func(from, to int) {
		for index := from; index < to; index++ {
			a := r.idOf[index]
			r.out.Standings[index] = record.Standing{Kind: r.kind(a), Person: record.Nobody, Link: record.Link{To: record.Nobody}, Login: r.impliedLogin(a)}
		}
	})
	for a, note := range r.notes {
		r.standing(a).Note = note
	}
	ends := groupBy(len(r.accounts), 2*len(r.links), func(i int32) int32 { return r.links[i/2].end(i % 2) })
	var anchors []id
	for a := range id(len(r.accounts)) {
		if r.isAnchor(a) {
			anchors = append(anchors, a)
		}
	}
	r.out.People = make([]record.Person, len(anchors))
	large := make([]bool, len(anchors))
	inShares(len(anchors), func(from, to int) {
		var members []id
		for i := from; i < to; i++ {
			members = r.span(append(members[:0], anchors[i]), ends)
			slices.Sort(members)
			r.out.People[i], large[i] = r.describe(members), r.isLarge(members)
		}
	})
	for i, anchor := range anchors {
		if large[i] {
			r.warnOfSize(anchor, ends)
		}
	}
	r.giveAliases()
	r.warnOfBorrowedAddresses()
}

func (r *resolver) standing(a id) *record.Standing { return &r.out.Standings[r.accounts[a].index] }

func (r *resolver) isAnchor(a id) bool {
	return r.parent[a] == a && r.accounts[a].human && !r.accounts[a].unlinked
}

func (l *link) end(which int32) id { return [2]id{l.a, l.b}[which] }

// span walks out from an anchor along the links, and returns all the accounts that it reaches.
func (r *resolver) span(members []id, ends groups) []id {
	anchor := r.standing(members[0])
	anchor.Person, anchor.Method = r.accounts[members[0]].index, record.Minted
	if own := ends.of(members[0]); len(own) > 0 {
		anchor.Method = string(r.links[own[0]/2].rule)
	}
	for at := 0; at < len(members); at++ {
		for _, i := range ends.of(members[at]) {
			l := &r.links[i/2]
			if next := r.standing(l.end(1 - i%2)); next.Person == record.Nobody {
				next.Person, next.Method = anchor.Person, string(l.rule)
				next.Link = record.Link{To: r.accounts[members[at]].index, Rule: string(l.rule), Reason: l.reason, Evidence: l.evidence}
				members = append(members, l.end(1-i%2))
			}
		}
	}
	return members
}

// describe chooses how a person is shown. The members are in anchor order.
func (r *resolver) describe(members []id) record.Person {
	person := record.Person{Anchor: r.accounts[members[0]].index, GitHub: record.Nobody, GitLab: record.Nobody, Roster: record.Nobody}
	for _, a := range slices.Backward(members) {
		account := &r.accounts[a]
		switch account.Key.System {
		case record.GitHub:
			person.GitHub = account.index
		case record.GitLab:
			person.GitLab = account.index
		case record.Roster:
			person.Roster = account.index
		case record.Git, record.Mail:
		default:
			continue // a tracker's username is no forge login
		}
		person.Login = cmp.Or(account.Login, r.standing(a).Login, person.Login)
	}
	person.Email = record.Text(r.bestAddress(members))
	if named := r.bestNamed(members); named != none {
		person.Name = record.Text(strings.TrimSpace(r.shownName(named)))
	} else if r.isErased(members[0]) {
		person.Name, person.Email = r.accounts[members[0]].Key.ErasedAlias(), ""
	} else {
		person.Name = cmp.Or(person.Login, r.accounts[members[0]].Login, person.Email, record.Text(r.accounts[members[0]].Name))
	}
	r.showProfile(&person, members)
	return person
}

// bestNamed returns the account whose name a person is shown under: the roster's, the mailmap's,
// or the most used full name, unless another has replaced it.
func (r *resolver) bestNamed(members []id) id {
	rank := func(a id) int {
		switch account := &r.accounts[a]; {
		case !account.named && account.name == none:
			return 0
		case account.Key.System == record.Roster:
			return 4
		case r.namedByLine(a):
			return 3
		case account.name != none:
			return 2
		}
		return 1
	}
	best := r.mostActive(members, rank)
	if best == none || rank(best) != 2 || len(members) == 1 {
		return best
	}
	var used period
	for _, a := range members {
		if r.accounts[a].name == r.accounts[best].name {
			used.widen(period{r.accounts[a].First, r.accounts[a].Last})
		}
	}
	successor := r.mostActive(members, func(a id) int {
		if account := &r.accounts[a]; account.name != none && account.Activities > 1 && used.before(period{account.First, account.Last}) {
			if likeness, _ := r.names.compare(account.name, r.accounts[best].name); !likeness.compatible() {
				return 1
			}
		}
		return 0
	})
	if successor != none {
		return successor
	}
	return best
}

// bestAddress returns the roster's address, the mailmap's, or the most used of the person's own.
func (r *resolver) bestAddress(members []id) string {
	addressOf := func(a id) (address int32, raw string) {
		for _, m := range r.mappings[a] {
			if !m.disputed && m.address != r.accounts[a].address {
				return m.address, m.Email
			}
		}
		return r.accounts[a].address, r.accounts[a].Email
	}
	best := r.mostActive(members, func(a id) int {
		switch address, _ := addressOf(a); {
		case address == none:
			return 0
		case r.accounts[a].Key.System == record.Roster:
			return 5
		case !r.owns(a, address):
			return 0
		case address != r.accounts[a].address:
			return 4
		case r.addresses.all[address].noreply:
			return 2
		case r.addresses.all[address].domain == none && !r.addresses.all[address].mailbox:
			return 1 // a machine's name, where no mail arrives
		}
		return 3
	})
	if best == none {
		return ""
	}
	_, raw := addressOf(best)
	return strings.TrimSpace(raw)
}

// mostActive returns the most active account of the highest rank above 0, or none.
func (r *resolver) mostActive(members []id, rank func(id) int) id {
	best, bestRank := id(none), 0
	for _, a := range members {
		if own := rank(a); own > bestRank || own == bestRank && own > 0 && r.accounts[a].Activities > r.accounts[best].Activities {
			best, bestRank = a, own
		}
	}
	return best
}

// giveAliases puts each address whose owners are one person on the first of them that shows it.
func (r *resolver) giveAliases() {
	for address := range int32(len(r.addresses.all)) {
		person, bearer := id(none), id(none)
		for _, u := range r.addresses.usesOf(address) {
			if !u.owner || r.isOutdated(u) {
				continue
			}
			if person != none && person != r.find(u.account) {
				bearer = none
				break
			}
			if person = r.find(u.account); bearer == none && r.accounts[u.account].address == address {
				bearer = u.account
			}
		}
		if bearer != none {
			r.standing(bearer).Alias = r.addresses.shown(address)
		}
	}
}
