package resolve

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// The queue is bounded for each person and as a whole. The rest move up as it is worked off.
const (
	mostSuggestions = 3
	longestQueue    = 10_000
)

// hint is evidence that only ever suggests, such as the word of one mailmap against another's.
type hint struct{ pro, con string }

const hintPoints = 6

func (r *resolver) hint(a, b id, pro, con string) {
	if a != b && !r.isErased(a) && !r.isErased(b) {
		r.hints[pairOf(a, b)] = appendNew(r.hints[pairOf(a, b)], hint{pro, con})
	}
}

// suggest offers the best of the candidates that were not joined. A curator's split ends the question.
func (j *judge) suggest(candidates []candidate) {
	hinted := map[pair]pair{} // from two sets to two of their accounts
	for _, p := range slices.Backward(slices.Sorted(maps.Keys(j.hints))) {
		a, b := p.split()
		hinted[pairOf(j.find(a), j.find(b))] = p
	}
	doubtful := candidates[:0]
	for _, c := range candidates {
		a, b := c.split()
		if _, ok := hinted[c.pair]; ok {
			c.points = max(c.points+hintPoints, suggestPoints)
		} else if c.fits && (j.accounts[a].unlinked || j.accounts[b].unlinked) {
			c.points = max(c.points, suggestPoints)
		}
		// Namesakes are shown even so, since it is what tells them apart that holds their points down.
		if (c.points >= suggestPoints || c.namesakes) && j.between(a, b) < twoRosterEntries {
			doubtful = append(doubtful, c)
		}
	}
	slices.SortFunc(doubtful, func(x, y candidate) int { return cmp.Or(cmp.Compare(y.points, x.points), cmp.Compare(x.pair, y.pair)) })
	offered := make([]uint8, len(j.accounts))
	for _, c := range doubtful {
		if len(j.out.Suggestions) == longestQueue {
			break
		}
		a, b := c.split()
		if offered[a] == mostSuggestions || offered[b] == mostSuggestions {
			continue
		}
		v := j.weigh(a, b)
		p, isHinted := hinted[c.pair]
		offered[a], offered[b] = offered[a]+1, offered[b]+1
		s := record.Suggestion{Score: score(c.points)}
		s.For, s.Against = j.argue(&v)
		if lead := v.lead(); isHinted {
			a, b = p.split()
			s.For, s.Against = withHints(j.hints[p], s.For, s.Against)
		} else if lead.rule != "" {
			a, b = min(lead.x, lead.y), max(lead.x, lead.y)
		}
		if len(s.Against) == 0 {
			s.Against = []string{doubt(&v)}
		}
		s.Account, s.Other = j.accounts[a].index, j.accounts[b].index
		j.out.Suggestions = append(j.out.Suggestions, s)
	}
}

// score maps points to 0..1, with one half a little below what a link needs.
func score(points float32) float64 {
	return math.Round(1000/(1+math.Exp(-(float64(points)-linkPoints+1)/2))) / 1000
}

func withHints(hints []hint, pro, con []string) (pros, cons []string) {
	for _, h := range hints {
		if pros = appendNew(pros, h.pro); h.con != "" {
			cons = appendNew(cons, h.con)
		}
	}
	return append(pros, pro...), append(cons, con...)
}
