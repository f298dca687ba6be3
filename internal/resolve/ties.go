package resolve

import (
	"cmp"
	"iter"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// tie is a record.Tie between ids.
type tie struct {
	*record.Tie
	// Type is a copy, so that a pass over the ties need not fetch their records.
	Type           record.EvidenceType
	account, other id
	login          int32 // the handle of a pull request's login
}

func (r *resolver) orderTies() {
	idOf := func(index record.Index) id {
		if index == record.Nobody {
			return none
		}
		return r.idOf[index]
	}
	loose := make([]tie, 0, len(r.facts.Ties))
	var types []record.EvidenceType // one string for each
	for i := range r.facts.Ties {
		t := &r.facts.Ties[i]
		if account, other := idOf(t.Account), idOf(t.Other); !r.isErased(account) && !r.isErased(other) {
			types = appendNew(types, t.Type)
			loose = append(loose, tie{t, types[slices.Index(types, t.Type)], account, other, none})
		}
	}
	// Sorting each account's few ties is far quicker than sorting them all. Those of none come first.
	byAccount := groupBy(len(r.accounts)+1, len(loose), func(t int32) int32 { return loose[t].account - none })
	r.ties = make([]tie, len(loose))
	inShares(len(r.accounts)+1, func(from, to int) {
		for key := from; key < to; key++ {
			own := r.ties[byAccount.starts[key]:byAccount.starts[key+1]]
			for i, t := range byAccount.of(int32(key)) {
				own[i] = loose[t]
			}
			slices.SortFunc(own, compareTies)
		}
	})
	r.tiesOf = groupBy(len(r.accounts), len(r.ties), func(t int32) int32 { return r.ties[t].account })
}

func compareTies(a, b tie) int {
	if a.other != b.other {
		return cmp.Compare(a.other, b.other)
	}
	if a.Type != b.Type {
		return cmp.Compare(a.Type, b.Type)
	}
	return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Ref, b.Ref))
}

// tiesOfType yields the ties of one type that name an account.
func (r *resolver) tiesOfType(evidence record.EvidenceType) iter.Seq[*tie] {
	return func(yield func(*tie) bool) {
		for i := range r.ties {
			if t := &r.ties[i]; t.Type == evidence && t.account != none && !yield(t) {
				return
			}
		}
	}
}
