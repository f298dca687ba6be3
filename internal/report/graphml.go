package report

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Label is how a person is shown.
type Label struct{ ID, Name string }

const (
	graphStart = xml.Header + `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
 <key id="label" for="node" attr.name="label" attr.type="string"></key>
 <key id="activities" for="node" attr.name="activities" attr.type="int"></key>
 <key id="weight" for="edge" attr.name="weight" attr.type="int"></key>
 <key id="replies" for="edge" attr.name="replies" attr.type="int"></key>
 <key id="reviews" for="edge" attr.name="reviews" attr.type="int"></key>
 <key id="tickets" for="edge" attr.name="tickets" attr.type="int"></key>
 <graph edgedefault="undirected">
`
	graphNode = `  <node id="%s">
   <data key="label">%s</data>
   <data key="activities">%d</data>
  </node>
`
	graphEdge = `  <edge source="%s" target="%s">
   <data key="weight">%d</data>
   <data key="replies">%d</data>
   <data key="reviews">%d</data>
   <data key="tickets">%d</data>
  </edge>
`
	graphEnd = " </graph>\n</graphml>\n"
)

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder cannot fail
	return out.String()
}

// WriteGraphML writes the network, sorted by the ids in the people's labels.
func (n *Network) WriteGraphML(w io.Writer, labels map[int64]Label) error {
	out := bufio.NewWriter(w) // which keeps the first error for Flush
	fmt.Fprint(out, graphStart)
	nodes := slices.Clone(n.nodes)
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Compare(labels[a.person].ID, labels[b.person].ID) })
	ids, ranks := make([]string, len(nodes)), make([]int32, len(nodes))
	for rank, node := range nodes {
		label := labels[node.person]
		ids[rank], ranks[n.nodeOf[node.person]] = escaped(label.ID), int32(rank)
		fmt.Fprintf(out, graphNode, ids[rank], escaped(label.Name), node.activities)
	}
	edges := slices.Clone(n.edges)
	for i, e := range edges {
		a, b := ranks[e.ends[0]], ranks[e.ends[1]]
		edges[i].ends = [2]int32{min(a, b), max(a, b)}
	}
	slices.SortFunc(edges, func(a, b edge) int { return slices.Compare(a.ends[:], b.ends[:]) })
	for _, e := range edges {
		fmt.Fprintf(out, graphEdge, ids[e.ends[0]], ids[e.ends[1]], e.replies+e.reviews+e.tickets, e.replies, e.reviews, e.tickets)
	}
	fmt.Fprint(out, graphEnd)
	return out.Flush()
}
