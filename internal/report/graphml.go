package report

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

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

// WriteGraphML writes the network, sorted by the ids in the people's labels. Those are UUIDs, which need no escaping.
func (n *Network) WriteGraphML(w io.Writer, labels map[int64]Label) error {
	out := bufio.NewWriter(w) // which keeps the first error for Flush
	fmt.Fprint(out, graphStart)
	for _, node := range n.sortedNodes(labels) {
		label := labels[node.person]
		fmt.Fprintf(out, graphNode, label.ID, escaped(label.Name), node.activities)
	}
	for e := range n.Edges(labels) {
		fmt.Fprintf(out, graphEdge, e.Person, e.Other, e.Weight(), e.Replies, e.Reviews, e.Tickets)
	}
	fmt.Fprint(out, graphEnd)
	return out.Flush()
}
