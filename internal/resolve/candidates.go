package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

const (
	smallGroup = 8  // accounts under one key, up to which every pair is judged
	neighbours = 2  // in a larger group, how many of the next accounts each one is judged against
	longStart  = 6  // letters that are enough to find a word by
	rareWord   = 24 // full names with one word, up to which that word finds candidates
)

// pair is two accounts, the lower first.
type pair uint64

func pairOf(a, b id) pair { return pair(min(a, b))<<32 | pair(max(a, b)) }

func (p pair) split() (a, b id) { return id(p >> 32), id(p & (1<<32 - 1)) }

// finder lists the pairs of accounts that are worth judging. It looks them up by key, and the pairs
// that one account is in are bounded, so the work grows with the number of accounts.
type finder struct {
	*resolver
	pairs    []pair
	carriers groups // accounts by full name
	byWord   groups // positions in wordsOfNames by word
	holders  groups // holdings by handle
	roots    []id
	starts   *dictionary // the first letters of long words
	byStart  groups      // words by those
}

func (r *resolver) findCandidates() []pair {
	n := r.names
	f := &finder{
		resolver: r,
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
	f.sameNames()
	f.similarNames()
	f.handlesAndNames()
	f.history()
	for p := range r.hints {
		f.add(p.split())
	}
	return f.pairs
}

func (f *finder) add(a, b id) {
	if a, b = f.find(a), f.find(b); a != b && f.isCandidate(a) && f.isCandidate(b) && (f.accounts[a].human || f.accounts[b].human) {
		f.pairs = append(f.pairs, pairOf(a, b))
	}
}

// isCandidate reports whether an account can be suggested. History can tell who was behind a
// placeholder signature, though it takes a curator to say so.
func (r *resolver) isCandidate(a id) bool {
	return r.accounts[a].human || r.accounts[a].signature && r.standing(a).Kind == record.Placeholder
}

// addAmong pairs up accounts that share a key. Of many, it pairs those that are close by project,
// domain and time; with sameDomain, only those on one domain.
func (f *finder) addAmong(accounts []id, sameDomain bool) {
	reach := len(accounts)
	if len(accounts) > smallGroup || sameDomain {
		type placed struct{ project, domain, account int32 }
		places := make([]placed, len(accounts))
		for i, a := range accounts {
			places[i] = placed{f.firstProject(a), f.domainOf(a), a}
		}
		slices.SortFunc(places, func(x, y placed) int {
			return cmp.Or(cmp.Compare(x.project, y.project), cmp.Compare(x.domain, y.domain), cmp.Compare(x.account, y.account))
		})
		for i, p := range places {
			for _, q := range places[i+1 : min(i+1+neighbours, len(places))] {
				if !sameDomain || p.domain == q.domain && p.domain != none {
					f.add(p.account, q.account)
				}
			}
		}
		return
	}
	for i, a := range accounts[:reach] {
		for _, b := range accounts[:i] {
			f.add(a, b)
		}
	}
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
			hopeless := len(f.roots) > smallGroup && namePoints(f.names.shareOfName(name), smallest) < suggestPoints
			f.addAmong(f.roots, hopeless)
			f.addListed(f.roots)
		}
	}
}

// addListed pairs those of a large group that have nothing but the key, and roster entries, with
// a few of the others, which is enough to show that the key is ambiguous.
func (f *finder) addListed(accounts []id) {
	if len(accounts) <= smallGroup {
		return
	}
	for i, a := range accounts {
		if account := &f.accounts[a]; !account.addressed && account.signature || account.Key.System == record.Jira || account.Key.System == record.Roster {
			f.add(a, accounts[(i+1)%len(accounts)])
			f.add(a, accounts[(i+2)%len(accounts)])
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

// handlesAndNames pairs the holders of one handle, of handles that differ only in their digits, and
// a handle's holders with the carriers of the names in it.
func (f *finder) handlesAndNames() {
	texts := f.handles.texts
	stems, stemOf := newDictionary(texts.len()/2, 8), make([]int32, texts.len())
	var holders, accounts []id
	for handle := range int32(texts.len()) {
		holders = f.appendHolders(holders[:0], handle)
		text := texts.text(handle)
		stem := strings.TrimFunc(text, isDigit)
		if stemOf[handle] = none; len(stem) >= 6 && len(holders) > 0 {
			stemOf[handle], _ = stems.add(stem)
		}
		if len(holders) > 1 {
			f.addAmong(holders, len(holders) > 4*smallGroup)
			f.addListed(holders)
		}
		// A handle beside a full name adds little to what that name finds.
		if accounts = slices.DeleteFunc(append(accounts[:0], holders...), f.hasName); len(accounts) > 0 && len(accounts) <= smallGroup {
			f.addNamesIn(stem, accounts)
		}
	}
	byStem := groupBy(stems.len(), len(stemOf), func(handle int32) int32 { return stemOf[handle] })
	for stem := range int32(stems.len()) {
		if alike := byStem.of(stem); len(alike) > 1 && len(alike) <= 3 {
			holders = holders[:0]
			for _, handle := range alike {
				holders = f.appendHolders(holders, handle)
			}
			if len(holders) <= smallGroup && slices.ContainsFunc(holders, func(a id) bool { return !f.hasName(a) }) {
				f.addAmong(holders, false)
			}
		}
	}
}

func (f *finder) hasName(a id) bool {
	seen := 0
	for member := range f.members(a) {
		if seen++; f.accounts[member].name != none || seen > smallGroup {
			return true
		}
	}
	return false
}

func (f *finder) appendHolders(list []id, handle int32) []id {
	for _, i := range f.holders.of(handle) {
		list = f.distinct(list, []id{f.handles.holdings[i].account})
	}
	return list
}

// addNamesIn finds the names that have a word at either end of a handle.
func (f *finder) addNamesIn(handle string, holders []id) {
	n := f.names
	for cut := 2; cut <= len(handle); cut++ {
		head, tail := handle[:cut], handle[cut:]
		first := n.spellings.find(head)
		if first != none && len(tail) > 1 && n.spellings.find(tail) != none {
			for _, text := range []string{head + " " + tail, tail + " " + head} {
				if name := n.texts.find(text); name != none {
					f.addCarriers(holders, name)
				}
			}
		}
		f.addNamesWith(first, handle, holders)
		if rest := handle[cut-1:]; len(rest) >= 3 {
			f.addNamesWith(n.spellings.find(rest), handle, holders)
		}
	}
	// A long word is often cut short, with an initial or two before it.
	for at := 0; at <= 2 && at+longStart <= len(handle); at++ {
		if start := f.starts.find(handle[at : at+longStart]); start != none && len(f.byStart.of(start)) <= 2 {
			for _, word := range f.byStart.of(start) {
				f.addNamesWith(word, handle, holders)
			}
		}
	}
}

func (f *finder) addNamesWith(word int32, handle string, holders []id) {
	if word == none || len(f.byWord.of(word)) > rareWord {
		return
	}
	having, long := f.byWord.of(word), len(f.names.spellings.text(word)) >= 4
	for _, at := range having {
		name := f.names.nameOfWords[at]
		if s := f.names.spell(handle, name); s.complete() || s.whole > 1 || (long || s.rest == 0) && len(having) <= smallGroup {
			f.addCarriers(holders, name)
		}
	}
}

// history pairs an author with whoever signed off, committed or ticketed their work, and with the
// holders and other users of their pull requests' logins.
func (f *finder) history() {
	for i := range f.ties {
		t := &f.ties[i]
		if t.account == none || t.other == none || t.Type == record.MovedReporter {
			continue
		}
		// Two full names are found by their likeness, or are different people.
		if !f.hasName(t.account) || !f.hasName(t.other) {
			f.add(t.account, t.other)
		} else if x, y := f.accounts[t.account].name, f.accounts[t.other].name; x != none && y != none && f.names.mayBeAlike(x, y) {
			if likeness, _ := f.names.compare(x, y); likeness != unrelated {
				f.add(t.account, t.other)
			}
		}
	}
	byLogin := groupBy(f.handles.texts.len(), len(f.ties), func(t int32) int32 { return f.ties[t].login })
	var users []id
	for login := range int32(f.handles.texts.len()) {
		if len(byLogin.of(login)) == 0 {
			continue
		}
		// The login's holders, then its heaviest users.
		ties := byLogin.of(login)
		slices.SortStableFunc(ties, func(x, y int32) int { return cmp.Compare(f.ties[y].Count, f.ties[x].Count) })
		users = f.appendHolders(users[:0], login)
		for _, t := range ties {
			users = f.distinct(users, []id{f.ties[t].account})
		}
		for i, a := range users {
			for _, b := range users[:min(i, smallGroup)] {
				f.add(a, b)
			}
		}
	}
}
