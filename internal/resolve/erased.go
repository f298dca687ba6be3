package resolve

const byErasure rule = "erasure"

func (r *resolver) isErased(a id) bool { return a != none && r.accounts[a].erased }

// joinErased keeps each erased person in one piece. Nothing else is known of their accounts.
func (r *resolver) joinErased() {
	first := map[string]id{}
	for a := range id(len(r.accounts)) {
		if !r.accounts[a].erased || !r.accounts[a].human {
			continue
		}
		alias := r.accounts[a].Key.ErasedAlias()
		if other, seen := first[alias]; seen {
			r.join(link{a, other, byErasure, "Both belong to one person, who was erased.", alias, alias}, splitByCurator)
		} else {
			first[alias] = a
		}
	}
}

// IsCommonWord reports whether a folded word is a common name, or names a job, a title or a mail provider.
func IsCommonWord(word string) bool { return vocabulary()[word] != lore{} }
