package resolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// mostRounds bounds how often joined sets are judged again. Their pooled evidence can carry a link
// that no part's could.
const mostRounds = 4

// candidate is two sets of accounts, by their roots, and how they were last judged.
type candidate struct {
	pair
	points    float32
	linkable  bool
	namesakes bool
	fits      bool  // nothing rules it out, and name or login say that it could be
	link      *link // worded, if it was found linkable in this round
}

// infer joins sets by their names, handles and history, the strongest case first, and offers what
// falls short for review.
func (r *resolver) infer() {
	j := &judge{resolver: r, profiles: map[id]*profile{}, carried: make([]clients, r.handles.texts.len()), served: make([]clients, len(r.accounts))}
	j.countZones()
	j.countHistory()
	pairs := j.findCandidates()
	slices.Sort(pairs)
	pairs = slices.Compact(pairs)
	candidates := make([]candidate, len(pairs))
	for i, p := range pairs {
		candidates[i].pair = p
	}
	grown := slices.Repeat([]bool{true}, len(r.accounts))
	for round := 0; ; round++ {
		candidates = j.rejudge(candidates, grown)
		clear(grown)
		if round == mostRounds || !j.joinBest(candidates, grown) {
			break
		}
		j.countHistory()
	}
	j.leaveUnlinked(candidates)
	j.suggest(candidates)
}

// rejudge moves the candidates to the sets' current roots and judges those whose sets have grown.
func (j *judge) rejudge(candidates []candidate, grown []bool) []candidate {
	kept := candidates[:0]
	for _, c := range candidates {
		a, b := c.split()
		if a, b = j.find(a), j.find(b); a != b {
			c.pair, c.link = pairOf(a, b), nil
			kept = append(kept, c)
		}
	}
	slices.SortFunc(kept, func(x, y candidate) int { return cmp.Compare(x.pair, y.pair) })
	kept = slices.CompactFunc(kept, func(x, y candidate) bool { return x.pair == y.pair })
	j.flatten()
	inShares(len(kept), func(from, to int) {
		own := judge{resolver: j.resolver, profiles: maps.Clone(j.profiles), zoneShares: j.zoneShares, carried: j.carried, served: j.served}
		own.weighGrown(kept[from:to], grown)
	})
	return kept
}

func (j *judge) weighGrown(candidates []candidate, grown []bool) {
	for i, c := range candidates {
		if a, b := c.split(); grown[a] || grown[b] {
			v := j.weigh(a, b)
			candidates[i] = candidate{c.pair, float32(v.points), v.linkable, v.name.rule == byName && v.name.points >= suggestPoints, v.fits(), j.linkOf(&v)}
		}
	}
}

func (v *verdict) fits() bool {
	return !v.vetoed() && !v.otherProject && (v.name.firm || v.handle.whole && (v.handle.firm || v.handle.rule == byLogin))
}

// byAccount indexes candidates under both of their sets: item i is an end of candidate i/2.
func (j *judge) byAccount(candidates []candidate, keep func(candidate) bool) groups {
	return groupBy(len(j.accounts), 2*len(candidates), func(i int32) int32 {
		if !keep(candidates[i/2]) {
			return none
		}
		return candidates[i/2].end(i % 2)
	})
}

func (p pair) end(which int32) id {
	a, b := p.split()
	return [2]id{a, b}[which]
}

// joinBest makes the links that are strong enough and unambiguous. It reports whether there were any.
func (j *judge) joinBest(candidates []candidate, grown []bool) (joined bool) {
	var best []candidate
	for _, c := range candidates {
		if c.linkable {
			best = append(best, c)
		}
	}
	slices.SortFunc(best, func(x, y candidate) int { return cmp.Or(cmp.Compare(y.points, x.points), cmp.Compare(x.pair, y.pair)) })
	rivals := j.byAccount(candidates, func(c candidate) bool { return c.linkable || c.fits })
	hasRival := func(own, chosen id, points float32) bool {
		return slices.ContainsFunc(rivals.of(own), func(i int32) bool {
			rival := candidates[i/2]
			return rival.points >= points-ambiguityRange && j.areRivals(own, chosen, rival.end(1-i%2))
		})
	}
	for _, c := range best {
		a, b := c.split()
		if j.find(a) == j.find(b) || hasRival(a, b, c.points) || hasRival(b, a, c.points) {
			continue
		}
		if c.link == nil || grown[j.find(a)] || grown[j.find(b)] {
			v := j.weigh(a, b)
			c.link = j.linkOf(&v)
		}
		if c.link != nil {
			j.forget(j.find(a), j.find(b))
			j.join(*c.link, noBarrier)
			grown[j.find(a)], joined = true, true
		}
	}
	return joined
}

// areRivals reports whether own could be either of two sets that are not each other.
func (j *judge) areRivals(own, chosen, other id) bool {
	if j.find(other) == j.find(chosen) || j.find(other) == j.find(own) || j.between(own, other) != noBarrier {
		return false
	}
	v := j.weigh(chosen, other)
	bothUsers := j.profileOf(chosen, &j.scratch[0]).service && j.profileOf(other, &j.scratch[1]).service
	return !v.linkable && (v.vetoed() || v.apart < 0 && v.atEmployers || bothUsers && v.handle.rule == byLogin || j.isOnlyAName(own) && v.name.firm)
}

// isOnlyAName reports whether an account stands alone with nothing but a name or a Jira username.
func (r *resolver) isOnlyAName(a id) bool {
	account := &r.accounts[a]
	return !account.addressed && (account.signature && !r.hasRealAddress(a) || !account.signature && account.Key.System == record.Jira) && r.isAlone(a)
}

func (r *resolver) hasRealAddress(a id) bool {
	address := r.accounts[a].address
	return address != none && r.addresses.all[address].use != useless
}

// leaveUnlinked finds the accounts that are only a name and fit several people. They get no person.
func (j *judge) leaveUnlinked(candidates []candidate) {
	fitting := j.byAccount(candidates, func(c candidate) bool { return c.fits })
	for a := range id(len(j.accounts)) {
		if len(fitting.of(a)) < 2 || !j.isOnlyAName(a) {
			continue
		}
		people := int32(0)
		for _, i := range fitting.of(a) {
			if other := candidates[i/2].end(1 - i%2); !j.accounts[other].unlinked {
				people++
			}
		}
		if people > 1 {
			j.accounts[a].unlinked = true
			j.notes[a] = "It has only a name, which fits more than one person, so it stays unlinked."
		}
	}
}
