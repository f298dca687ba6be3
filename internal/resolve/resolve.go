// Package resolve works out which accounts are the same person. It does no I/O.
package resolve

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
)

// Version is raised whenever the rules change, so that databases resolve again.
const Version = 1

type edge struct {
	to   record.Index
	link record.Link
}

type resolver struct {
	facts  record.Facts
	out    record.Outcome
	parent []record.Index
	edges  [][]edge
	splits [][2][]record.Index
}

// People derives people, links and suggestions.
func People(facts record.Facts, rules *automation.Rules) record.Outcome {
	n := len(facts.Accounts)
	r := &resolver{facts: facts, parent: make([]record.Index, n), edges: make([][]edge, n)}
	r.out.Standings = make([]record.Standing, n)
	order := make([]record.Index, n)
	for i, a := range facts.Accounts {
		order[i], r.parent[i] = record.Index(i), record.Index(i)
		r.out.Standings[i] = record.Standing{Kind: kindOf(a, rules), Person: record.Nobody, Link: record.Link{To: record.Nobody}}
	}
	slices.SortFunc(order, func(i, j record.Index) int {
		a, b := &facts.Accounts[i], &facts.Accounts[j]
		rank := map[record.System]int{record.GitHub: -2, record.GitLab: -1}
		return cmp.Or(cmp.Compare(rank[a.Key.System], rank[b.Key.System]), cmp.Compare(uint64(a.First-1), uint64(b.First-1)), bytes.Compare(a.ID[:], b.ID[:]))
	})
	excluded := r.decide()
	first := map[string]record.Index{}
	meet := func(i record.Index, key, rule, reason, evidence string) {
		if other, ok := first[key]; ok {
			r.join(i, other, record.Link{Rule: rule, Reason: reason, Evidence: evidence})
		} else if r.out.Standings[i].Kind == record.Human {
			first[key] = i
		}
	}
	maps := make([]*mailmap.Map, len(facts.Sources))
	for i, source := range facts.Sources {
		maps[i] = mailmap.New(source.Mailmap)
	}
	for _, i := range order {
		a := facts.Accounts[i]
		meet(i, a.ID.String(), "noreply", "The noreply address names this forge account.", a.Email)
		if noreply, ok := record.ParseNoreply(a.Email); ok && noreply.Account.Key != "" {
			meet(i, noreply.Account.UUID().String(), "noreply", "The noreply address names this forge account.", a.Email)
			r.out.Standings[i].Login = noreply.Login
		}
		address := record.FoldAddress(a.Email)
		if address != "" && !excluded[address] && rules.Match(automation.Email, address) == nil {
			meet(i, address, "address", "Both use the same address.", record.Text(address))
		}
		for _, source := range a.Sources {
			if to, ok := maps[source].Lookup(a.Name, a.Email); ok {
				meet(i, record.FoldAddress(to.Email), "mailmap", "The mailmap gives both the same address.", to.Line.Ref)
			}
		}
	}
	for _, i := range order {
		if s := &r.out.Standings[i]; s.Kind == record.Human && s.Person == record.Nobody {
			person := record.Person{Anchor: i, GitHub: record.Nobody, GitLab: record.Nobody, Roster: record.Nobody}
			s.Method = record.Minted
			r.walk(i, &person)
			r.out.People = append(r.out.People, person)
		}
	}
	return r.out
}

func kindOf(a record.Summary, rules *automation.Rules) record.Kind {
	if a.Key.IsDeleted() {
		return record.Deleted
	}
	rule := automation.Last(rules.Match(automation.Email, a.Email), rules.Match(automation.Name, a.Name),
		rules.Match(automation.Login, a.Login), rules.Match(automation.Type, a.Type))
	if rule == nil || rule.Kind == record.Placeholder {
		return record.Human
	}
	return rule.Kind
}

func (r *resolver) decide() map[string]bool {
	excluded := map[string]bool{}
	var merges [][]record.Index
	for _, decision := range r.facts.Decisions {
		for _, step := range decision.Steps {
			left, right := r.targets(step.Left), r.targets(step.Right)
			switch step.Action {
			case record.Merge:
				merges = append(merges, append(left, right...))
			case record.Split:
				r.splits = append(r.splits, [2][]record.Index{left, right})
			case record.Exclude:
				excluded[record.FoldAddress(step.Value)] = true
			case record.Mark:
				for _, i := range left {
					r.out.Standings[i].Kind = record.Kind(step.Value)
				}
			}
		}
	}
	for _, accounts := range merges {
		for _, i := range accounts {
			r.join(i, accounts[0], record.Link{Rule: "decision", Reason: "A curator merged them."})
		}
	}
	return excluded
}

func (r *resolver) targets(targets []record.Target) (found []record.Index) {
	for i, a := range r.facts.Accounts {
		if slices.ContainsFunc(targets, func(t record.Target) bool {
			return t.Account == a.ID || t.Address != "" && t.Address == record.FoldAddress(a.Email)
		}) {
			found = append(found, record.Index(i))
		}
	}
	return found
}

func (r *resolver) find(i record.Index) record.Index {
	for r.parent[i] != i {
		i = r.parent[i]
	}
	return i
}

func (r *resolver) join(i, j record.Index, link record.Link) {
	a, b := r.find(i), r.find(j)
	if a == b || r.out.Standings[i].Kind != record.Human || r.out.Standings[j].Kind != record.Human {
		return
	}
	inside := func(k record.Index) bool { return r.find(k) == a || r.find(k) == b }
	for _, split := range r.splits {
		if slices.ContainsFunc(split[0], inside) && slices.ContainsFunc(split[1], inside) {
			return
		}
	}
	r.parent[a] = b
	r.edges[i], r.edges[j] = append(r.edges[i], edge{j, link}), append(r.edges[j], edge{i, link})
}

func (r *resolver) walk(i record.Index, person *record.Person) {
	a := r.facts.Accounts[i]
	r.out.Standings[i].Person = person.Anchor
	person.Name, person.Email = cmp.Or(person.Name, record.Text(a.Name)), cmp.Or(person.Email, record.Text(a.Email))
	person.Login = cmp.Or(person.Login, a.Login, r.out.Standings[i].Login)
	if a.Key.System == record.GitHub && person.GitHub == record.Nobody {
		person.GitHub = i
	}
	for _, e := range r.edges[i] {
		if s := &r.out.Standings[e.to]; s.Person == record.Nobody {
			s.Link, s.Method = e.link, e.link.Rule
			s.Link.To = i
			r.walk(e.to, person)
		}
	}
}
