package affiliation

import (
	"cmp"
	"slices"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/record"
)

// Statement is a period that a curator or an import gave for a person.
type Statement struct {
	Person record.Index
	record.Employment
	Rule     Rule
	Decision int64
	Tool     string // that it was imported from; empty for a curator's
	span     Span
}

func (s *Statement) claim() Claim {
	return Claim{Span: s.span, Organization: s.Organization, Project: s.Project, Rule: s.Rule, Decision: s.Decision, Via: record.Nobody}
}

// statements returns each person's periods that no later one replaces, the strongest first.
func statements(f *finder, register *Register, decisions []record.Decision) map[record.Index][]Statement {
	stated := map[record.Index][]Statement{}
	nameOf, replaced := speller(register), replacedEnrollments(decisions)
	for _, decision := range decisions {
		for i := range decision.Steps {
			step := &decision.Steps[i]
			if step.Action != record.Affiliate && step.Action != record.Enroll || replaced[step] {
				continue
			}
			for _, person := range f.people(step.Left) {
				own := stated[person]
				for _, e := range step.Employments {
					e.Organization = nameOf(e.Organization)
					s := Statement{Person: person, Employment: e, Rule: ruleOf(step.Action, e), Decision: decision.Number, span: spanOf(e)}
					if step.Action == record.Enroll {
						s.Tool = step.Value
					}
					own = append(slices.DeleteFunc(own, s.corrects), s)
				}
				stated[person] = own
			}
		}
	}
	for _, own := range stated {
		slices.SortStableFunc(own, func(a, b Statement) int {
			return cmp.Or(a.Rule.Compare(b.Rule), cmp.Compare(b.span.From, a.span.From), cmp.Compare(a.span.Until, b.span.Until),
				cmp.Compare(b.Decision, a.Decision), strings.Compare(a.Organization, b.Organization))
		})
	}
	return stated
}

// replacedEnrollments returns the Enroll steps whose targets a later decision has from the same tool.
func replacedEnrollments(decisions []record.Decision) map[*record.Step]bool {
	replaced, latest := map[*record.Step]bool{}, map[string]int64{}
	var key []byte
	for _, decision := range slices.Backward(decisions) {
		for i := range decision.Steps {
			step := &decision.Steps[i]
			if step.Action != record.Enroll {
				continue
			}
			key = append(key[:0], step.Value...)
			for _, target := range step.Left {
				key = append(append(key, target.Account[:]...), target.Address+" "+target.Login...)
			}
			if number, seen := latest[string(key)]; !seen {
				latest[string(key)] = decision.Number
			} else if number != decision.Number {
				replaced[step] = true
			}
		}
	}
	return replaced
}

// corrects reports whether s repeats an earlier statement, or is a curator's new end for its period.
func (s Statement) corrects(old Statement) bool {
	return s.Tool == old.Tool && s.Organization == old.Organization && s.Project == old.Project && s.From == old.From &&
		(s.Until == old.Until || s.Tool == "" && s.Decision != old.Decision)
}

func ruleOf(action record.Action, e record.Employment) Rule {
	switch {
	case e.Project != "":
		return ProjectDecision
	case action == record.Affiliate:
		return Decision
	case e.From != "" || e.Until != "":
		return DatedImport
	}
	return UndatedImport
}

// speller returns a function that gives an organization's declared name, or else its first spelling.
func speller(register *Register) func(string) string {
	names, first := map[string]string{}, map[string]string{}
	return func(spelling string) string {
		name, known := names[spelling]
		if !known {
			name, _ = register.Name(spelling)
			key := record.FoldName(name)
			name = cmp.Or(first[key], name)
			names[spelling], first[key] = name, name
		}
		return name
	}
}

// Preference is how a person is shown by decision.
type Preference struct {
	record.Preferred
	Decision int64 // the latest
}

func preferences(f *finder, decisions []record.Decision) map[record.Index]Preference {
	preferred := map[record.Index]Preference{}
	for _, decision := range decisions {
		for i := range decision.Steps {
			if step := &decision.Steps[i]; step.Action == record.Prefer {
				for _, person := range f.people(step.Left) {
					old := preferred[person]
					preferred[person] = Preference{record.Preferred{Name: cmp.Or(step.Preferred.Name, old.Name), Email: cmp.Or(step.Preferred.Email, old.Email)}, decision.Number}
				}
			}
		}
	}
	return preferred
}

// finder knows the person of each account, and of each address and login that only one person has.
type finder struct {
	byAccount          map[uuid.UUID]record.Index
	byAddress, byLogin map[string]record.Index // Nobody for one of several people
}

func newFinder(accounts []record.Summary, standings []record.Standing, decisions []record.Decision) *finder {
	f := &finder{map[uuid.UUID]record.Index{}, map[string]record.Index{}, map[string]record.Index{}}
	if len(decisions) == 0 {
		return f
	}
	note := func(known map[string]record.Index, key string, person record.Index) {
		if other, seen := known[key]; seen && other != person {
			person = record.Nobody
		}
		known[key] = person
	}
	for i := range accounts {
		if a, s := &accounts[i], &standings[i]; s.Person != record.Nobody {
			f.byAccount[a.ID] = s.Person
			if s.Alias != "" {
				f.byAddress[s.Alias] = s.Person
			}
			if alias := a.Key.ErasedAlias(); alias != "" { // an erasure puts these in place of the real ones
				if f.byLogin[alias] = s.Person; a.Email != "" {
					f.byAddress[a.Email] = s.Person
				}
			}
			if login := githubLogin(a, s); login != "" {
				note(f.byLogin, record.LowerASCII(login), s.Person)
			}
		}
	}
	return f
}

func githubLogin(a *record.Summary, s *record.Standing) string {
	if a.Key.Host == record.GitHubHost {
		return cmp.Or(a.Login, s.Login)
	}
	if noreply, ok := record.ParseNoreply(a.Email); a.Key.IsSignature() && (!ok || noreply.Account.Host == record.GitHubHost) {
		return s.Login
	}
	return ""
}

// people returns those whom the targets name. Logins change hands, so they count only if nothing else is found.
func (f *finder) people(targets []record.Target) (found []record.Index) {
	add := func(person record.Index, known bool) {
		if known && person != record.Nobody && !slices.Contains(found, person) {
			found = append(found, person)
		}
	}
	for _, target := range targets {
		person, known := f.byAccount[target.Account]
		if !known {
			person, known = f.byAddress[target.Address]
		}
		add(person, known)
	}
	if len(found) == 0 {
		for _, target := range targets {
			person, known := f.byLogin[record.LowerASCII(target.Login)]
			add(person, known)
		}
	}
	return found
}
