package resolve

import (
	"iter"
	"slices"
)

// clusters is the sets of accounts joined so far, with the links that joined them. Each set is
// known by its lowest account, which is its anchor.
type clusters struct {
	parent []id
	next   []id // rings through each set's members
	marks  map[id][]mark
	links  []link
}

// link is why two accounts were joined.
type link struct {
	a, b     id
	rule     rule
	reason   string
	evidence string
	value    string // the address, name or login that it rests on
}

// mark keeps sets apart: two that hold different sides of one group are different people.
type mark struct {
	barrier     barrier
	group, side int32
}

// barrier is what stands between two sets. A link crosses those that are weaker than its own rank.
type barrier uint8

const (
	noBarrier barrier = iota
	twoIDs            // two users of one forge or Jira host
	twoRosterEntries
	splitByCurator
)

func newClusters(accounts int) clusters {
	c := clusters{parent: make([]id, accounts), next: make([]id, accounts), links: make([]link, 0, accounts/4)}
	for a := range id(accounts) {
		c.parent[a], c.next[a] = a, a
	}
	return c
}

func (c *clusters) find(a id) id {
	for c.parent[c.parent[a]] != c.parent[a] {
		c.parent[a] = c.parent[c.parent[a]]
		a = c.parent[a]
	}
	return c.parent[a]
}

// flatten points each account at its anchor. Until the next join, find then only reads.
func (c *clusters) flatten() {
	for a := range id(len(c.parent)) {
		c.parent[a] = c.find(a)
	}
}

// members yields the accounts of a's set, starting with a.
func (c *clusters) members(a id) iter.Seq[id] {
	return func(yield func(id) bool) {
		for member := a; yield(member) && c.next[member] != a; {
			member = c.next[member]
		}
	}
}

// between returns the strongest barrier between the sets of two accounts.
func (c *clusters) between(a, b id) barrier {
	strongest := noBarrier
	if ours := c.marks[c.find(a)]; len(ours) > 0 {
		for _, theirs := range c.marks[c.find(b)] {
			for _, our := range ours {
				if our.barrier == theirs.barrier && our.group == theirs.group && our.side != theirs.side {
					strongest = max(strongest, our.barrier)
				}
			}
		}
	}
	return strongest
}

// join unites two sets unless a barrier stronger than crosses stands between them. It reports
// whether they are now one.
func (c *clusters) join(l link, crosses barrier) bool {
	a, b := c.find(l.a), c.find(l.b)
	if a == b {
		return true
	}
	if c.between(a, b) > crosses {
		return false
	}
	a, b = min(a, b), max(a, b)
	c.parent[b] = a
	c.next[a], c.next[b] = c.next[b], c.next[a]
	if marks, ok := c.marks[b]; ok {
		for _, m := range marks {
			c.marks[a] = appendNew(c.marks[a], m)
		}
		delete(c.marks, b)
	}
	if len(c.links) == cap(c.links) { // append grows a long slice in small steps
		c.links = slices.Grow(c.links, min(len(c.links), len(c.parent)-len(c.links)))
	}
	c.links = append(c.links, l)
	return true
}
