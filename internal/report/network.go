package report

import (
	"cmp"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// crowd is the most people on one ticket who are all joined to each other.
const crowd = 50

// Network is who worked with whom. Its nodes are people. It keeps nothing for each activity.
type Network struct {
	Directory
	nodes  []node
	nodeOf map[int64]int32 // by person
	edges  int
	used   map[int64]bool // the sources with people
	party  Party          // scratch
}

// node is a person.
type node struct {
	person     int64
	activities int
	needs      needs
	// edges lead to earlier nodes, in their order. Busy people turn up early, so the lists are short.
	edges []edge
}

// edge joins the node that holds it to another. It has no direction.
type edge struct {
	other                     int32
	replies, reviews, tickets int32
	needs                     needs
}

// Party is the people of some activities, each once and in the order of their nodes.
type Party []actor

// actor is a person in a Party.
type actor struct {
	node, source    int32 // the source is 0 if there are several
	wrote, reviewed bool
	opened          bool // an issue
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
	return &Network{Directory: directory, nodeOf: map[int64]int32{}, used: map[int64]bool{}}
}

// Gather adds the people of an activity to a party, as append does. Its roles may come in several calls.
func (n *Network) Gather(party Party, work *Work) Party {
	source := int32(work.Source)
	for _, role := range work.Roles {
		person := n.Accounts[role.Account].Person
		if person == 0 || !n.isWork(role) {
			continue
		}
		id, known := n.nodeOf[person]
		if !known {
			id = int32(len(n.nodes))
			n.nodes, n.nodeOf[person] = append(n.nodes, node{person: person, needs: needs{source}}), id
		}
		at, present := slices.BinarySearchFunc(party, id, func(a actor, id int32) int { return cmp.Compare(a.node, id) })
		if !present {
			party = slices.Insert(party, at, actor{node: id, source: source})
		}
		a := &party[at]
		a.wrote = a.wrote || role.Name == record.Author
		a.reviewed = a.reviewed || slices.Contains(reviewing, role.Name)
		a.opened = a.opened || role.Name == record.Reporter && work.Kind != record.Commit
		if a.source != source {
			a.source = 0
		}
	}
	return party
}

// Add adds an activity's people, and joins a change's author to those who reviewed it.
func (n *Network) Add(work *Work) {
	if n.party = n.Gather(n.party[:0], work); len(n.party) > 0 {
		n.used[work.Source] = true
	}
	for _, a := range n.party {
		node := &n.nodes[a.node]
		node.activities++
		node.needs = node.needs.or(needs{a.source})
		for _, b := range n.party {
			if a.wrote && b.reviewed && a.node != b.node {
				n.edge(a, b).reviews++
			}
		}
	}
}

// edge returns a pointer that is valid until the next call.
func (n *Network) edge(a, b actor) *edge {
	holder, other, sources := &n.nodes[max(a.node, b.node)], min(a.node, b.node), needs{a.source, b.source}
	at, known := slices.BinarySearchFunc(holder.edges, other, func(e edge, other int32) int { return cmp.Compare(e.other, other) })
	if !known {
		holder.edges = slices.Insert(holder.edges, at, edge{other: other, needs: sources})
		n.edges++
	}
	e := &holder.edges[at]
	e.needs = e.needs.or(sources)
	return e
}

// AddReply joins the authors of two activities.
func (n *Network) AddReply(reply, answered Party) {
	for _, a := range reply {
		for _, b := range answered {
			if a.wrote && b.wrote && a.node != b.node {
				n.edge(a, b).replies++
			}
		}
	}
}

// AddTicket joins everybody who took part in the activities of one ticket. In a crowd, people do not
// all meet, so each is joined only to the reporter.
func (n *Network) AddTicket(people Party) {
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
}
