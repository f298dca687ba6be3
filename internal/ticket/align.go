package ticket

import (
	"slices"
	"time"
)

const (
	// noticeWindow is how far a notification's time may lie from its event's.
	noticeWindow = 2 * time.Minute
	// copyWindow allows for an importer that drops or rounds fractions of a second.
	copyWindow = time.Second
)

func within(a, b time.Time, window time.Duration) bool {
	return !a.IsZero() && !b.IsZero() && a.Sub(b).Abs() <= window
}

// alignment is a chain of pairs, the latest first.
type alignment struct {
	left, right int
	pairs       int
	distance    time.Duration
	rest        *alignment
}

func (a *alignment) beats(b *alignment) bool {
	return a.pairs > b.pairs || a.pairs == b.pairs && a.distance < b.distance
}

// align pairs two ascending series of times one to one, keeping their order. Of all ways to do so
// within the window, it takes the one with the most pairs and then the least distance. Taking each
// time's nearest would swap or strand the members of a burst. Pairs are positions, left first.
func align(left, right []time.Time, window time.Duration) [][2]int {
	// best[j] is the best alignment of the left times so far with the first j right times.
	best := []*alignment{{}}
	for i, at := range left {
		if at.IsZero() {
			continue
		}
		from, _ := slices.BinarySearchFunc(right, at.Add(-window), time.Time.Compare)
		to, _ := slices.BinarySearchFunc(right, at.Add(window+1), time.Time.Compare)
		for len(best) <= to {
			best = append(best, best[len(best)-1])
		}
		before := best[from]
		for j := from; j < to; j++ {
			paired := &alignment{i, j, before.pairs + 1, before.distance + at.Sub(right[j]).Abs(), before}
			before = best[j+1]
			for _, candidate := range []*alignment{best[j], paired} {
				if candidate.beats(best[j+1]) {
					best[j+1] = candidate
				}
			}
		}
	}
	var pairs [][2]int
	for a := best[len(best)-1]; a.pairs > 0; a = a.rest {
		pairs = append(pairs, [2]int{a.left, a.right})
	}
	slices.Reverse(pairs)
	return pairs
}
