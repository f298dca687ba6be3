package resolve

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// A person is suspiciously large with this many addresses, or this many unrelated full names.
const (
	manyAddresses = 25
	manyNames     = 4
)

func (r *resolver) isLarge(members []id) bool {
	if len(members) < manyNames {
		return false
	}
	var names, addresses []int32
	for _, a := range members {
		account := &r.accounts[a]
		if account.address != none && len(addresses) < manyAddresses {
			addresses = appendNew(addresses, account.address)
		}
		if account.name != none && len(names) < manyNames && !slices.ContainsFunc(names, func(other int32) bool {
			likeness, _ := r.names.compare(account.name, other)
			return likeness != unrelated
		}) {
			names = append(names, account.name)
		}
	}
	return len(names) == manyNames || len(addresses) == manyAddresses
}

func (r *resolver) warnOfSize(anchor id, ends groups) {
	members := slices.Sorted(r.members(anchor))
	value, links := r.strongestBond(members, ends)
	r.warn(members[0], "The person of "+r.label(members[0])+" is suspiciously large, with "+count(int32(len(members)), "account")+
		". "+quote(value)+" holds it together, with "+count(links, "link")+".")
}

// strongestBond returns the value that most of a person's links rest on.
func (r *resolver) strongestBond(members []id, ends groups) (value string, links int32) {
	counts := map[string]int32{}
	for _, a := range members {
		for _, i := range ends.of(a) {
			if l := &r.links[i/2]; i%2 == 0 {
				if counts[l.value]++; counts[l.value] > links {
					value, links = l.value, counts[l.value]
				}
			}
		}
	}
	return value, links
}

// warnOfBorrowedAddresses lists the bots and agents that work under a person's address.
func (r *resolver) warnOfBorrowedAddresses() {
	for a := range id(len(r.accounts)) {
		account := &r.accounts[a]
		if account.human || account.address == none || r.kind(a) != record.Bot && r.kind(a) != record.Agent {
			continue
		}
		uses := r.addresses.usesOf(account.address)
		if at := slices.IndexFunc(uses, func(u use) bool { return u.owner }); at >= 0 {
			r.warn(a, r.label(a)+" is automation, but has the address of "+r.label(uses[at].account)+". They are kept apart.")
		}
	}
}

func (r *resolver) warn(a id, text string) {
	r.out.Warnings = append(r.out.Warnings, record.Warning{Account: r.accounts[a].index, Text: text})
}
