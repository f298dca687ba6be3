package resolve

// widelyShared is how many users of a shared address make check warn of it.
const widelyShared = 10

// share takes an address from all of its users.
func (r *resolver) share(address int32, uses []use, personal bool) {
	r.addresses.all[address].use = shared
	shown := r.addresses.shown(address)
	note := "Several people use the address " + shown + ", so it joins nobody."
	for i := range uses {
		uses[i].owner, r.notes[uses[i].account] = false, note
	}
	if len(uses) >= widelyShared {
		r.warn(uses[0].account, count(int32(len(uses)), "account")+" with unrelated names use the address "+shown+
			". It joins none of them; exclude it to confirm that it is nobody's.")
	}
	if len(uses) <= mostClaims {
		for i, u := range uses {
			for _, other := range uses[:i] {
				r.hintAtAddress(u.account, other.account, shown, personal)
			}
		}
	}
}

// turnAway takes an address from somebody who only borrowed it.
func (r *resolver) turnAway(guest, main *claim, address int32, personal bool) {
	owner, shown := main.uses[0].account, r.addresses.shown(address)
	for _, u := range guest.uses {
		u.owner = false
		r.notes[u.account] = "The address " + shown + " is that of " + r.label(owner) + ", so it joins this account to nobody."
		r.hintAtAddress(u.account, owner, shown, personal)
	}
}

// hintAtAddress offers two users of an address for review, unless it is a team's and their names
// have nothing in common.
func (r *resolver) hintAtAddress(a, b id, shown string, personal bool) {
	x, y := &r.accounts[a], &r.accounts[b]
	likeness := unrelated
	if x.name != none && y.name != none {
		likeness, _ = r.names.compare(x.name, y.name)
	}
	if likeness != unrelated || personal || x.signature != y.signature {
		r.hint(a, b, "Both use the address "+shown+".", "The address seems to be used by more than one person.")
	}
}
