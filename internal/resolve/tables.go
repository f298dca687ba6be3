package resolve

import (
	"hash/maphash"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// none is the number of no account, name, word, handle, address or domain.
const none = -1

// dictionary numbers distinct strings in the order they are first added. It holds no pointers, and
// takes a third of the memory of a map, which decides whether a million accounts fit.
type dictionary struct {
	seed  maphash.Seed
	slots []slot
	ends  []uint32
	arena strings.Builder
}

type slot struct {
	hash  uint32
	entry int32 // the string's number plus one; 0 in a free slot
}

func newDictionary(expected, averageLength int) *dictionary {
	size := 16
	for size*3 < expected*4 {
		size *= 2
	}
	d := &dictionary{seed: maphash.MakeSeed(), slots: make([]slot, size), ends: make([]uint32, 1, expected+1)}
	d.arena.Grow(expected * averageLength)
	return d
}

func (d *dictionary) len() int { return len(d.ends) - 1 }

func (d *dictionary) text(number int32) string {
	return d.arena.String()[d.ends[number]:d.ends[number+1]]
}

func (d *dictionary) probe(text string) (*slot, uint32) {
	hash, mask := uint32(maphash.String(d.seed, text)), uint32(len(d.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if s := &d.slots[at]; s.entry == 0 || s.hash == hash && d.text(s.entry-1) == text {
			return s, hash
		}
	}
}

// find returns the string's number, or none.
func (d *dictionary) find(text string) int32 {
	s, _ := d.probe(text)
	return s.entry - 1
}

// add returns the string's number and whether it is new.
func (d *dictionary) add(text string) (int32, bool) {
	s, hash := d.probe(text)
	if s.entry != 0 {
		return s.entry - 1, false
	}
	d.arena.WriteString(text)
	d.ends = append(d.ends, uint32(d.arena.Len()))
	*s = slot{hash, int32(d.len())}
	if d.len()*5 > len(d.slots)*4 {
		d.grow()
	}
	return int32(d.len() - 1), true
}

func (d *dictionary) grow() {
	old := d.slots
	d.slots = make([]slot, 2*len(old))
	mask := uint32(len(d.slots) - 1)
	for _, s := range old {
		if s.entry != 0 {
			at := s.hash & mask
			for d.slots[at].entry != 0 {
				at = (at + 1) & mask
			}
			d.slots[at] = s
		}
	}
}

// groups lists items by key, in the order they were given.
type groups struct {
	starts, items []int32
}

// groupBy sorts the items 0 to count-1 by their keys, which are below keys. Those with none are left out.
func groupBy(keys, count int, keyOf func(item int32) int32) groups {
	g := groups{starts: make([]int32, keys+2)}
	for item := range int32(count) {
		if key := keyOf(item); key != none {
			g.starts[key+2]++
		}
	}
	for i := 2; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	g.items = make([]int32, g.starts[keys+1])
	for item := range int32(count) {
		if key := keyOf(item); key != none {
			g.items[g.starts[key+1]] = item
			g.starts[key+1]++
		}
	}
	return g
}

func (g groups) of(key int32) []int32 { return g.items[g.starts[key]:g.starts[key+1]] }

// permute puts list[order[i]] at i, and uses order up.
func permute[T any](list []T, order []int32) {
	for start := range int32(len(list)) {
		at, first := start, list[start]
		for order[at] != at {
			next := order[at]
			if order[at] = at; next == start {
				list[at] = first
				break
			}
			list[at], at = list[next], next
		}
	}
}

// inShares divides the items 0 to count-1 among the processors, if there are enough to be worth it.
func inShares(count int, work func(from, to int)) {
	const smallest = 256
	size := max(count/runtime.GOMAXPROCS(0)+1, smallest)
	var workers sync.WaitGroup
	for from := 0; from < count; from += size {
		workers.Go(func() { work(from, min(from+size, count)) })
	}
	workers.Wait()
}

// appendNew keeps a short list free of repeats.
func appendNew[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}
