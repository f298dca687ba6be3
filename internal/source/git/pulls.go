package git

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

var pullMerge = regexp.MustCompile(`^Merge pull request #\d+ from ([A-Za-z0-9][\w.-]*)(?:/|\s|$)`)

// graph is the shape of a history, kept to tell which commits each pull request brought in.
type graph struct {
	index   map[[20]byte]int32 // by the start of the hash
	nodes   []node
	authors []record.AccountKey
	byKey   map[record.AccountKey]int32
	pulls   []pull
	unread  map[int32]string // the hashes of parents that no log has shown yet
}

type node struct {
	parents []int32
	author  int32
	rank    int32 // above that of every ancestor; 0 until ranked
}

type pull struct {
	merge       int32
	hash, login string
}

func newGraph() *graph {
	return &graph{index: map[[20]byte]int32{}, byKey: map[record.AccountKey]int32{}, unread: map[int32]string{}}
}

func (g *graph) node(hash string) (at int32, isNew bool) {
	var key [20]byte
	copy(key[:], hash)
	at, known := g.index[key]
	if !known {
		at = int32(len(g.nodes))
		g.index[key], g.nodes = at, append(g.nodes, node{author: -1})
	}
	return at, !known
}

// add records a commit, and if it is wanted and merges a pull request, that too.
func (g *graph) add(c *commit, wanted bool) {
	at, _ := g.node(c.hash)
	delete(g.unread, at)
	var parents []int32
	for hash := range strings.FieldsSeq(c.parents) {
		parent, isNew := g.node(hash)
		if parents = append(parents, parent); isNew {
			g.unread[parent] = hash
		}
	}
	author, known := g.byKey[c.author]
	if !known {
		author = int32(len(g.authors))
		g.byKey[c.author], g.authors = author, append(g.authors, c.author)
	}
	g.nodes[at] = node{parents: parents, author: author}
	if wanted && len(parents) == 2 {
		if match := pullMerge.FindStringSubmatch(c.message[:min(len(c.message), 100)]); match != nil {
			g.pulls = append(g.pulls, pull{at, strings.Clone(c.hash), strings.Clone(match[1])})
		}
	}
}

// extend adds older commits, back to where all lines of the new ones meet, since a pull request
// can bring in commits that an earlier run read from their branch.
func (g *graph) extend(ctx context.Context, r Repository) error {
	if len(g.pulls) == 0 || len(g.unread) < 2 {
		return nil
	}
	edge := slices.Sorted(maps.Values(g.unread))
	base, err := r.Output(ctx, nil, append([]string{"merge-base", "--octopus"}, edge...)...)
	if err != nil && !isNoAnswer(err) {
		return err
	}
	return r.log(ctx, edge, strings.Fields(base), func(c *commit) error {
		g.add(c, false)
		return nil
	})
}

// pullLogins ties each pull request's login to the authors of the commits that its merge brought in.
func (g *graph) pullLogins() []record.Evidence {
	var evidence []record.Evidence
	byRank := []int32{-1}
	for _, p := range slices.Backward(g.pulls) {
		byRank = g.rank(p.merge, byRank)
	}
	marks := make([]mark, len(byRank))
	for _, p := range g.pulls {
		for _, author := range g.broughtIn(p.merge, byRank, marks) {
			evidence = append(evidence, record.Evidence{Type: record.PullLogin, Ref: p.hash, Account: g.authors[author], Value: p.login})
		}
	}
	return evidence
}

// rank numbers a commit and its ancestors, parents first.
func (g *graph) rank(start int32, byRank []int32) []int32 {
	for stack := []int32{start}; len(stack) > 0; {
		top := stack[len(stack)-1]
		n := &g.nodes[top]
		if next := slices.IndexFunc(n.parents, func(parent int32) bool { return g.nodes[parent].rank == 0 }); next >= 0 {
			stack = append(stack, n.parents[next])
			continue
		}
		if stack = stack[:len(stack)-1]; n.rank == 0 {
			n.rank, byRank = int32(len(byRank)), append(byRank, top)
		}
	}
	return byRank
}

// mark says from which parent of one merge a commit is reached.
type mark struct {
	merge    int32 // its rank
	mainline bool
}

// broughtIn returns the authors of the ordinary commits that a merge's second parent reaches and
// its first does not. It walks down the ranks until no such commit is left.
func (g *graph) broughtIn(merge int32, byRank []int32, marks []mark) []int32 {
	top, pending := g.nodes[merge].rank, 0
	reach := func(commit int32, mainline bool) {
		m := &marks[g.nodes[commit].rank]
		switch {
		case m.merge != top:
			if *m = (mark{top, mainline}); !mainline {
				pending++
			}
		case mainline && !m.mainline:
			m.mainline = true
			pending--
		}
	}
	reach(g.nodes[merge].parents[0], true)
	reach(g.nodes[merge].parents[1], false)
	var authors []int32
	for rank := top - 1; pending > 0; rank-- {
		m := marks[rank]
		if m.merge != top {
			continue
		}
		n := &g.nodes[byRank[rank]]
		if !m.mainline {
			if pending--; len(n.parents) < 2 && n.author >= 0 && !slices.Contains(authors, n.author) {
				authors = append(authors, n.author)
			}
		}
		for _, parent := range n.parents {
			reach(parent, m.mainline)
		}
	}
	return authors
}
