package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid"
)

// The measures of a graph, in pixels. The template draws boxes of these sizes.
const (
	nodeWidth, nodeHeight   = 250, 52
	labelWidth, labelHeight = 108, 22
	nodeGap                 = 12
	graphRoom               = 1300 // the widest drawing that stays legible when it is shrunk to fit
)

// node is an account, and the link that leads to it.
type node struct {
	whodid.Witness
	Number   int
	Parent   *node
	Cited    *whodid.Record
	depth    int
	children []*node
}

// nodesOf keeps the profile's order, which is depth first from the anchor.
func nodesOf(p whodid.Profile) []*node {
	nodes, byID := make([]*node, len(p.Accounts)), map[string]*node{}
	for i, account := range p.Accounts {
		n := &node{Witness: account, Number: i + 1, Parent: byID[account.Link.To]}
		if cited, ok := p.Records[account.ID]; ok {
			n.Cited = &cited
		}
		if n.Parent != nil {
			n.depth, n.Parent.children = n.Parent.depth+1, append(n.Parent.children, n)
		}
		nodes[i], byID[account.ID] = n, n
	}
	return nodes
}

// Title, Subtitle and Rule are cut to fit, since SVG does not wrap. The table below has them whole.
func (n *node) Title() string    { return clip(accountName(n.Account), 20) }
func (n *node) Subtitle() string { return clip(cmp.Or(handle(n.Account), "no address"), 29) }
func (n *node) Rule() string     { return clip(n.Link.Rule, 14) }

// Detail is the link's evidence, unless its reason already quotes that.
func (n *node) Detail() string {
	if strings.Contains(n.Link.Reason, n.Link.Evidence) || strings.EqualFold(n.Link.Evidence, n.Email) {
		return ""
	}
	return n.Link.Evidence
}

func clip(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

// drawing is a tree of links, laid out.
type drawing struct {
	Width, Height int
	Shapes        []shape
}

type point struct{ X, Y int }

type shape struct {
	*node
	At, LabelAt point // the top left corners of its box, and of its edge's label
	Edge        string
}

// layout says where each node goes, and how an edge and its label reach it from its parent.
type layout struct {
	place   func(*node) point
	connect func(from, to point) (path string, label point)
}

func draw(nodes []*node, l layout) drawing {
	var d drawing
	for _, n := range nodes {
		s := shape{node: n, At: l.place(n)}
		if n.Parent != nil {
			s.Edge, s.LabelAt = l.connect(l.place(n.Parent), s.At)
		}
		d.Shapes, d.Width, d.Height = append(d.Shapes, s), max(d.Width, s.At.X+nodeWidth), max(d.Height, s.At.Y+nodeHeight)
	}
	return d
}

// drawings has the first layout that fits a wide screen, and the outline, which fits a narrow one.
func drawings(nodes []*node) (wide, narrow drawing) {
	narrow = draw(nodes, outline)
	for _, l := range []layout{across(nodes), down(nodes)} {
		if wide = draw(nodes, l); wide.Width <= graphRoom {
			return wide, narrow
		}
	}
	return narrow, narrow
}

// spread puts leaves a step apart, and each parent midway between its first few children.
func spread(nodes []*node, step int) map[*node]int {
	offsets := map[*node]int{}
	for _, n := range nodes {
		if len(n.children) == 0 {
			leaves := len(offsets)
			offsets[n] = step * leaves
		}
	}
	for _, n := range slices.Backward(nodes) {
		if near := n.children[:min(len(n.children), 7)]; len(near) > 0 {
			offsets[n] = (offsets[near[0]] + offsets[near[len(near)-1]]) / 2
		}
	}
	return offsets
}

// across suits a shallow tree.
func across(nodes []*node) layout {
	const bend = 40
	rows := spread(nodes, nodeHeight+nodeGap)
	return layout{
		func(n *node) point { return point{n.depth * (nodeWidth + bend + labelWidth + nodeGap), rows[n]} },
		func(from, to point) (string, point) {
			x, y, toY := from.X+nodeWidth, from.Y+nodeHeight/2, to.Y+nodeHeight/2
			return fmt.Sprintf("M%d %dC%d %d %d %d %d %dH%d", x, y, x+bend*2/3, y, x+bend/3, toY, x+bend, toY, to.X),
				point{x + bend, toY - labelHeight/2}
		},
	}
}

// down suits a deep tree with few leaves.
func down(nodes []*node) layout {
	const bend, tail = 22, 8
	columns := spread(nodes, nodeWidth+2*nodeGap)
	return layout{
		func(n *node) point { return point{columns[n], n.depth * (nodeHeight + bend + labelHeight + tail)} },
		func(from, to point) (string, point) {
			x, y, toX := from.X+nodeWidth/2, from.Y+nodeHeight, to.X+nodeWidth/2
			return fmt.Sprintf("M%d %dv%dH%dV%d", x, y, bend/2, toX, to.Y), point{toX - labelWidth/2, y + bend}
		},
	}
}

// outline gives each node a row of its own, and so suits any tree.
var outline = layout{
	func(n *node) point {
		return point{n.depth * 2 * nodeGap, (n.Number - 1) * (nodeHeight + labelHeight + 20)}
	},
	func(from, to point) (string, point) {
		label := point{to.X + nodeGap, to.Y - labelHeight - 8}
		return fmt.Sprintf("M%d %dV%dH%dV%d", from.X+nodeGap, from.Y+nodeHeight, label.Y+labelHeight/2, label.X+labelWidth/2, to.Y), label
	},
}
