package resolve

const byErasure rule = "erasure"

func (r *resolver) isErased(a id) bool { return a != none && r.accounts[a].erased }

// join is that of the clusters, except that only a curator adds anything to an erased person.
func (r *resolver) join(l link, crosses barrier) bool {
	if l.rule != byErasure && l.rule != byDecision && (r.isErased(l.a) || r.isErased(l.b)) {
		return r.find(l.a) == r.find(l.b)
	}
	return r.clusters.join(l, crosses)
}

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
