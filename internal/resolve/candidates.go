package resolve

import (
	"cmp"
	"slices"
	"sync"

	"github.com/whodid/whodid/internal/record"
)

const (
	smallGroup = 8   // accounts under one key, up to which every pair is judged
	neighbours = 2   // in a larger group, how many of the next accounts each one is judged against
	tooCommon  = 6.5 // points of a name, below which it takes a shared domain to make a candidate
	longStart  = 6   // letters that are enough to find a word by
	rareWord   = 24  // full names with one word, up to which that word finds candidates
)

// pair is two accounts, the lower first.
type pair uint64

func pairOf(a, b id) pair { return pair(min(a, b))<<32 | pair(max(a, b)) }

func (p pair) split() (a, b id) { return id(p >> 32), id(p & (1<<32 - 1)) }

// finder lists the pairs of accounts that are worth judging. It looks them up by key, and the pairs
// that one account is in are bounded, so the work grows with the number of accounts.
type finder struct {
	*judge
	pairs    []pair
	carriers groups // accounts by full name
	byWord   groups // positions in wordsOfNames by word
	holders  groups // holdings by handle
	roots    []id
	places   []place
	starts   *dictionary // the first letters of long words
	byStart  groups      // words by those
}

func (j *judge) findCandidates() []pair {
	r := j.resolver
	n := r.names
	f := &finder{
		judge:    j,
		pairs:    make([]pair, 0, len(r.accounts)/2),
		carriers: groupBy(len(n.all), len(r.accounts), func(a id) int32 { return r.accounts[a].name }),
		byWord:   groupBy(len(n.words), len(n.wordsOfNames), func(i int32) int32 { return n.wordsOfNames[i] }),
		holders:  groupBy(r.handles.texts.len(), len(r.handles.holdings), func(i int32) int32 { return r.handles.holdings[i].handle }),
	}
	f.starts = newDictionary(len(n.words), longStart)
	f.byStart = groupBy(len(n.words), len(n.words), func(w int32) int32 {
		if text := n.spellings.text(w); len(text) > longStart {
			start, _ := f.starts.add(text[:longStart])
			return start
		}
		return none
	})
	r.flatten()
	byNames := *f
	byNames.pairs = nil
	var other sync.WaitGroup
	other.Go(func() {
		byNames.sameNames()
		byNames.similarNames()
	})
	f.handlesAndNames()
	f.helpers()
	f.pullLogins()
	for p := range r.hints {
		f.add(p.split())
	}
	other.Wait()
	return append(f.pairs, byNames.pairs...)
}

func (f *finder) add(a, b id) {
	if a, b = f.find(a), f.find(b); a != b && f.isCandidate(a) && f.isCandidate(b) && (f.accounts[a].human || f.accounts[b].human) {
		f.pairs = append(f.pairs, pairOf(a, b))
	}
}

// isCandidate reports whether an account can be suggested. History can tell who was behind a
// placeholder signature, though it takes a curator to say so.
func (r *resolver) isCandidate(a id) bool {
	return r.accounts[a].human || r.accounts[a].signature && r.kind(a) == record.Placeholder
}

// addAmong pairs up accounts that share a key. Of many, it pairs those that are close by project,
// domain and time, and for a common key only those on one domain.
func (f *finder) addAmong(accounts []id, common bool) {
	if len(accounts) <= smallGroup && !common {
		for i, a := range accounts {
			for _, b := range accounts[:i] {
				f.add(a, b)
			}
		}
		return
	}
	places := f.places[:0]
	for _, a := range accounts {
		p := place{domain: f.domainOf(a), account: a}
		if len(f.projects.sizes) > 1 {
			p.project = f.firstProject(a)
		}
		places = append(places, p)
	}
	slices.SortFunc(places, func(x, y place) int {
		return cmp.Or(cmp.Compare(x.project, y.project), cmp.Compare(x.domain, y.domain), cmp.Compare(x.account, y.account))
	})
	for i, p := range places {
		// One with nothing but the key meets a few others in any case, which shows that it is ambiguous.
		listed := !f.accounts[p.account].signature && f.accounts[p.account].Key.System == record.Roster || f.isOnlyAName(p.account)
		for step := 1; step <= neighbours; step++ {
			if q := places[(i+step)%len(places)]; listed || i+step < len(places) && (!common || p.domain == q.domain && p.domain != none) {
				f.add(p.account, q.account)
			}
		}
	}
	f.places = places
}

type place struct {
	project, domain int32
	account         id
}

func (f *finder) firstProject(a id) int32 {
	first := int32(len(f.projects.sizes))
	for _, source := range f.accounts[a].Sources {
		first = min(first, f.projects.ofSource[source])
	}
	return first
}

func (r *resolver) domainOf(a id) int32 {
	if address := r.accounts[a].address; address != none && r.addresses.all[address].use == usable {
		return r.addresses.all[address].domain
	}
	return none
}

// distinct appends one account for each set that the accounts are in, as far as a small group goes.
func (f *finder) distinct(list, accounts []id) []id {
	for _, a := range accounts {
		if len(list) > 4*smallGroup || !slices.ContainsFunc(list, func(b id) bool { return f.find(a) == f.find(b) }) {
			list = append(list, a)
		}
	}
	return list
}

func (f *finder) sameNames() {
	smallest := slices.Min(append([]int32{int32(len(f.accounts))}, f.projects.sizes...))
	for name := range int32(len(f.names.all)) {
		if carriers := f.carriers.of(name); len(carriers) > 1 {
			f.roots = f.distinct(f.roots[:0], carriers)
			f.addAmong(f.roots, namePoints(f.names.shareOfName(name), smallest) < tooCommon)
		}
	}
}

// addNames pairs the carriers of two full names, if they are few.
func (f *finder) addNames(x, y int32) {
	f.roots = f.distinct(f.roots[:0], f.carriers.of(x))
	f.addCarriers(f.roots, y)
}

func (f *finder) addCarriers(accounts []id, name int32) {
	if carriers := f.carriers.of(name); len(carriers) <= 4*smallGroup && len(accounts) <= smallGroup {
		var buffer [4 * smallGroup]id
		if others := f.distinct(buffer[:0], carriers); len(others) <= smallGroup {
			for _, a := range accounts {
				for _, b := range others {
					f.add(a, b)
				}
			}
		}
	}
}

// similarNames pairs compatible names that share a rare word, and names that are another one
// reversed, without its middle, or with its given names run together.
func (f *finder) similarNames() {
	n := f.names
	for w := range int32(len(n.words)) {
		having := f.byWord.of(w)
		if len(having) > rareWord || isInitial(n.spellings.text(w)) {
			continue
		}
		for i, p := range having {
			for _, q := range having[:i] {
				if x, y := n.nameOfWords[p], n.nameOfWords[q]; x != y && n.mayBeAlike(x, y) {
					if likeness, _ := n.compare(x, y); likeness >= clashing {
						f.addNames(x, y)
					}
				}
			}
		}
	}
	var buffer []byte
	for name := range int32(len(n.all)) {
		words := n.wordsOf(name)
		if len(words) < 2 {
			continue
		}
		first, last := n.spellings.text(words[0]), n.spellings.text(words[len(words)-1])
		variants := [][3]string{{last, "", first}}
		if len(words) > 2 {
			middle := n.spellings.text(words[1])
			variants = append(variants[:1:1], [3]string{first, "", last}, [3]string{first, middle, last}, [3]string{middle, last, first})
		}
		for _, v := range variants {
			buffer = append(append(append(append(buffer[:0], v[0]...), v[1]...), ' '), v[2]...)
			if other := n.texts.find(string(buffer)); other != none && other != name {
				f.addNames(name, other)
			}
		}
	}
}
