package resolve

import (
	"slices"
	"strings"
)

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
