package report

import (
	"maps"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// crowd is the most people on one ticket who are all joined to each other.
const crowd = 50

// Network is who worked with whom. Its nodes are people.
type Network struct {
	Directory
	nodes  map[int64]*node
	edges  map[[2]int64]*edge
	actors map[int64][]actor // by Work
	used   map[int64]bool    // the sources with people
}

// node is a person.
type node struct {
	Person     int64
	Activities int
	needs      needs
}

// edge joins two people. It has no direction.
type edge struct {
	People                    [2]int64
	Replies, Reviews, Tickets int
	needs                     needs
}

// actor is a person in one Work.
type actor struct {
	person, source int64
	wrote          bool
	opened         bool // an issue
}

// needs holds the sources without any one of which something would be unknown, with 0 for none.
type needs [2]int64

// or returns what is still needed once there is another way to know.
func (n needs) or(other needs) needs {
	for i, source := range n {
		if !other.has(source) {
			n[i] = 0
		}
	}
	return n
}

func (n needs) has(source int64) bool { return source != 0 && (n[0] == source || n[1] == source) }

// reviewing lists the roles in which somebody judges or accepts another's change.
var reviewing = []record.RoleName{record.Reviewer, record.Approver, record.Acker, record.Tester, record.Merger, record.Committer}

// NewNetwork returns an empty network. Add all Work to it before any replies and tickets.
func NewNetwork(directory Directory) *Network {
	return &Network{Directory: directory, nodes: map[int64]*node{}, edges: map[[2]int64]*edge{}, actors: map[int64][]actor{}, used: map[int64]bool{}}
}

// Add adds an activity's people, and joins a change's author to those who reviewed it.
func (n *Network) Add(work *Work) {
	var actors []actor
	var reviewers []int64
	for _, role := range work.Roles {
		person := n.Accounts[role.Account].Person
		if person == 0 || !n.isWork(role) {
			continue
		}
		at := slices.IndexFunc(actors, func(a actor) bool { return a.person == person })
		if at < 0 {
			at, actors = len(actors), append(actors, actor{person: person, source: work.Source})
			n.addNode(person, work.Source)
		}
		actors[at].wrote = actors[at].wrote || role.Name == record.Author
		actors[at].opened = actors[at].opened || role.Name == record.Reporter && work.Kind != record.Commit
		if slices.Contains(reviewing, role.Name) && !slices.Contains(reviewers, person) {
			reviewers = append(reviewers, person)
		}
	}
	for _, author := range actors {
		for _, reviewer := range reviewers {
			if author.wrote && author.person != reviewer {
				n.edge(author, actor{person: reviewer, source: work.Source}).Reviews++
			}
		}
	}
	if len(actors) > 0 {
		n.actors[work.ID], n.used[work.Source] = actors, true
	}
}

func (n *Network) addNode(person, source int64) {
	known := n.nodes[person]
	if known == nil {
		known = &node{Person: person, needs: needs{source}}
		n.nodes[person] = known
	}
	known.Activities++
	known.needs = known.needs.or(needs{source})
}

func (n *Network) edge(a, b actor) *edge {
	key, sources := [2]int64{min(a.person, b.person), max(a.person, b.person)}, needs{a.source, b.source}
	known := n.edges[key]
	if known == nil {
		known = &edge{People: key, needs: sources}
		n.edges[key] = known
	}
	known.needs = known.needs.or(sources)
	return known
}

// AddReply joins the authors of two activities.
func (n *Network) AddReply(reply, answered int64) {
	for _, a := range n.actors[reply] {
		for _, b := range n.actors[answered] {
			if a.wrote && b.wrote && a.person != b.person {
				n.edge(a, b).Replies++
			}
		}
	}
}

// AddTicket joins everybody who took part in the activities of one ticket. In a crowd, people do not
// all meet, so each is joined only to the reporter.
func (n *Network) AddTicket(works []int64) {
	byPerson := map[int64]actor{}
	for _, work := range works {
		for _, a := range n.actors[work] {
			if known, ok := byPerson[a.person]; ok {
				a.opened = a.opened || known.opened
				if a.source != known.source {
					a.source = 0
				}
			}
			byPerson[a.person] = a
		}
	}
	for _, a := range byPerson {
		if len(byPerson) > crowd && !a.opened {
			continue
		}
		for _, b := range byPerson {
			if a.person < b.person || len(byPerson) > crowd && !b.opened {
				n.edge(a, b).Tickets++
			}
		}
	}
}

// Size measures a network.
type Size struct {
	Without string  `json:"without,omitempty"` // the source that is left out
	People  int     `json:"people"`
	Edges   int     `json:"edges"`
	Largest int     `json:"largest_component"`
	Share   float64 `json:"largest_component_share"`
}

// Sizes measures the whole network, and then the network without each source that has people.
func (n *Network) Sizes() []Size {
	nodes, edges := slices.Collect(maps.Values(n.nodes)), slices.Collect(maps.Values(n.edges))
	positions := make(map[int64]int, len(nodes))
	for i, node := range nodes {
		positions[node.Person] = i
	}
	ends := make([][2]int, len(edges))
	for i, edge := range edges {
		ends[i] = [2]int{positions[edge.People[0]], positions[edge.People[1]]}
	}
	var sizes []Size
	sources := slices.DeleteFunc(n.sourcesInOrder(), func(source int64) bool { return !n.used[source] })
	for _, without := range append([]int64{0}, sources...) {
		size, parts := Size{Without: n.Sources[without].Name}, newComponents(len(nodes))
		for _, node := range nodes {
			if !node.needs.has(without) {
				size.People++
			}
		}
		size.Largest = min(size.People, 1)
		for i, edge := range edges {
			if !edge.needs.has(without) {
				size.Edges++
				size.Largest = max(size.Largest, parts.join(ends[i][0], ends[i][1]))
			}
		}
		size.Share = share(size.Largest, size.People)
		sizes = append(sizes, size)
	}
	return sizes
}

// components is a union-find forest, in which a root holds its size negated.
type components []int

func newComponents(size int) components { return slices.Repeat(components{-1}, size) }

func (c components) root(node int) int {
	for c[node] >= 0 {
		node = c[node]
	}
	return node
}

// join unites the components of two nodes, and returns the size of the result.
func (c components) join(a, b int) int {
	if a, b = c.root(a), c.root(b); a != b {
		if c[a] > c[b] {
			a, b = b, a
		}
		c[a], c[b] = c[a]+c[b], a
	}
	return -c[a]
}
