package resolve

import (
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// grouping is an imported individual. Its first member stands for the whole.
type grouping struct {
	record.Grouping
	members []member
}

// member is an identity, with the collected accounts that it names beyond doubt.
type member struct {
	*record.Identity
	account    id
	signatures []id // those of its name and address
	users      []id // those who have had its login; it names one only if there is no other
}

func (m *member) exact() []id {
	if len(m.users) == 1 {
		return append(slices.Clip(m.signatures), m.users[0])
	}
	return m.signatures
}

// readGroupings finds what each imported identity names, and settles the kinds that follow.
func (r *resolver) readGroupings() {
	if len(r.facts.Groupings) == 0 {
		return
	}
	index := r.indexForIdentities()
	r.groupings, r.profiled = make([]grouping, len(r.facts.Groupings)), map[id]*record.Individual{}
	for i, imported := range r.facts.Groupings {
		r.groupings[i].Grouping = imported
	}
	slices.SortFunc(r.groupings, func(a, b grouping) int { return strings.Compare(a.ID, b.ID) })
	for i := range r.groupings {
		g := &r.groupings[i]
		identities := g.Members()
		for j := range identities {
			if a, ok := r.services[identities[j].Key()]; ok {
				g.members = append(g.members, r.readMember(index, &identities[j], a))
			}
		}
		if len(g.members) > 0 {
			r.profiled[g.members[0].account] = g.Individual
			r.settleKinds(g, index)
		}
	}
}

type nameAt struct {
	address int32
	name    string // folded
}

type identityIndex struct {
	signatures map[nameAt][]id
	carriers   groups            // the signatures of each address
	users      map[loginKey][]id // without the host, which SortingHat does not keep
}

func (r *resolver) indexForIdentities() identityIndex {
	index := identityIndex{signatures: map[nameAt][]id{}, users: r.usersByLogin()}
	index.carriers = groupBy(len(r.addresses.all), len(r.accounts), func(a id) int32 {
		if !r.accounts[a].signature {
			return none
		}
		return r.accounts[a].address
	})
	for a := range id(len(r.accounts)) {
		if account := &r.accounts[a]; account.signature {
			key := nameAt{account.address, record.FoldName(account.Name)}
			index.signatures[key] = append(index.signatures[key], a)
		}
	}
	return index
}

func (r *resolver) readMember(index identityIndex, identity *record.Identity, a id) member {
	m, address := member{Identity: identity, account: a}, r.accounts[a].address
	if identity.Source == "" {
		return m
	}
	// Without an address that means something, a name tells nothing about another system's signatures.
	anywhere := address != none && r.addresses.all[address].use == usable
	for _, signature := range index.signatures[nameAt{address, record.FoldName(identity.Name)}] {
		if anywhere || r.accounts[signature].Key.System == identity.System() {
			m.signatures = append(m.signatures, signature)
		}
	}
	if identity.Username != "" {
		m.users = index.users[loginKey{system: identity.System(), login: record.FoldAddress(identity.Username)}]
	}
	return m
}

// settleKinds gives identities the kind of what they name, and applies SortingHat's bot flag. A
// curator's mark outranks both, and one on the first member overrules the flag for all.
func (r *resolver) settleKinds(g *grouping, index identityIndex) {
	set := func(a id, kind record.Kind, note string) {
		if !r.marked[a] && r.kind(a) != kind {
			delete(r.notes, a)
			r.setKind(a, kind, note)
		}
	}
	head := g.members[0].account
	if g.Bot && (!r.marked[head] || !r.accounts[head].human) {
		for _, m := range g.members {
			for _, a := range slices.Concat([]id{m.account}, m.exact(), r.loneNameAt(index, &m)) {
				if !r.kind(a).IsAutomation() {
					set(a, record.Bot, "SortingHat's individual "+record.Text(g.ID)+" is marked as a bot.")
				}
			}
		}
	}
	for _, m := range g.members {
		if exact := m.exact(); len(exact) > 0 {
			set(m.account, r.kind(exact[0]), r.notes[exact[0]])
		}
	}
	rest := g.members[1:]
	if slices.ContainsFunc(rest, func(m member) bool { return r.accounts[m.account].human }) {
		set(head, record.Human, "")
	} else if len(rest) > 0 && g.members[0].Source == "" {
		set(head, r.kind(rest[0].account), r.notes[rest[0].account])
	}
}

// loneNameAt returns the signatures at the address of an identity without a name, if they all have one name.
func (r *resolver) loneNameAt(index identityIndex, m *member) []id {
	address := r.accounts[m.account].address
	if m.Name != "" || m.Source == "" || address == none || r.addresses.all[address].use != usable {
		return nil
	}
	carriers := index.carriers.of(address)
	if len(carriers) == 0 || len(index.signatures[nameAt{address, record.FoldName(r.accounts[carriers[0]].Name)}]) < len(carriers) {
		return nil
	}
	return carriers
}

// named returns every account that an identity is taken to mean: the exact ones, and failing a
// signature or a user, the owners of its address under a name that fits, or of its GitHub login.
func (r *resolver) named(m *member, bareLogins map[string][]id) []id {
	found, identity := slices.Clone(m.exact()), &r.accounts[m.account]
	if m.Source == "" {
		return nil
	}
	if identity.address != none && len(m.signatures) == 0 {
		for _, u := range r.addresses.usesOf(identity.address) {
			if u.owner && !r.isOutdated(u) && !r.namesClash(m.account, u.account) {
				found = append(found, u.account)
			}
		}
	}
	if m.System() == record.GitHub && len(m.users) == 0 {
		found = append(found, bareLogins[record.FoldAddress(m.Username)]...)
	}
	return found
}

// namesClash reports whether two accounts both have names, and those cannot be one person's.
func (r *resolver) namesClash(a, b id) bool {
	x, y := &r.accounts[a], &r.accounts[b]
	return x.Name != y.Name && r.isUsableName(x.Name) && r.isUsableName(y.Name) && !namesAgree(x.Name, y.Name)
}

// isAlone reports whether an account is joined to nothing but identities.
func (r *resolver) isAlone(a id) bool {
	for other := r.next[a]; other != a; other = r.next[other] {
		if !r.accounts[other].identity {
			return false
		}
	}
	return true
}

// showProfile lets the profile of a person's largest individual name them, unless the roster or a
// mailmap does. A profile that only repeats a lone identity just fills gaps.
func (r *resolver) showProfile(person *record.Person, members []id) {
	var best *record.Individual
	for _, a := range members {
		if !r.accounts[a].identity {
			continue
		}
		if own := r.profiled[a]; own != nil && (best == nil || len(own.Identities) > len(best.Identities)) {
			best = own
		}
	}
	if best == nil {
		return
	}
	curated := len(best.Identities) != 1 || best.Identities[0].Name != best.Name && best.Identities[0].Username != best.Name
	leads := curated && person.Roster == record.Nobody && !slices.ContainsFunc(members, r.namedByLine)
	uncollected := r.accounts[members[0]].identity
	if r.isUsableName(best.Name) && (uncollected || leads && looksLikeFullName(best.Name)) {
		person.Name = record.Text(best.Name)
	}
	address := r.addresses.texts.find(record.FoldAddress(best.Email))
	if best.Email != "" && (uncollected || (leads || person.Email == "") && (address == none || r.addresses.all[address].use == usable)) {
		person.Email = record.Text(best.Email)
	}
	for _, a := range members {
		if uncollected && person.Email == "" {
			person.Email = r.accounts[a].Email
		}
	}
	if person.Name == "" {
		person.Name = person.Email
	}
}
