// Package affiliation works out for which organization each account worked on each day, and how
// people prefer to be shown. It reads no database, and the order of accounts never shows in its output.
package affiliation

import (
	"iter"
	"math"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// Version changes whenever the same facts and decisions could give other affiliations.
const Version = 1

// Actions are those whose steps Derive reads.
var Actions = []record.Action{record.Declare, record.Affiliate, record.Enroll, record.Prefer, record.Erase}

// Rule is a ground for an affiliation.
type Rule string

// The rules.
const (
	ProjectDecision Rule = "project_decision"
	Decision        Rule = "decision"
	DatedImport     Rule = "dated_import"
	Domain          Rule = "domain"
	UndatedImport   Rule = "undated_import"
	SharedDomain    Rule = "shared_domain" // nobody declared it, so it stands for itself
	WorkAddress     Rule = "work_address"
)

var precedence = []Rule{ProjectDecision, Decision, DatedImport, Domain, UndatedImport, SharedDomain, WorkAddress}

// Compare orders rules, the strongest first.
func (r Rule) Compare(other Rule) int {
	return slices.Index(precedence, r) - slices.Index(precedence, other)
}

// Span is a stretch of Unix seconds. Until is the first one after it.
type Span struct{ From, Until int64 }

var always = Span{math.MinInt64, math.MaxInt64}

func spanOf(e record.Employment) Span {
	if e.From == "" {
		return Span{always.From, end(e.Until)}
	}
	return Span{e.From.Start().Unix(), end(e.Until)}
}

func end(until record.Day) int64 {
	if until == "" {
		return always.Until
	}
	return until.Start().Unix()
}

func (s Span) within(other Span) Span {
	return Span{max(s.From, other.From), min(s.Until, other.Until)}
}

func (s Span) isEmpty() bool { return s.Until <= s.From }

// Claim says that work in a span was for an organization.
type Claim struct {
	Span
	Organization string
	Project      string // empty for all
	Rule         Rule
	Decision     int64        // the one that states the period or declares the domain, if any
	Via          record.Index // the account whose address tells, or Nobody
}

// Period is a claim that holds for an account.
type Period struct {
	Account record.Index
	Claim
}

// Outcome is all that Derive works out. A person is the index of their anchor.
type Outcome struct {
	// Periods has each account's together, those of projects first. Of the periods of one account and
	// project, none overlap. Those that end before the account's activity or begin after it are left out.
	Periods     []Period
	Statements  []Statement // each person's together, the strongest first
	Preferences map[record.Index]Preference
}

// Derive applies the standing decisions with Actions, oldest first, and the accounts' addresses to people.
func Derive(accounts []record.Summary, standings []record.Standing, decisions []record.Decision) (out Outcome) {
	register := Replay(decisions)
	finder := newFinder(accounts, standings, decisions)
	out.Preferences = preferences(finder, decisions)
	stated := statements(finder, register, decisions)
	told := readAddresses(accounts, standings, register, erasedDomains(decisions))

	out.Periods = make([]Period, 0, 2*len(accounts))
	var claims, nearby []Claim
	var scratch []Period
	for person, members := range people(standings) {
		out.Statements = append(out.Statements, stated[person]...)
		if nearby = nearby[:0]; len(members) > 1 {
			nearby = workAddresses(nearby, accounts, members, told)
		}
		for _, a := range members {
			if accounts[a].Activities == 0 {
				continue
			}
			claims = claims[:0]
			for i := range stated[person] {
				claims = append(claims, stated[person][i].claim())
			}
			for _, claim := range told[a] {
				claim.Via = a
				claims = append(claims, claim)
			}
			slices.SortStableFunc(claims, func(a, b Claim) int { return a.Rule.Compare(b.Rule) })
			own := timeline{a, Span{accounts[a].First, accounts[a].Last + 1}, scratch[:0]}
			if own.settle(claims); len(told[a]) != 1 || told[a][0].Span != always {
				own.settle(nearby)
			}
			out.Periods, scratch = append(out.Periods, own.periods...), own.periods
		}
	}
	return out
}

// people yields each person with their accounts.
func people(standings []record.Standing) iter.Seq2[record.Index, []record.Index] {
	return func(yield func(record.Index, []record.Index) bool) {
		first := slices.Repeat([]record.Index{record.Nobody}, len(standings))
		next := make([]record.Index, len(standings))
		for a := range standings {
			if person := standings[a].Person; person != record.Nobody {
				first[person], next[a] = record.Index(a), first[person]
			}
		}
		var members []record.Index
		for person, a := range first {
			for members = members[:0]; a != record.Nobody; a = next[a] {
				members = append(members, a)
			}
			if len(members) > 0 && !yield(record.Index(person), members) {
				return
			}
		}
	}
}

// timeline gathers one account's periods.
type timeline struct {
	account record.Index
	active  Span // periods that lie outside it are left out
	periods []Period
}

// settle gives each claim in turn the time that no period of its project has yet.
func (t *timeline) settle(claims []Claim) {
	for _, claim := range claims {
		for rest := claim.Span; !rest.within(t.active).isEmpty(); {
			taken := Span{rest.Until, rest.Until} // the earliest period that reaches into rest
			for i := range t.periods {
				if p := &t.periods[i]; p.Project == claim.Project && !p.within(rest).isEmpty() && p.From < taken.From {
					taken = p.Span
				}
			}
			if claim.Span = (Span{rest.From, taken.From}); !claim.within(t.active).isEmpty() {
				t.add(claim)
			}
			rest.From = taken.Until
		}
	}
}

// add lengthens a period that the claim only continues, or else starts one.
func (t *timeline) add(claim Claim) {
	for i := range t.periods {
		p, same := &t.periods[i], claim
		if same.Span = p.Span; (p.Until == claim.From || p.From == claim.Until) && same == p.Claim {
			p.Span = Span{min(p.From, claim.From), max(p.Until, claim.Until)}
			return
		}
	}
	t.periods = append(t.periods, Period{t.account, claim})
}

// At returns the organization that an account's periods give to its work in a project at a time, if any.
func At(periods []Claim, project string, unix int64) string {
	for i := range periods {
		if p := &periods[i]; p.From <= unix && unix < p.Until && (p.Project == "" || p.Project == project) {
			return p.Organization
		}
	}
	return ""
}
