package erasure

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// Enter adds the plan to a list.
func (p *Plan) Enter(l *List) { p.enter(l, Own) }

// enter gives each phrase at least some reach, and returns the values by their digests.
func (p *Plan) enter(l *List, least Reach) map[int64]*Value {
	e := entry{l, p.Alias, false}
	for _, a := range p.Accounts {
		if e.account(a.Key); a.Key.ErasedAlias() == "" {
			if e.phrase(a.Key.UUID().String(), Everywhere); a.Key.Host != "" {
				e.phrase(a.ID, Everywhere)
			} else if a.Key.System == record.SortingHat && len(a.Key.Key) >= sha1Digits {
				e.phrase(a.Key.Key[len(a.Key.Key)-sha1Digits:], Everywhere)
			}
		}
	}
	for _, key := range p.spared {
		e.mark(sparedKind, key.UUID().String())
	}
	// A login can pass to somebody else, so it only identifies a user whose id we never knew.
	knownByID := slices.ContainsFunc(p.Accounts, func(a Profile) bool { return a.Key.Host == record.GitHubHost })
	for _, login := range p.logins {
		if e.mark(loginKind, login); !knownByID {
			e.mark(claimKind, login)
		}
	}
	values := map[int64]*Value{}
	for i := range p.Values {
		if v := &p.Values[i]; v.Kind != addressValue {
			values[e.phrase(v.Text, max(v.Reach, least))] = v
		} else if v.Reach == Everywhere {
			e.mark(addressKind, v.Text)
			values[e.digest(addressKind, v.Text)] = v
		} else {
			e.mark(sparedKind, v.Text)
		}
	}
	return values
}

// trial is a list of this plan alone, which is never stored.
func (p *Plan) trial(least Reach) (*List, map[int64]*Value) {
	l := NewList(NewSecret(), nil)
	return l, p.enter(l, least)
}

// Finder returns a function that reports whether a text names the person.
func (p *Plan) Finder() func(text string) bool {
	l, _ := p.trial(Own)
	return func(text string) bool { return l.Text(text) != text }
}

// Texts visits the stored text of some activities, or with nil of all, and says whether each is the person's own.
type Texts func(only []int64, visit func(activity int64, text string, own bool)) error

// Survey narrows the reach of the names and logins that other people use as ordinary words, and
// then counts the places where each value will be replaced.
func (p *Plan) Survey(texts Texts) error {
	mentioning, err := p.spareOrdinaryWords(texts)
	if err != nil || len(mentioning) == 0 {
		return err
	}
	l, values := p.trial(Own)
	l.found = func(digest int64, _ occurrence) {
		if v := values[digest]; v != nil {
			v.Places++
		}
	}
	return texts(mentioning, func(_ int64, text string, own bool) {
		if own {
			l.Text(text, p.Alias)
		} else {
			l.Text(text)
		}
	})
}

// spareOrdinaryWords also returns the activities in which any value occurs at all.
func (p *Plan) spareOrdinaryWords(texts Texts) (mentioning []int64, err error) {
	type uses struct{ prose, other int }
	counts := map[int64]uses{}
	l, values := p.trial(Everywhere)
	var activity int64
	var own bool
	l.found = func(digest int64, at occurrence) {
		if len(mentioning) == 0 || mentioning[len(mentioning)-1] != activity {
			mentioning = append(mentioning, activity)
		}
		count := counts[digest]
		if at.isProse() && !own {
			count.prose++
		} else {
			count.other++
		}
		counts[digest] = count
	}
	err = texts(nil, func(id int64, text string, isOwn bool) {
		activity, own = id, isOwn
		l.Text(text)
	})
	for digest, v := range values {
		count := counts[digest]
		ordinary := v.Reach == Capitalized && 5*count.prose > count.other || v.Reach == Everywhere && count.prose > count.other+2
		if v.asked || v.Kind == addressValue || v.sure || !ordinary {
			continue
		}
		if v.Reach, v.Why = Own, "others use it as an ordinary word"; v.Kind == loginValue {
			v.Reach = Mentioned
		}
	}
	return mentioning, err
}
