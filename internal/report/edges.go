package report

import (
	"cmp"
	"iter"
	"slices"
)

// Label is how a person is shown.
type Label struct{ ID, Name string }

// Edge is how often two people, given by the ids of their labels, worked together.
type Edge struct {
	Person, Other             string // the lower first
	Replies, Reviews, Tickets int
}

// Weight is the sum of the counts.
func (e Edge) Weight() int { return e.Replies + e.Reviews + e.Tickets }

// sortedNodes returns the nodes in the order of the ids in their labels.
func (n *Network) sortedNodes(labels map[int64]Label) []node {
	return slices.SortedFunc(slices.Values(n.nodes), func(a, b node) int { return cmp.Compare(labels[a.person].ID, labels[b.person].ID) })
}

// Edges lists the edges in the order of their two ids.
func (n *Network) Edges(labels map[int64]Label) iter.Seq[Edge] {
	ids, ranks := make([]string, len(n.nodes)), make([]int32, len(n.nodes))
	for rank, node := range n.sortedNodes(labels) {
		ids[rank], ranks[n.nodeOf[node.person]] = labels[node.person].ID, int32(rank)
	}
	type ranked struct {
		low, high int32
		*edge
	}
	edges := make([]ranked, 0, n.edges)
	for id, node := range n.nodes {
		for i, e := range node.edges {
			edges = append(edges, ranked{min(ranks[id], ranks[e.other]), max(ranks[id], ranks[e.other]), &node.edges[i]})
		}
	}
	slices.SortFunc(edges, func(a, b ranked) int { return int(cmp.Or(a.low-b.low, a.high-b.high)) })
	return func(yield func(Edge) bool) {
		for _, e := range edges {
			if !yield(Edge{ids[e.low], ids[e.high], int(e.replies), int(e.reviews), int(e.tickets)}) {
				return
			}
		}
	}
}
