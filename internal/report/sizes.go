package report

import "slices"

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
	sources := append([]int64{0}, slices.DeleteFunc(n.sourcesInOrder(), func(source int64) bool { return !n.used[source] })...)
	sizes, positions := make([]Size, len(sources)), map[int32]int32{}
	for i, source := range sources {
		sizes[i], positions[int32(source)] = Size{Without: n.Sources[source].Name, People: len(n.nodes), Edges: n.edges}, int32(i)
	}
	links := make([]link, 0, n.edges)
	for id, node := range n.nodes {
		if at := positions[node.needs[0]]; at > 0 {
			sizes[at].People--
		}
		for _, e := range node.edges {
			l := link{[2]int32{int32(id), e.other}, [2]int32{-1, -1}}
			for i, source := range e.needs {
				if at := positions[source]; at > 0 && at != l.absent[0] {
					l.absent[i] = at
					sizes[at].Edges--
				}
			}
			links = append(links, l)
		}
	}
	findLargest(sizes, 0, links, slices.Repeat(components{-1}, len(n.nodes)), 1)
	return sizes
}

// link is an edge, with the positions of the Sizes that lack it, or -1.
type link struct{ ends, absent [2]int32 }

// findLargest completes some Sizes, of which the first has a position. It joins the links that all of them have,
// and leaves the rest to each half, so a link is looked at a few times and not once for each source.
func findLargest(sizes []Size, position int32, links []link, parts components, largest int) {
	among := func(absent int32) bool { return position <= absent && absent < position+int32(len(sizes)) }
	open := 0
	for i, l := range links {
		if among(l.absent[0]) || among(l.absent[1]) {
			links[open], links[i] = l, links[open]
			open++
		} else {
			largest = max(largest, parts.join(l.ends[0], l.ends[1]))
		}
	}
	if half := len(sizes) / 2; half > 0 {
		findLargest(sizes[:half], position, links[:open], slices.Clone(parts), largest)
		findLargest(sizes[half:], position+int32(half), links[:open], parts, largest)
		return
	}
	sizes[0].Largest = min(largest, sizes[0].People)
	sizes[0].Share = share(sizes[0].Largest, sizes[0].People)
}

// components is a union-find forest, in which a root holds its size negated.
type components []int32

func (c components) root(node int32) int32 {
	for c[node] >= 0 {
		node = c[node]
	}
	return node
}

// join unites the components of two nodes, and returns the size of the result.
func (c components) join(a, b int32) int {
	if a, b = c.root(a), c.root(b); a != b {
		if c[a] > c[b] {
			a, b = b, a
		}
		c[a], c[b] = c[a]+c[b], a
	}
	return int(-c[a])
}
