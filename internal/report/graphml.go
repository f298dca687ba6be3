package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
)

// Label is how a person is shown.
type Label struct{ ID, Name string }

type graphML struct {
	XMLName xml.Name   `xml:"http://graphml.graphdrawing.org/xmlns graphml"`
	Keys    []graphKey `xml:"key"`
	Graph   struct {
		EdgeDefault string    `xml:"edgedefault,attr"`
		Nodes       []element `xml:"node"`
		Edges       []element `xml:"edge"`
	} `xml:"graph"`
}

type graphKey struct {
	ID   string `xml:"id,attr"`
	For  string `xml:"for,attr"`
	Name string `xml:"attr.name,attr"`
	Type string `xml:"attr.type,attr"`
}

type element struct {
	ID     string  `xml:"id,attr,omitempty"`
	Source string  `xml:"source,attr,omitempty"`
	Target string  `xml:"target,attr,omitempty"`
	Data   []datum `xml:"data"`
}

type datum struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
}

func number(key string, value int) datum { return datum{key, strconv.Itoa(value)} }

// WriteGraphML writes the network, sorted by the ids in the people's labels.
func (n *Network) WriteGraphML(w io.Writer, labels map[int64]Label) error {
	doc := graphML{Keys: []graphKey{{"label", "node", "label", "string"}, {"activities", "node", "activities", "int"}}}
	for _, name := range []string{"weight", "replies", "reviews", "tickets"} {
		doc.Keys = append(doc.Keys, graphKey{name, "edge", name, "int"})
	}
	graph := &doc.Graph
	graph.EdgeDefault = "undirected"
	for person, node := range n.nodes {
		label := labels[person]
		graph.Nodes = append(graph.Nodes, element{ID: label.ID, Data: []datum{{"label", label.Name}, number("activities", node.Activities)}})
	}
	for people, e := range n.edges {
		a, b := labels[people[0]].ID, labels[people[1]].ID
		graph.Edges = append(graph.Edges, element{Source: min(a, b), Target: max(a, b), Data: []datum{
			number("weight", e.Replies+e.Reviews+e.Tickets), number("replies", e.Replies), number("reviews", e.Reviews), number("tickets", e.Tickets),
		}})
	}
	for _, elements := range [][]element{graph.Nodes, graph.Edges} {
		slices.SortFunc(elements, func(a, b element) int {
			return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target))
		})
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	if err := encoder.Encode(doc); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}
