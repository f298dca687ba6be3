package resolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
)

// mapping is what one mailmap makes of a signature.
type mapping struct {
	mailmap.Mapping
	address  int32
	disputed bool // another mailmap makes somebody else of it
}

// readMailmaps looks each signature up in the mailmaps of the repositories it was seen in, and in
// the imported ones.
func (r *resolver) readMailmaps() {
	bySource := make([]*mailmap.Map, len(r.facts.Sources))
	var imported []int32
	for i, source := range r.facts.Sources {
		if len(source.Mailmap) > 0 {
			bySource[i] = mailmap.New(source.Mailmap)
		}
		if source.Kind == record.ImportedMailmap {
			imported = append(imported, int32(i))
		}
	}
	r.mappings = map[id][]mapping{}
	if !slices.ContainsFunc(bySource, func(m *mailmap.Map) bool { return m != nil }) {
		return
	}
	for a := range id(len(r.accounts)) {
		account := &r.accounts[a]
		var found []mapping
		for _, sources := range [][]int32{imported, account.Sources} {
			for _, source := range sources {
				if bySource[source] == nil || !account.signature {
					continue
				}
				if to, ok := bySource[source].Lookup(account.Name, account.Email); ok {
					found = append(found, mapping{Mapping: to})
				}
			}
		}
		if found != nil {
			r.keepMappings(a, found)
		}
	}
}

func (r *resolver) keepMappings(a id, found []mapping) {
	account := &r.accounts[a]
	slices.SortFunc(found, func(x, y mapping) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Email, y.Email), cmp.Compare(x.Line.Ref, y.Line.Ref), cmp.Compare(x.Line.Text, y.Line.Text))
	})
	for i := range found {
		found[i].address = r.addAddress(found[i].Email)
		if found[i].address != account.address || r.isUsableName(found[i].Name) {
			r.vouchFor(a)
		}
	}
	r.mappings[a] = slices.CompactFunc(found, func(x, y mapping) bool { return x.Name == y.Name && x.address == y.address })
}

func (r *resolver) isUsableName(name string) bool {
	return hasLetterOrDigit(name) && !isPlaceholder(r.rules.Match(automation.Name, name))
}

// settleMappings drops the lines that rest on an excluded address alone, and finds the signatures
// that two mailmaps make different people of.
func (r *resolver) settleMappings() {
	if len(r.mappings) == 0 {
		return
	}
	carriers := r.accountsByAddress()
	for _, a := range slices.Sorted(maps.Keys(r.mappings)) {
		account := &r.accounts[a]
		found := slices.DeleteFunc(r.mappings[a], func(m mapping) bool {
			return !account.human || !m.Exact && account.address != none && r.addresses.all[account.address].use == excluded
		})
		// A line that gives only an address means whoever else has that address.
		meant := func(m mapping) string {
			if m.Name == account.Name && m.address != none && m.address != account.address && len(carriers.of(m.address)) > 0 {
				return r.accounts[carriers.of(m.address)[0]].Name
			}
			return m.Name
		}
		for i := range found {
			for j := range i {
				x, y := &found[i], &found[j]
				moved := x.address != account.address && y.address != account.address
				if moved && x.address != y.address && !namesAgree(meant(*x), meant(*y)) {
					x.disputed, y.disputed = true, true
				}
			}
		}
		r.mappings[a] = found
		if name := r.shownName(a); name != account.Name {
			account.named = r.isUsableName(name)
		}
	}
}

// namesAgree reports whether two raw names can be one person's.
func namesAgree(x, y string) bool {
	n := newNames(2)
	a, b := n.add(x), n.add(y)
	if a == none {
		a, b, y = b, a, x
	}
	switch {
	case a == none:
		return string(appendRunTogether(nil, x)) == string(appendRunTogether(nil, y))
	case b == none:
		return n.spell(string(appendRunTogether(nil, y)), a).found()
	}
	likeness, _ := n.compare(a, b)
	return likeness.compatible()
}

// shownName is an account's name after the mailmap.
func (r *resolver) shownName(a id) string {
	for _, m := range r.mappings[a] {
		if !m.disputed && m.Name != r.accounts[a].Name {
			return m.Name
		}
	}
	return r.accounts[a].Name
}

// joinMailmapped joins the signatures that git shows under one name and address, and then each
// with the owner of the address that it was given.
func (r *resolver) joinMailmapped() {
	type shown struct {
		name    string
		address int32
	}
	first := map[shown]id{}
	mapped := slices.Sorted(maps.Keys(r.mappings))
	for _, a := range mapped {
		for _, m := range r.mappings[a] {
			key := shown{record.LowerASCII(m.Name), m.address}
			if other, ok := first[key]; ok && !m.disputed {
				r.join(mailmapLink(a, other, m), twoIDs)
			} else if !m.disputed {
				first[key] = a
			}
		}
	}
	for _, a := range mapped {
		for _, m := range r.mappings[a] {
			if m.address != none {
				r.joinMappedAddress(a, m)
			}
		}
	}
}

func (r *resolver) joinMappedAddress(a id, m mapping) {
	uses := r.addresses.usesOf(m.address)
	moved := m.address != r.accounts[a].address
	owns := slices.ContainsFunc(uses, func(u use) bool { return u.account == a && u.owner })
	for _, u := range uses {
		other := &r.accounts[u.account]
		sameSignature := other.address == m.address && r.shownName(u.account) == m.Name
		switch {
		case u.account == a || !other.signature:
		case m.disputed && (u.owner || sameSignature):
			r.hint(a, u.account, "A mailmap gives "+r.label(a)+" the address of "+r.label(u.account)+" ("+record.Text(m.Line.Ref)+").",
				"Another mailmap gives that signature to somebody else.")
			return
		case m.disputed:
		case sameSignature && (moved || m.Name != r.accounts[a].Name):
			r.join(mailmapLink(a, u.account, m), twoIDs)
		case moved && owns && u.owner:
			l := mailmapLink(a, u.account, m)
			l.reason = "The mailmap gives " + r.label(a) + " the address " + record.Text(m.Email) + "."
			r.join(l, twoIDs)
		}
	}
}

func mailmapLink(a, b id, m mapping) link {
	reason := "The mailmap shows both as " + record.Text(m.Name+" <"+m.Email+">") + "."
	return link{a, b, byMailmap, reason, record.Text(m.Line.Ref + ": " + m.Line.Text), record.Text(m.Email)}
}

// namedByLine reports whether a mailmap line states the name that an account is shown under.
func (r *resolver) namedByLine(a id) bool {
	return slices.ContainsFunc(r.mappings[a], func(m mapping) bool {
		entry, _ := mailmap.Parse(m.Line.Text)
		return !m.disputed && entry.Name != ""
	})
}
