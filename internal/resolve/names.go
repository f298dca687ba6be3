package resolve

import (
	"bytes"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWords is the most words that a full name has. Longer text is a sentence or a list of people.
const maxWords = 6

// maxNameBytes bounds the work spent on one name.
const maxNameBytes = 200

// names holds the distinct full names and their words.
type names struct {
	texts, spellings *dictionary // of folded full names, and of words
	all              []name
	words            []word
	wordsOfNames     []int32
	nameOfWords      []int32 // the name that each of wordsOfNames belongs to
	buffer           []byte
}

// name is a full name, with the totals of the accounts that carry it.
type name struct {
	start      int32 // in wordsOfNames
	count      uint8
	nicknamed  bool   // one of its words has nicknames
	initials   uint32 // a bit for the first letter of each word
	activities int32
	period
}

type word struct {
	names     int32 // how many distinct full names have it
	prior     float32
	nicknames uint64
}

// The share of people taken to have a word in their name, until the database shows otherwise.
const (
	frequentShare = 0.015
	commonShare   = 0.004
	unlistedShare = 0.0003
	priorNames    = 500 // how many names of the database it takes to weigh as much as those shares
)

func newNames(accounts int) *names {
	return &names{
		texts: newDictionary(accounts*2/3, 15), spellings: newDictionary(min(accounts, 1<<16), 8),
		all:          make([]name, 0, accounts*2/3),
		wordsOfNames: make([]int32, 0, accounts*3/2), nameOfWords: make([]int32, 0, accounts*3/2),
	}
}

// splitName separates a display name from a remark in brackets or quotes, and drops what mail
// lists and Windows add to it.
func splitName(raw string) (main, remark string) {
	main = raw[:min(len(raw), maxNameBytes)]
	main, _, _ = strings.Cut(main, " via ")
	main = strings.Trim(main[strings.LastIndexByte(main, '\\')+1:], " \t\"'")
	if open := strings.IndexAny(main, `(["<`); open >= 0 {
		rest := ""
		if remark = main[open+1:]; strings.ContainsAny(remark, `)]">`) {
			remark, rest = remark[:strings.IndexAny(remark, `)]">`)], remark[strings.LastIndexAny(remark, `)]">`)+1:]
		}
		if main = strings.TrimSpace(main[:open] + rest); main == "" {
			return remark, ""
		}
	}
	return main, remark
}

// add returns the number of a full name, or none for a single word, a handle or an address.
func (n *names) add(text string) int32 {
	switch {
	case isUnspacedName(text):
		n.buffer = appendRunTogether(n.buffer[:0], text)
	case !looksLikeFullName(text):
		return none
	default:
		n.buffer = n.buffer[:0]
		if family, given, reversed := strings.Cut(text, ","); reversed {
			text = given + " " + family
		}
		n.buffer = withoutTitle(appendFolded(n.buffer, text))
		if spaces := bytes.Count(n.buffer, []byte{' '}); spaces == 0 || spaces >= maxWords || len(n.buffer) <= 2*spaces+1 || hasEmptyWord(n.buffer) {
			return none
		}
	}
	number, isNew := n.texts.add(string(n.buffer))
	if isNew {
		entry := name{start: int32(len(n.wordsOfNames))}
		for spelling := range strings.SplitSeq(n.texts.text(number), " ") {
			w := n.addWord(spelling)
			n.wordsOfNames, n.nameOfWords = append(n.wordsOfNames, w), append(n.nameOfWords, number)
			entry.count++
			entry.initials |= 1 << (spelling[0] % 32)
			entry.nicknamed = entry.nicknamed || n.words[w].nicknames != 0
		}
		n.all = append(n.all, entry)
	}
	return number
}

func looksLikeFullName(text string) bool {
	text = strings.TrimSpace(text)
	return (strings.ContainsAny(text, " ,") || strings.ContainsFunc(text, unicode.IsSpace) || isUnspacedName(text)) && !strings.Contains(text, "@")
}

func withoutTitle(folded []byte) []byte {
	if first, rest, _ := bytes.Cut(folded, []byte{' '}); len(first) <= 4 && bytes.IndexByte(rest, ' ') > 0 && vocabulary()[string(first)].title {
		return folded[:copy(folded, rest)]
	}
	return folded
}

func (n *names) addWord(spelling string) int32 {
	number, isNew := n.spellings.add(spelling)
	if isNew {
		known := vocabulary()[spelling]
		n.words = append(n.words, word{prior: priorShare(known), nicknames: known.nicknames})
	}
	n.words[number].names++
	return number
}

func priorShare(known lore) float32 {
	switch {
	case known.frequent:
		return frequentShare
	case known.common:
		return commonShare
	}
	return unlistedShare
}

func (n *names) wordsOf(number int32) []int32 {
	entry := &n.all[number]
	return n.wordsOfNames[entry.start : entry.start+int32(entry.count)]
}

// The share of people whose name fits a part that is given only roughly.
const (
	initialShare   = 0.08
	shortFormShare = 0.012
)

// share estimates how many of all other people have the word in their name.
func (n *names) share(number int32) float64 {
	spelling := n.spellings.text(number)
	if isInitial(spelling) {
		return initialShare
	}
	w := n.words[number]
	return (float64(w.names-1) + float64(w.prior)*priorNames) / float64(len(n.all)+priorNames)
}

// shareOfName estimates how many of all other people have the whole name.
func (n *names) shareOfName(number int32) float64 {
	words := n.wordsOf(number)
	if len(words) == 1 {
		// An unspaced name: two characters are as common as two frequent words, and more are rarer.
		if utf8.RuneCountInString(n.texts.text(number)) <= 2 {
			return frequentShare * frequentShare
		}
		return commonShare * commonShare
	}
	share := 1.0
	for _, w := range words {
		share *= n.share(w)
	}
	return share
}

func isInitial(spelling string) bool { return len(spelling) == 1 }

// namePoints weighs a name that the given share of people have, in a project of the given size. It
// falls with the number of namesakes to be expected there.
func namePoints(share float64, population int32) float64 {
	const smallest, most = 200, 14
	namesakes := share * float64(max(population, smallest))
	return min(7.6-0.8*math.Log(namesakes), most)
}

// hasEmptyWord reports whether a word folded to nothing, as a lone accent does.
func hasEmptyWord(folded []byte) bool {
	return folded[len(folded)-1] == ' ' || bytes.Contains(folded, []byte("  "))
}
