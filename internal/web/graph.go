package web

import (
	"fmt"
	"slices"

	"github.com/whodid/whodid"
)

// The measures of the graph, in pixels.
const (
	nodeWidth, nodeHeight = 250, 52
	columnGap, rowGap     = 150, 12
	graphMargin           = 2
)

// graph draws a person's tree of links from left to right, with the anchor first.
type graph struct {
	Width, Height int
	Nodes         []*node
}

// node is an account, and the edge that leads to it.
type node struct {
	whodid.Witness
	Number   int
	Parent   *node
	Cited    *whodid.Record
	X, Y     int
	children []*node
}

func newGraph(p whodid.Profile) graph {
	var g graph
	byID := map[string]*node{}
	for i, account := range p.Accounts {
		n := &node{Witness: account, Number: i + 1, Parent: byID[account.Link.To], X: graphMargin}
		if cited, ok := p.Records[account.ID]; ok {
			n.Cited = &cited
		}
		if n.Parent != nil {
			n.X, n.Parent.children = n.Parent.X+nodeWidth+columnGap, append(n.Parent.children, n)
		}
		byID[account.ID], g.Nodes, g.Width = n, append(g.Nodes, n), max(g.Width, n.X+nodeWidth+graphMargin)
	}
	// Accounts come in depth-first order: leaves take the next row, and a parent sits beside its children.
	for _, n := range g.Nodes {
		if len(n.children) == 0 {
			n.Y, g.Height = g.Height+graphMargin, g.Height+nodeHeight+rowGap
		}
	}
	for _, n := range slices.Backward(g.Nodes) {
		if near := n.children[:min(len(n.children), 7)]; len(near) > 0 {
			n.Y = (near[0].Y + near[len(near)-1].Y) / 2
		}
	}
	g.Height += 2*graphMargin - rowGap
	return g
}

// Edge is the path from the node's parent. It ends with a level stretch that carries its label.
func (n *node) Edge() string {
	const bend = 34
	x, y, toY := n.Parent.X+nodeWidth, n.Parent.Y+nodeHeight/2, n.Y+nodeHeight/2
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %dH%d", x, y, x+bend*2/3, y, x+bend/3, toY, x+bend, toY, n.X)
}

// Title, Subtitle and Rule are cut to fit, since SVG does not wrap. The table below has them whole.
func (n *node) Title() string    { return clip(accountName(n.Account), 22) }
func (n *node) Subtitle() string { return clip(handle(n.Account), 33) }
func (n *node) Rule() string     { return clip(n.Link.Rule, 16) }

func clip(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}
