package resolve

import (
	"cmp"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// helpers pairs an author with whoever signed off, committed or ticketed their work.
func (f *finder) helpers() {
	for i := range f.ties {
		t := &f.ties[i]
		if t.account == none || t.other == none || !t.cited && !t.committed && t.Type == record.MovedReporter {
			continue
		}
		if maintainer := f.served[f.find(t.other)].count > 2*smallGroup; !maintainer || !t.committed {
			f.addIfPlausible(t.account, t.other)
		}
	}
}

// addIfPlausible passes over two accounts with full names that have nothing in common.
func (f *finder) addIfPlausible(a, b id) {
	if x, y := f.accounts[a].name, f.accounts[b].name; x == none || y == none {
		if !f.hasName(a) || !f.hasName(b) {
			f.add(a, b)
		}
	} else if f.names.mayBeAlike(x, y) {
		if likeness, _ := f.names.compare(x, y); likeness != unrelated {
			f.add(a, b)
		}
	}
}

// pullLogins pairs the holders and users of each login that pull requests came from. Where it
// carried many people's work, they are only paired with its holder or heaviest users.
func (f *finder) pullLogins() {
	byLogin := groupBy(f.handles.texts.len(), len(f.ties), func(t int32) int32 { return f.ties[t].login })
	var users []id
	for login := range int32(f.handles.texts.len()) {
		ties := byLogin.of(login)
		if len(ties) == 0 {
			continue
		}
		slices.SortStableFunc(ties, func(x, y int32) int { return cmp.Compare(f.ties[y].Count, f.ties[x].Count) })
		users = f.appendHolders(users[:0], login)
		for _, t := range ties {
			users = f.distinct(users, []id{f.ties[t].account})
		}
		if len(users) <= smallGroup {
			f.addAmong(users, false)
			continue
		}
		for i, a := range users {
			for _, b := range users[:min(i, neighbours)] {
				f.addIfPlausible(a, b)
			}
		}
	}
}
