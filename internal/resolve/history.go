package resolve

import (
	"math"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// clients counts distinct sets. They come one after another, so it need only remember the last.
type clients struct {
	count int32
	last  id
}

func (c *clients) add(set id) {
	if c.count == 0 || c.last != set {
		c.count, c.last = c.count+1, set
	}
}

// countHistory counts how many people each login and each committer serves. Maintainers carry
// other people's work, so a tie to them says little.
func (j *judge) countHistory() {
	clear(j.carried)
	clear(j.served)
	for set := range id(len(j.accounts)) {
		if j.parent[set] != set {
			continue
		}
		for member := range j.members(set) {
			ties := j.tiesOf(member)
			if len(ties) == 0 || !j.isCandidate(member) {
				continue
			}
			for _, t := range ties {
				switch {
				case t.login != none:
					j.carried[t.login].add(set)
				case t.other != none && !t.cited && j.find(t.other) != set:
					j.served[j.find(t.other)].add(set)
				}
			}
		}
	}
}

// history finds the strongest tie from the commits of a to b.
func (j *judge) history(a, b *profile, population int32) (best clue) {
	for _, from := range a.logins {
		if b.pullsFrom(from.login) != nil || slices.ContainsFunc(b.handles, func(h holding) bool { return h.handle == from.login }) {
			best = stronger(best, j.pullLogin(from, a, b, population))
		}
	}
	for _, ties := range a.ties {
		for i := range ties {
			switch t := &ties[i]; {
			case j.find(t.other) != b.root:
			case t.cited:
				best = stronger(best, clue{rule: byCitedTicket, points: 4.5, x: t.account, y: t.other, tie: t})
			case t.committed:
				best = stronger(best, j.helper(byCommitter, 6, t, b))
			case t.Type == record.SignOff:
				best = stronger(best, j.helper(bySignOff, 8, t, b))
			}
		}
	}
	return best
}

// helper weighs b having signed off or committed the work of a.
func (j *judge) helper(by rule, points float64, t *tie, b *profile) clue {
	served := j.served[b.root].count
	points -= 1.5 * math.Log(float64(max(served, 1)))
	if t.Count*2 < j.accounts[t.account].Authored {
		points -= 3
	}
	return clue{rule: by, points: points, x: t.account, y: t.other, tie: t}
}

// pullLogin weighs the commits of a having come in from a login that is b's, or that b's came from too.
func (j *judge) pullLogin(ours pulled, a, b *profile, population int32) clue {
	t := ours.via
	c := clue{rule: byPullLogin, x: t.account, y: none, handle: t.login, tie: t}
	expected := int32(1)
	if theirs := b.pullsFrom(t.login); theirs != nil {
		c.y, c.points, expected = theirs.via.account, 6.5, 2
		if theirs.count*4 < b.pulls {
			c.points = 2
		}
		for _, y := range b.names {
			if points, _ := j.spellingPoints(t.login, y.name, population); points > 0 {
				c.points = 7.5
			}
		}
	}
	if at := slices.IndexFunc(b.handles, func(h holding) bool { return h.handle == t.login }); at >= 0 {
		if h := b.handles[at]; h.as == asContestedLogin || j.predates(t.account, h) {
			return clue{}
		}
		c.y, c.points = b.handles[at].account, 7.5
	}
	// Pull requests also sweep up stray commits of people who mostly send their own.
	if ours.count*4 < a.pulls {
		c.points -= 4.5
	}
	if strangers := j.carried[t.login].count - expected; strangers > 0 {
		c.points -= 1.2 * math.Log(float64(1+strangers))
	}
	return c
}

// haveOtherLogins reports whether two sets are known by GitHub logins, and by different ones. That
// is two people, or one who changed their login.
func (j *judge) haveOtherLogins(a, b *profile) bool {
	var bufferA, bufferB [4]int32
	ours, theirs := j.ownLogins(bufferA[:0], a), j.ownLogins(bufferB[:0], b)
	return len(ours) > 0 && len(theirs) > 0 && !slices.ContainsFunc(ours, func(login int32) bool { return slices.Contains(theirs, login) })
}

func (j *judge) ownLogins(logins []int32, p *profile) []int32 {
	for _, h := range p.handles {
		if account := &j.accounts[h.account]; h.as >= asContestedLogin && (account.signature || account.Key.Host == record.GitHubHost) {
			logins = append(logins, h.handle)
		}
	}
	for _, from := range p.logins {
		if j.carried[from.login].count <= 2 || from.count > 2 && 2*from.count > p.pulls {
			logins = append(logins, from.login)
		}
	}
	return logins
}
