package resolve

import "strings"

// Evidence is weighed in points, which add up like the logarithm of odds.
const (
	linkPoints     = 10  // a link needs this many
	suggestPoints  = 4.5 // and a suggestion this many
	loneWordPoints = 6   // the most for one word of a name, or a surname with an initial
	conflictPoints = -4  // for names that cannot be one person's
	twoIDsPoints   = -3  // for two users of one host
	ambiguityRange = 2.0 // a rival this close to the best candidate makes it doubtful
)

// clue is one reason to think that two sets of accounts are a person.
type clue struct {
	rule   rule
	points float64
	x, y   id    // the accounts that it is about
	handle int32 // for the rules on handles, x's
	tie    *tie  // for the rules on history
	firm   bool  // it can carry a link without help from history
	whole  bool  // the names or handles match in full
}

func stronger(a, b clue) clue {
	if b.points > a.points {
		return b
	}
	return a
}

// verdict is all that speaks for and against two sets being one person.
type verdict struct {
	name, handle, history clue
	circumstances
	conflict     [2]id // two accounts whose names cannot be one person's, or none
	barrier      barrier
	otherProject bool
	twoLogins    bool // their pull requests come from different logins
	points       float64
	linkable     bool
}

// judge compares sets of accounts.
type judge struct {
	*resolver
	profiles   map[id]*profile
	scratch    [2]profile
	zoneShares map[int16]float64
	carried    []clients // by login: the sets whose commits its pull requests brought in
	served     []clients // by set: the sets whose commits it signed off or committed
}

func (j *judge) weigh(x, y id) verdict {
	a, b := j.profileOf(x, &j.scratch[0]), j.profileOf(y, &j.scratch[1])
	population, together := j.population(a, b)
	v := verdict{barrier: j.between(x, y), otherProject: !together}
	v.name, v.conflict = j.compareNames(a, b, population)
	if spelled := stronger(j.handleOfName(a, b, population), j.handleOfName(b, a, population)); v.name.firm {
		v.name.points = max(v.name.points, spelled.points)
	} else {
		v.name = stronger(v.name, spelled)
	}
	v.handle = j.compareHandles(a, b, population)
	v.history = stronger(j.history(a, b, population), j.history(b, a, population))
	v.circumstances = j.compareCircumstances(a, b)

	// A handle that is made of the name says the same thing twice.
	identity := max(v.name.points, v.handle.points)
	independent := v.handle.whole && !j.isMadeOfName(v.handle.handle, a, b)
	switch {
	case independent:
		identity = v.name.points + v.handle.points
	case v.handle.rule == byLogin && v.name.firm:
		identity += 2 * ambiguityRange // enough to pick one of several namesakes
	case v.handle.whole && v.name.points > 0:
		identity++
	}
	v.points = identity + v.history.points + v.zone + v.time + v.apart
	if identity > 0 {
		v.points += v.domain
	}
	if v.conflict[0] != none {
		v.points += conflictPoints
	}
	if v.twoLogins = j.haveOtherLogins(a, b); v.twoLogins || v.barrier == twoIDs {
		v.points += twoIDsPoints
	}

	corroborated := v.history.points > 0 && identity > 0
	supported := v.name.firm || v.handle.firm || corroborated || independent && v.name.whole
	beyondName := v.handle.firm && (independent || v.handle.rule == byLogin) || v.history.points > 0 || v.domain > 0
	v.linkable = v.points >= linkPoints && supported && (together || beyondName) && !v.vetoed() && j.accounts[x].human && j.accounts[y].human
	return v
}

func (v *verdict) vetoed() bool { return v.barrier != noBarrier || v.conflict[0] != none }

// lead is the clue that a link or suggestion is named after.
func (v *verdict) lead() clue {
	if v.handle.rule == byLogin && (v.handle.firm || v.name.firm) {
		return v.handle
	}
	best := stronger(v.name, v.handle)
	if best.firm {
		return best
	}
	return stronger(v.history, best)
}

// compareNames finds the best match among the full names of two sets, or two that rule a match out.
func (j *judge) compareNames(a, b *profile, population int32) (best clue, conflict [2]id) {
	conflict, nearMiss := [2]id{none, none}, [2]id{none, none}
	closest := unrelated
	for _, x := range a.names {
		for _, y := range b.names {
			likeness, share := j.names.compare(x.name, y.name)
			closest = max(closest, likeness)
			if likeness == clashing || likeness == akin && nearMiss[0] == none {
				nearMiss = [2]id{x.account, y.account}
				if likeness == clashing {
					conflict = nearMiss
				}
			}
			c := clue{rule: bySimilarName, points: namePoints(share, population), x: x.account, y: y.account, firm: true, whole: true}
			switch likeness {
			case identical:
				c.rule = byName
				if x.name != y.name {
					c.points -= 0.5
				}
			case fuller:
				c.points--
			case shortened:
				c.points -= 1.5
			case initialed:
				c.points, c.firm = min(c.points-1, loneWordPoints+0.5), false
			case akin, clashing:
				c.points, c.firm, c.whole = min(c.points-3, loneWordPoints), false, false
			default:
				continue
			}
			best = stronger(best, c)
		}
	}
	switch {
	case len(a.names) == 0 || len(b.names) == 0:
	case closest < fuller && nearMiss[0] != none:
		conflict = nearMiss // so that J. Doe is no bridge from John Doe to Jane Doe
	case !closest.compatible():
		conflict = [2]id{a.names[0].account, b.names[0].account}
	}
	return best, conflict
}

// handleOfName finds the handle of a that best spells a name of b.
func (j *judge) handleOfName(a, b *profile, population int32) (best clue) {
	for _, h := range a.handles {
		for _, y := range b.names {
			points, firm := j.spellingPoints(h.handle, y.name, population)
			// Beside a full name of its own, a handle only backs that name up.
			firm = firm && j.accounts[h.account].name == none && !j.predates(y.account, h)
			best = stronger(best, clue{rule: byHandleOfName, points: points, x: h.account, y: y.account, handle: h.handle, firm: firm, whole: firm})
		}
	}
	return best
}

func (j *judge) spellingPoints(handle, name, population int32) (points float64, firm bool) {
	text := j.handles.texts.text(handle)
	s := j.names.spell(text, name)
	// Few letters spell many names, and those left over may be the rest of another.
	spelled := len(strings.TrimFunc(text, isDigit)) - s.rest
	points = min(namePoints(s.share, population), 2*float64(spelled))
	switch {
	case !s.found():
		return 0, false
	case s.complete():
		return points - 1, spelled > 4
	case s.whole > 1:
		return points - 2 - 0.5*float64(min(s.rest, 4)), spelled > 2*s.rest
	case s.rest == 0 && s.parts > 1:
		return min(points-2, loneWordPoints+1), false
	case s.rest == 0:
		return min(points-2, loneWordPoints), false
	}
	return min(points-3.5, loneWordPoints-1), false
}

// predates reports whether an account was at work before the user with this login was created, so
// that the login can have been somebody else's then.
func (j *judge) predates(a id, login holding) bool {
	first := j.accounts[a].First
	return login.as >= asContestedLogin && first != 0 && first < j.accounts[login.account].CreatedAt
}

// compareHandles finds the best match among the handles of two sets.
func (j *judge) compareHandles(a, b *profile, population int32) (best clue) {
	for _, x := range a.handles {
		for _, y := range b.handles {
			if x.handle == y.handle {
				best = stronger(best, j.sameHandle(x, y, population))
			} else if len(a.names) == 0 || len(b.names) == 0 {
				best = stronger(best, j.similarHandle(x, y, population))
			}
		}
	}
	return best
}

func (j *judge) sameHandle(x, y holding, population int32) clue {
	c := clue{rule: byHandle, x: x.account, y: y.account, handle: x.handle, whole: true}
	c.points, c.firm = j.handlePoints(x.handle, population)
	ours, theirs := j.accounts[x.account].Key.System, j.accounts[y.account].Key.System
	switch {
	case x.as == asContestedLogin || y.as == asContestedLogin || j.predates(x.account, y) || j.predates(y.account, x):
		c.points, c.firm, c.whole = min(c.points, loneWordPoints), false, false
	case x.as == asLogin && y.as == asLogin:
		// Trackers are joined to forges by login. Two forges hand theirs out to different people.
		c.rule = byLogin
		if c.firm = c.firm && isTracker(ours) != isTracker(theirs); c.firm {
			c.points = max(c.points, linkPoints+0.5)
		}
	case x.as == asName && y.as == asName && j.looksLikeGivenName(x.account) && j.looksLikeGivenName(y.account):
		c.points, c.firm = min(c.points, loneWordPoints+1), false
	case x.as == asLogin || y.as == asLogin:
		c.points += 0.5
	case x.as == asLocalPart && y.as == asLocalPart:
		c.points -= 1.5
	}
	return c
}

func (j *judge) similarHandle(x, y holding, population int32) clue {
	run := commonRun(j.handles.texts.text(x.handle), j.handles.texts.text(y.handle))
	if len(strings.TrimFunc(run, isDigit)) < 4 {
		return clue{}
	}
	points := min(float64(len(run))-1.5, loneWordPoints+1)
	if share := j.wordShare(run); share > 0 {
		points = min(points, namePoints(share, population)-3)
	}
	return clue{rule: byHandle, points: points, x: x.account, y: y.account, handle: x.handle}
}

func (j *judge) isMadeOfName(handle int32, a, b *profile) bool {
	text := j.handles.texts.text(handle)
	for _, p := range [...]*profile{a, b} {
		for _, c := range p.names {
			if s := j.names.spell(text, c.name); s.found() && s.rest <= 3 {
				return true
			}
		}
	}
	return false
}
