package resolve

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// link is why a grouping joins two accounts. That of a locked individual is a decision.
func (g *grouping) link(a, b id, reason string) link {
	individual, decision := "SortingHat's individual "+record.Text(g.ID), decisionName(g.Decision)
	if g.Locked {
		return link{a, b, byDecision, reason + " " + sentenceOf(g.Decision, "imported it locked"), decision + ": " + individual, individual}
	}
	return link{a, b, bySortingHat, reason, individual, individual}
}

const (
	sameIdentity   = "SortingHat's identity stands for this account."
	sameIndividual = "SortingHat has both in one individual."
)

// joinLocked joins all that each locked individual names, as a merge would.
func (r *resolver) joinLocked() {
	r.eachGrouping(true, func(g *grouping, named [][]id) {
		if !r.joinWhole(g, named, twoRosterEntries) {
			head := g.members[0].account
			r.warn(head, "A split parts SortingHat's individual "+record.Text(g.ID)+", although "+decisionName(g.Decision)+" imported it locked.")
		}
	})
}

// joinIdentities ties each identity to its signatures before anything else can, so that a split of
// two identities parts those as well.
func (r *resolver) joinIdentities() {
	for i := range r.groupings {
		g := &r.groupings[i]
		for _, m := range g.members {
			r.joinNamed(g, m.account, m.signatures, noBarrier)
		}
	}
}

// joinGroupings joins the individuals that are not locked. It comes after the rules that rest on
// facts, since only those can show a group to be wrong.
func (r *resolver) joinGroupings() {
	r.eachGrouping(false, func(g *grouping, named [][]id) {
		objection := r.objection(g, named)
		if objection == "" {
			r.joinWhole(g, named, noBarrier)
		} else {
			r.offerParts(g, named, objection)
		}
		for _, m := range g.members {
			for _, user := range m.users {
				if len(m.users) > 1 && r.accounts[user].human && r.accounts[m.account].human {
					r.hint(m.account, user, "SortingHat lists the login "+quote(m.Username)+" for this person.", "More than one user has had that login.")
				}
			}
		}
	})
}

// eachGrouping yields the locked groupings or the others, with the accounts that each member names.
func (r *resolver) eachGrouping(locked bool, yield func(g *grouping, named [][]id)) {
	var bareLogins map[string][]id
	var named [][]id
	for i := range r.groupings {
		g := &r.groupings[i]
		if g.Locked != locked {
			continue
		}
		if bareLogins == nil {
			bareLogins = r.signaturesByBareLogin()
		}
		named = named[:0]
		for j := range g.members {
			named = append(named, r.named(&g.members[j], bareLogins))
		}
		yield(g, named)
	}
}

func (r *resolver) signaturesByBareLogin() map[string][]id {
	signatures := map[string][]id{}
	for a := range id(len(r.accounts)) {
		if login := record.FoldAddress(r.bareLogin(a)); login != "" {
			signatures[login] = append(signatures[login], a)
		}
	}
	return signatures
}

func (r *resolver) joinNamed(g *grouping, identity id, named []id, crosses barrier) (whole bool) {
	whole = true
	for _, a := range named {
		if r.accounts[a].human && r.accounts[identity].human && r.find(a) != r.find(identity) {
			whole = r.join(g.link(identity, a, sameIdentity), crosses) && whole
		}
	}
	return whole
}

// joinWhole joins a group as far as splits allow, and reports whether they allowed all. Equal names
// go first, so that when a split parts the group each stays with their own.
func (r *resolver) joinWhole(g *grouping, named [][]id, crosses barrier) (whole bool) {
	if len(g.members) > 1 && slices.ContainsFunc(g.members, func(m member) bool { return r.accounts[m.account].human }) {
		for i, m := range g.members {
			for _, a := range append(named[i], m.account) {
				if !r.marked[a] {
					r.vouchFor(a)
				}
			}
		}
	}
	whole = true
	for i, m := range g.members {
		whole = r.joinNamed(g, m.account, named[i], crosses) && whole
	}
	r.joinEqualNames(g, crosses, func(int) bool { return true })
	var parts []id
	for _, m := range g.members {
		if r.accounts[m.account].human && !slices.ContainsFunc(parts, func(other id) bool {
			return r.find(other) == r.find(m.account) || r.join(g.link(m.account, other, sameIndividual), crosses)
		}) {
			parts = append(parts, m.account)
		}
	}
	return whole && len(parts) <= 1
}

// joinEqualNames joins each member that may move to the first of its name, preferring one that may not.
func (r *resolver) joinEqualNames(g *grouping, crosses barrier, moves func(member int) bool) {
	if len(g.members) < 2 {
		return
	}
	first := map[string]id{}
	for _, moving := range []bool{false, true} {
		for i, m := range g.members {
			if moves(i) != moving || !r.accounts[m.account].human || !r.accounts[m.account].named {
				continue
			}
			if other, ok := first[m.Name]; !ok {
				first[m.Name] = m.account
			} else if moving && r.find(other) != r.find(m.account) {
				r.join(g.link(m.account, other, sameIndividual), crosses)
			}
		}
	}
}

// offerParts leaves a contradicted group to a curator. Only identities that name no collected
// account, and so carry no work, are still put with their namesakes.
func (r *resolver) offerParts(g *grouping, named [][]id, objection string) {
	for i, m := range g.members {
		r.joinNamed(g, m.account, named[i], noBarrier)
	}
	r.joinEqualNames(g, noBarrier, func(i int) bool { return len(named[i]) == 0 })
	if head := g.members[0]; head.Source == "" && r.next[head.account] == head.account {
		r.joinNamed(g, head.account, []id{g.members[1].account}, noBarrier)
	}
	var parts []id
	seen := map[id]bool{}
	for i, m := range g.members {
		for _, a := range append(named[i], m.account) {
			if !r.accounts[a].human || seen[r.find(a)] {
				continue
			}
			for _, other := range parts[:min(len(parts), mostSuggestions)] {
				r.hint(other, a, "SortingHat has both in the individual "+record.Text(g.ID)+".", objection)
			}
			parts, seen[r.find(a)] = append(parts, a), true
		}
	}
}

// objection says which of our facts contradicts a group, if any does.
func (r *resolver) objection(g *grouping, named [][]id) string {
	type holder struct{ side, root id }
	var held map[mark]holder
	for i, m := range g.members {
		for _, a := range append(named[i], m.account) {
			root := r.find(a)
			for _, own := range r.marks[root] {
				if own.barrier == splitByCurator || !r.accounts[a].human {
					continue
				}
				if held == nil {
					held = map[mark]holder{}
				}
				key := mark{barrier: own.barrier, group: own.group}
				if other, ok := held[key]; !ok {
					held[key] = holder{own.side, root}
				} else if other.root != root {
					return "That group has both " + r.label(other.side) + " and " + r.label(own.side) + "."
				}
			}
		}
	}
	if address := r.chainingAddress(g); address != none {
		return "That group holds the address " + r.addresses.shown(address) + ", which is not one person's."
	}
	return ""
}

// chainingAddress returns an address through which SortingHat may have chained strangers, or none:
// one that is not its user's own and has two names in the group, or a shared one whose user is
// nowhere else in it.
func (r *resolver) chainingAddress(g *grouping) int32 {
	if len(g.members) < 2 {
		return none
	}
	apart := func(a, b id) bool { return r.find(a) != r.find(b) && r.namesClash(a, b) }
	for _, m := range g.members {
		address := r.accounts[m.account].address
		if address == none || !r.accounts[m.account].human || len(m.signatures) == 0 || r.owns(m.signatures[0], address) {
			continue
		}
		strangers, fits := false, false
		for _, other := range g.members {
			switch account := &r.accounts[other.account]; {
			case other.account == m.account || other.Source == "" || !account.human || !account.named:
			case !apart(m.account, other.account):
				fits = true
			case account.address == address:
				return address
			default:
				strangers = true
			}
		}
		if strangers && !fits && r.addresses.all[address].use == shared {
			return address
		}
	}
	return none
}
