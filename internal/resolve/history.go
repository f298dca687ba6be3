package resolve

import (
	"math"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// countHistory counts how many people each login and each committer serves. Maintainers carry
// other people's work, so a tie to them says little.
func (j *judge) countHistory() {
	j.carried, j.served = make([]int32, j.handles.texts.len()), map[id]int32{}
	var logins, helpers []pair
	for i := range j.ties {
		switch t := &j.ties[i]; {
		case t.account == none || !j.accounts[t.account].human:
		case t.login != none:
			logins = append(logins, pair(t.login)<<32|pair(j.find(t.account)))
		case t.other != none && t.Type != record.CitedTicket && j.find(t.other) != j.find(t.account):
			helpers = append(helpers, pair(j.find(t.other))<<32|pair(j.find(t.account)))
		}
	}
	for _, p := range sortedSet(logins) {
		login, _ := p.split()
		j.carried[login]++
	}
	for _, p := range sortedSet(helpers) {
		helper, _ := p.split()
		j.served[helper]++
	}
}

func sortedSet(pairs []pair) []pair {
	slices.Sort(pairs)
	return slices.Compact(pairs)
}

// history finds the strongest tie from the commits of a to b.
func (j *judge) history(a, b *profile, population int32) (best clue) {
	for _, t := range a.ties {
		switch {
		case t.login != none:
			best = stronger(best, j.pullLogin(t, a, b, population))
		case j.find(t.other) != b.root:
		case t.Type == record.CitedTicket:
			best = stronger(best, clue{rule: byCitedTicket, points: 4.5, x: t.account, y: t.other, tie: t})
		case t.Type == record.SignOff:
			best = stronger(best, j.helper(bySignOff, 8, t, a, b))
		case t.Type == record.CommittedBy:
			best = stronger(best, j.helper(byCommitter, 6, t, a, b))
		}
	}
	return best
}

// helper weighs b having signed off or committed the work of a.
func (j *judge) helper(by rule, points float64, t *tie, a, b *profile) clue {
	served := j.served[b.root]
	points -= 1.5 * math.Log(float64(max(served, 1)))
	if t.Count*2 < j.accounts[t.account].Authored {
		points -= 3
	}
	return clue{rule: by, points: points, x: t.account, y: t.other, tie: t, firm: by == bySignOff && served == 1 && len(a.names) == 0}
}

// pullLogin weighs the commits of a having come in from a login that is b's, or that b's came from too.
func (j *judge) pullLogin(t *tie, a, b *profile, population int32) clue {
	c := clue{rule: byPullLogin, x: t.account, y: none, handle: t.login, tie: t}
	expected := int32(1)
	if theirs, via := b.pullsFrom(t.login); via != nil {
		c.y, c.points, expected = via.account, 6.5, 2
		if theirs*4 < b.pulls {
			c.points = 2
		}
		for _, y := range b.names {
			if points, _ := j.spellingPoints(t.login, y.name, population); points > 0 {
				c.points, c.firm = 7.5, true
			}
		}
	}
	if at := slices.IndexFunc(b.handles, func(h holding) bool { return h.handle == t.login }); at >= 0 {
		if h := b.handles[at]; h.as == asContestedLogin || j.predates(t.account, h) {
			return clue{}
		}
		c.y, c.points, c.firm = b.handles[at].account, 7.5, true
	}
	if c.y == none {
		return clue{}
	}
	// The login that a's own name or handle gives is a's, whoever else it carried.
	if ours, _ := a.pullsFrom(t.login); ours*4 < a.pulls {
		c.points, c.firm = c.points-4.5, false
	}
	if strangers := j.carried[t.login] - expected; strangers > 0 {
		c.points -= 1.2 * math.Log(float64(1+strangers))
	}
	return c
}

// pullsFrom counts the pull requests from one login that brought in the set's commits.
func (p *profile) pullsFrom(login int32) (count int32, via *tie) {
	for _, t := range p.ties {
		if t.login == login {
			if count += t.Count; via == nil {
				via = t
			}
		}
	}
	return count, via
}
