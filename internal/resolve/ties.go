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
	account, other id
	login          int32 // the handle of a pull request's login
	// Most ties are of these two types, so a pass over all of them need not fetch their records.
	cited, committed bool
}

// orderTies sorts the ties by account, with those of none first. It leaves out those of erased accounts.
func (r *resolver) orderTies() {
	all := r.facts.Ties
	idOf := func(index record.Index) id {
		if index == record.Nobody {
			return none
		}
		return r.idOf[index]
	}
	anyErased := slices.ContainsFunc(r.accounts, func(a account) bool { return a.erased })
	// Sorting each account's few ties is far quicker than sorting them all.
	byAccount := groupBy(len(r.accounts)+1, len(all), func(t int32) int32 {
		account := idOf(all[t].Account)
		if anyErased && (r.isErased(account) || r.isErased(idOf(all[t].Other))) {
			return none
		}
		return account + 1
	})
	r.ties, r.tieStarts = make([]tie, len(byAccount.items)), byAccount.starts[1:]
	inShares(len(r.accounts)+1, func(from, to int) {
		for key := int32(from); key < int32(to); key++ {
			own := r.ties[byAccount.starts[key]:byAccount.starts[key+1]]
			for i, item := range byAccount.of(key) {
				t := &all[item]
				own[i] = tie{t, key - 1, idOf(t.Other), none, t.Type == record.CitedTicket, t.Type == record.CommittedBy}
			}
			slices.SortFunc(own, compareTies)
		}
	})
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

// tiesOf returns an account's ties, those to no other account first.
func (r *resolver) tiesOf(a id) []tie { return r.ties[r.tieStarts[a]:r.tieStarts[a+1]] }

// tiesOfType yields the ties that name an account and are of one type, other than the two common ones.
func (r *resolver) tiesOfType(evidence record.EvidenceType) iter.Seq[*tie] {
	return func(yield func(*tie) bool) {
		for i := range r.ties {
			if t := &r.ties[i]; !t.cited && !t.committed && t.Type == evidence && t.account != none && !yield(t) {
				return
			}
		}
	}
}
