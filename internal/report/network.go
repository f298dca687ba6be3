package report

import (
	"cmp"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// crowd is the most people on one ticket who are all joined to each other.
const crowd = 50

// Network is who worked with whom. Its nodes are people.
type Network struct {
	Directory
	nodes     []node
	edges     []edge
	nodeOf    map[int64]int32    // by person
	edgeOf    map[[2]int32]int32 // by its ends
	cast      cast
	used      map[int64]bool // the sources with people
	actors    []actor        // scratch
	reviewers []int32        // scratch
}

// node is a person.
type node struct {
	person     int64
	activities int
	needs      needs
}

// edge joins two nodes. It has no direction.
type edge struct {
	ends                      [2]int32
	replies, reviews, tickets int32
	needs                     needs
}

// needs holds the sources without any one of which something would be unknown, with 0 for none.
type needs [2]int32

// or returns what is still needed once there is another way to know.
func (n needs) or(other needs) needs {
	for i, source := range n {
		if !other.has(source) {
			n[i] = 0
		}
	}
	return n
}

func (n needs) has(source int32) bool { return source != 0 && (n[0] == source || n[1] == source) }

// reviewing lists the roles in which somebody judges or accepts another's change.
var reviewing = []record.RoleName{record.Reviewer, record.Approver, record.Acker, record.Tester, record.Merger, record.Committer}

// NewNetwork returns an empty network. Add all Work to it before any replies and tickets.
func NewNetwork(directory Directory) *Network {
	return &Network{Directory: directory, nodeOf: map[int64]int32{}, edgeOf: map[[2]int32]int32{}, cast: cast{}, used: map[int64]bool{}}
}

// Add adds an activity's people, and joins a change's author to those who reviewed it.
func (n *Network) Add(work *Work) {
	actors, reviewers, source := n.actors[:0], n.reviewers[:0], int32(work.Source)
	for _, role := range work.Roles {
		person := n.Accounts[role.Account].Person
		if person == 0 || !n.isWork(role) {
			continue
		}
		at := slices.IndexFunc(actors, func(a actor) bool { return n.nodes[a.node].person == person })
		if at < 0 {
			at, actors = len(actors), append(actors, actor{node: n.addNode(person, source), source: source})
		}
		a := &actors[at]
		a.wrote = a.wrote || role.Name == record.Author
		a.opened = a.opened || role.Name == record.Reporter && work.Kind != record.Commit
		if slices.Contains(reviewing, role.Name) && !slices.Contains(reviewers, a.node) {
			reviewers = append(reviewers, a.node)
		}
	}
	for _, author := range actors {
		for _, reviewer := range reviewers {
			if author.wrote && author.node != reviewer {
				n.edge(author, actor{node: reviewer, source: source}).reviews++
			}
		}
	}
	if n.actors, n.reviewers = actors, reviewers; len(actors) > 0 {
		n.cast.put(work.ID, actors)
		n.used[work.Source] = true
	}
}

func (n *Network) addNode(person int64, source int32) int32 {
	at, known := n.nodeOf[person]
	if !known {
		at = int32(len(n.nodes))
		n.nodes, n.nodeOf[person] = append(n.nodes, node{person: person, needs: needs{source}}), at
	}
	n.nodes[at].activities++
	n.nodes[at].needs = n.nodes[at].needs.or(needs{source})
	return at
}

// edge returns a pointer that is valid until the next call.
func (n *Network) edge(a, b actor) *edge {
	ends, sources := [2]int32{min(a.node, b.node), max(a.node, b.node)}, needs{a.source, b.source}
	at, known := n.edgeOf[ends]
	if !known {
		at = int32(len(n.edges))
		n.edges, n.edgeOf[ends] = append(n.edges, edge{ends: ends, needs: sources}), at
	}
	n.edges[at].needs = n.edges[at].needs.or(sources)
	return &n.edges[at]
}

// AddReply joins the authors of two activities.
func (n *Network) AddReply(reply, answered int64) {
	for _, a := range n.cast.of(reply) {
		for _, b := range n.cast.of(answered) {
			if a.wrote && b.wrote && a.node != b.node {
				n.edge(a, b).replies++
			}
		}
	}
}

// AddTicket joins everybody who took part in the activities of one ticket. In a crowd, people do not
// all meet, so each is joined only to the reporter.
func (n *Network) AddTicket(works []int64) {
	all := n.actors[:0]
	for _, work := range works {
		all = append(all, n.cast.of(work)...)
	}
	slices.SortFunc(all, func(a, b actor) int { return cmp.Compare(a.node, b.node) })
	people := all[:0]
	for _, a := range all {
		if len(people) == 0 || people[len(people)-1].node != a.node {
			people = append(people, a)
		}
		known := &people[len(people)-1]
		if known.opened = known.opened || a.opened; known.source != a.source {
			known.source = 0
		}
	}
	for _, a := range people {
		if len(people) > crowd && !a.opened {
			continue
		}
		for _, b := range people {
			if a.node < b.node || len(people) > crowd && !b.opened {
				n.edge(a, b).tickets++
			}
		}
	}
	n.actors = all
}
