package resolve

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// likeness is how two full names compare. From initialed upwards they can be one person's.
type likeness uint8

const (
	unrelated   likeness = iota
	akin                 // a word in common, and another that differs
	clashing             // the same but for middle names that differ
	otherScript          // nothing can be said
	initialed            // J. Okafor and Jide Okafor, or words that are only close
	shortened            // Chris and Christopher, a nickname, or one slip of the keys
	fuller               // with and without middle names
	identical            // apart from accents, order and spacing
)

func (l likeness) compatible() bool { return l >= otherScript }

// compare tells how two full names are alike, and what share of people fit what they have in common.
func (n *names) compare(a, b int32) (likeness, float64) {
	if a == b {
		return identical, n.shareOfName(a)
	}
	textA, textB := n.texts.text(a), n.texts.text(b)
	if (textA[0] < utf8.RuneSelf) != (textB[0] < utf8.RuneSelf) {
		return otherScript, 1
	}
	short, long := n.wordsOf(a), n.wordsOf(b)
	if len(short) > len(long) || len(short) == len(long) && a > b {
		short, long, textA, textB = long, short, textB, textA
	}
	if len(short) < len(long) && sameLetters(textA, textB) {
		return identical, max(n.shareOfName(a), n.shareOfName(b))
	}
	return n.align(short, long)
}

// sameLetters reports whether two names differ only in spacing and in which end the family name is at.
func sameLetters(short, long string) bool {
	if len(short)-strings.Count(short, " ") != len(long)-strings.Count(long, " ") {
		return false
	}
	first, rest, _ := strings.Cut(short, " ")
	long, rest = strings.ReplaceAll(long, " ", ""), strings.ReplaceAll(rest, " ", "")
	return long == first+rest || long == rest+first
}

// align pairs each word of the shorter name with one of the longer, equal words first.
func (n *names) align(short, long []int32) (likeness, float64) {
	var paired, taken uint
	whole, share := 0, 1.0
	for i, w := range short {
		for j, other := range long {
			if w == other && taken&(1<<j) == 0 {
				paired, taken = paired|1<<i, taken|1<<j
				share *= n.share(w)
				if !isInitial(n.spellings.text(w)) {
					whole++
				}
				break
			}
		}
	}
	if whole == 0 {
		return unrelated, 1
	}
	if bits.OnesCount(paired) == len(long) {
		return identical, share
	}
	result := fuller
	for i, w := range short {
		if paired&(1<<i) != 0 {
			continue
		}
		best, at := unrelated, 0
		for j, other := range long {
			if l := n.compareWords(w, other, i == 0 || j == 0); taken&(1<<j) == 0 && l > best {
				best, at = l, j
			}
		}
		taken |= 1 << at
		switch {
		case best == unrelated && whole >= 2:
			return clashing, share
		case best == unrelated:
			return akin, share
		case whole >= 2:
		case best == initialed:
			result, share = initialed, share*initialShare
		default:
			result, share = min(result, shortened), share*shortFormShare
		}
	}
	if whole < 2 && result == fuller {
		result = initialed
	}
	return result, share
}

// compareWords tells whether two different words can be one. Only given names have short forms.
func (n *names) compareWords(a, b int32, given bool) likeness {
	short, long := n.spellings.text(a), n.spellings.text(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	bothCommon := n.words[a].prior > unlistedShare && n.words[b].prior > unlistedShare
	common := commonPrefix(short, long)
	switch {
	case long[0] >= utf8.RuneSelf:
		return unrelated
	case n.words[a].nicknames&n.words[b].nicknames != 0, given && common == len(short) && common >= 3 && len(long)-common > 1:
		return shortened
	case bothCommon && !isInitial(short):
		return unrelated
	case len(long) >= 5 && common < len(short) && isSlip(short[common:], long[common:]):
		return shortened
	case common == len(short), common >= 4, len(long) >= 5 && len(short) == len(long) && short[common+1:] == long[common+1:]:
		return initialed
	}
	return unrelated
}

// isSlip reports whether two texts that start differently are the same but for an added or two
// swapped letters there. A letter replaced, or added at the end, more often makes another name.
func isSlip(short, long string) bool {
	return short == long[1:] || len(short) > 1 && short[0] == long[1] && short[1] == long[0] && short[2:] == long[2:]
}

// spelling is how much of a handle is made of a name's words.
type spelling struct {
	whole, parts int     // words that it has in full or nearly, and those that it has the beginning of
	rest         int     // its letters that the name does not explain
	share        float64 // of people whose name would explain as much
}

// complete reports whether the handle is the name and nothing else, as jdoe and doejane are.
func (s spelling) complete() bool { return s.whole > 0 && s.whole+s.parts > 1 && s.rest == 0 }

// found reports whether anything telling of the name is in the handle.
func (s spelling) found() bool { return s.share < initialShare }

// spell reads a handle, less its digits, as pieces of the name in any order. Letters may be left
// over at one end.
func (n *names) spell(handle string, number int32) spelling {
	handle = strings.TrimFunc(handle, isDigit)
	words := n.wordsOf(number)
	best := n.spellFrom(handle, words, 0, spelling{share: 1})
	for i, w := range words {
		if best.rest == 0 {
			break
		}
		text := n.spellings.text(w)
		if at := strings.Index(handle, text); at > 0 && len(text) >= 4 {
			start := spelling{whole: 1, rest: at, share: n.share(w)}
			best = better(best, n.spellFrom(handle[at+len(text):], words, 1<<i, start))
		}
	}
	return best
}

func (n *names) spellFrom(handle string, words []int32, used uint, sofar spelling) spelling {
	best := sofar
	best.rest += len(handle)
	if sofar.whole == 0 && len(handle) > 0 && sofar.share >= shortFormShare*initialShare {
		best.share = 1 // a few letters at the start of other text are chance
	}
	for i, w := range words {
		text := n.spellings.text(w)
		common := commonPrefix(handle, text)
		if common == 0 || used&(1<<i) != 0 || slices.Index(words, w) < i {
			continue
		}
		for length := common; length > 0; length-- {
			if 1 < length && length < common-1 {
				continue
			}
			next := sofar
			switch {
			case length == len(text) && length > 1, length >= longStart:
				next.whole, next.share = next.whole+1, next.share*n.share(w)
			case length >= 3:
				next.parts, next.share = next.parts+1, next.share*max(n.share(w), shortFormShare/float64(length-2))
			default:
				next.parts, next.share = next.parts+1, next.share*initialShare
			}
			best = better(best, n.spellFrom(handle[length:], words, used|1<<i, next))
		}
	}
	return best
}

func better(a, b spelling) spelling {
	if b.rest < a.rest && b.share < 1 || b.rest == a.rest && b.share < a.share {
		return b
	}
	return a
}

// mayBeAlike is a quick test that compare would not find the names unrelated or merely akin: two
// of their words start alike, or they have a nickname in common.
func (n *names) mayBeAlike(a, b int32) bool {
	x, y := n.all[a], n.all[b]
	common := x.initials & y.initials
	return x.nicknamed && y.nicknamed || common&(common-1) != 0 || common != 0 && (common == x.initials || common == y.initials)
}
