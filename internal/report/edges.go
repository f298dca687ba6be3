package report

// Edge is how often two people, given by the ids of their labels, worked together.
type Edge struct {
	Person, Other             string // the lower first
	Replies, Reviews, Tickets int
}

// Weight is the sum of the counts.
func (e Edge) Weight() int { return e.Replies + e.Reviews + e.Tickets }

// Edges lists the edges, in no order.
func (n *Network) Edges(labels map[int64]Label) []Edge {
	edges := make([]Edge, 0, len(n.edges))
	for _, e := range n.edges {
		a, b := labels[n.nodes[e.ends[0]].person].ID, labels[n.nodes[e.ends[1]].person].ID
		edges = append(edges, Edge{min(a, b), max(a, b), int(e.replies), int(e.reviews), int(e.tickets)})
	}
	return edges
}
