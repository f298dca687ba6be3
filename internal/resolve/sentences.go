package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// linkOf words a verdict as a link: its leading clue, and what backs that up if it cannot stand alone.
// It is nil if the verdict falls short.
func (j *judge) linkOf(v *verdict) *link {
	if !v.linkable {
		return nil
	}
	lead := v.lead()
	l := &link{a: lead.x, b: lead.y, rule: lead.rule, reason: j.sentence(lead), value: j.valueOf(lead)}
	l.evidence = l.value
	if !lead.firm || lead.tie != nil || v.history.rule == byCitedTicket || lead.points < linkPoints || v.otherProject {
		pros, _ := j.argue(v)
		l.reason = strings.Join(pros[:min(len(pros), 3)], " ")
		if cited := cmp.Or(lead.tie, v.history.tie); cited != nil && cited.Ref != "" {
			l.evidence = record.Text(cited.Ref)
		}
	}
	return l
}

func (j *judge) valueOf(c clue) string {
	switch c.rule {
	case byName, bySimilarName:
		return record.Text(j.shownName(c.x))
	case bySignOff, byCommitter:
		return j.label(c.y)
	case byPullLogin, byCitedTicket:
		return record.Text(c.tie.Value)
	}
	return strings.Clone(j.handles.texts.text(c.handle))
}

func (j *judge) sentence(c clue) string {
	switch c.rule {
	case byName:
		return "Both have the name " + quote(j.shownName(c.x)) + "."
	case bySimilarName:
		return "The names " + quote(j.shownName(c.x)) + " and " + quote(j.shownName(c.y)) + " are alike."
	case byLogin:
		return "Both have the login " + quote(j.valueOf(c)) + "."
	case byHandle:
		if !c.whole {
			return "The handle " + quote(j.valueOf(c)) + " is like one of " + j.label(c.y) + "."
		}
		return "Both go by " + quote(j.valueOf(c)) + "."
	case byHandleOfName:
		if !c.whole {
			return "The handle " + quote(j.valueOf(c)) + " has part of the name " + quote(j.shownName(c.y)) + "."
		}
		return "The handle " + quote(j.valueOf(c)) + " spells the name " + quote(j.shownName(c.y)) + "."
	case byPullLogin:
		return "Commits by " + j.label(c.x) + " came in " + count(c.tie.Count, "pull request") + " from the login " +
			quote(c.tie.Value) + ", which " + j.label(c.y) + " also uses."
	case bySignOff:
		return j.label(c.y) + " signed off " + count(c.tie.Count, "commit") + " by " + j.label(c.x) + " in the author's place."
	case byCommitter:
		return j.label(c.y) + " committed " + count(c.tie.Count, "commit") + " by " + j.label(c.x) + "."
	}
	return "A commit by " + j.label(c.x) + " cites " + record.Text(c.tie.Value) + ", which " + j.label(c.y) + " worked on."
}

// argue lists what speaks for and against a verdict, the weightiest first.
func (j *judge) argue(v *verdict) (pros, cons []string) {
	lead := v.lead()
	for i, c := range [...]clue{lead, v.history, v.name, v.handle} {
		if c.rule != "" && (i == 0 || c != lead) {
			pros = append(pros, j.sentence(c))
		}
	}
	if v.domain > 0 {
		pros = append(pros, "Both have an address at "+record.Text(j.addresses.domainTexts.text(v.sharedDomain))+".")
	}
	switch {
	case v.zone > 0 && v.time > 0:
		pros = append(pros, "They were active at about the same time, in the same time zone.")
	case v.zone > 0:
		pros = append(pros, "They use the same time zone.")
	case v.time > 0:
		pros = append(pros, "They were active at about the same time.")
	}

	if v.barrier == twoIDs {
		cons = append(cons, "They are two different users of one service.")
	} else if v.twoLogins {
		cons = append(cons, "They use different GitHub logins.")
	}
	if v.conflict[0] != none {
		cons = append(cons, "The names "+quote(j.shownName(v.conflict[0]))+" and "+quote(j.shownName(v.conflict[1]))+" disagree.")
	}
	switch {
	case v.apart < 0 && v.atEmployers:
		cons = append(cons, "Both were active at the same time, in different time zones and at different employers.")
	case v.apart < 0:
		cons = append(cons, "Both were active at the same time, in different time zones.")
	case v.zone < 0:
		cons = append(cons, "They use different time zones.")
	}
	if v.otherProject {
		cons = append(cons, "They have no project in common.")
	}
	if v.time < 0 {
		cons = append(cons, "They were active years apart.")
	}
	return pros, cons
}

// doubt says why a pair that nothing speaks against was not linked.
func doubt(v *verdict) string {
	switch lead := v.lead(); {
	case v.linkable:
		return "Somebody else fits as well."
	case lead.rule == byName:
		return "The name is too common here to go by."
	case lead.tie != nil:
		return "People also carry each other's work."
	}
	return "That could fit somebody else too."
}

// label shows an account in a sentence.
func (r *resolver) label(a id) string {
	account := r.accounts[a].Summary
	switch key := account.Key; {
	case key.IsSignature() && account.Email == "":
		return record.Text(account.Name)
	case key.IsSignature():
		return record.Text(strings.TrimSpace(account.Name + " <" + account.Email + ">"))
	case key.System == record.SortingHat:
		return record.Text("SortingHat's " + cmp.Or(account.Email, account.Login, account.Name, key.Key))
	case key.System == record.Roster:
		return record.Text("roster entry " + key.Key)
	default:
		return record.Text(cmp.Or(key.Host, string(key.System)) + " user " + cmp.Or(account.Login, key.Key))
	}
}

// quote shows somebody's text in a sentence.
func quote(text string) string { return `"` + record.Text(text) + `"` }

// Hide takes the names and addresses that a preference has replaced out of a suggestion's sentences.
func Hide(sentences []string, former []record.Preferred) []string {
	const name, address = "[former name]", "[former address]"
	var pairs []string
	for _, f := range former {
		if main, _ := splitName(f.Name); f.Name != "" {
			pairs = append(pairs, quote(f.Name), name, quote(main), name, f.Name+" <", name+" <")
		}
		if f.Email != "" {
			pairs = append(pairs, f.Email, address, record.FoldAddress(f.Email), address)
		}
	}
	hidden, replacer := slices.Clone(sentences), strings.NewReplacer(pairs...)
	for i := range hidden {
		hidden[i] = replacer.Replace(hidden[i])
	}
	return hidden
}

func day(unix int64) string { return time.Unix(unix, 0).UTC().Format(time.DateOnly) }

func count(n int32, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(int(n)) + " " + noun
}

func sentenceOf(decision *record.Decision, deed string) string {
	who := "A curator"
	if decision.By != "" {
		who = record.Text(decision.By)
	}
	sentence := who + " " + deed + " on " + day(decision.At.Unix())
	if decision.Reason != "" {
		sentence += ": " + quote(decision.Reason)
	}
	return sentence + "."
}

// decisionName is how evidence and warnings cite a decision.
func decisionName(decision *record.Decision) string {
	return "decision " + strconv.FormatInt(decision.Number, 10)
}
