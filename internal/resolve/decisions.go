package resolve

import (
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/record"
)

// merge is a curator's word that some accounts are one person.
type merge struct {
	accounts []id
	decision *record.Decision
}

// readDecisions applies marks, exclusions and splits, and returns the merges.
func (r *resolver) readDecisions() []merge {
	if len(r.facts.Decisions) == 0 {
		return nil
	}
	r.excluded, r.marked = map[string]bool{}, map[id]bool{}
	accountsOf := r.targetFinder()
	var merges []merge
	splits := int32(0)
	for i := range r.facts.Decisions {
		decision := &r.facts.Decisions[i]
		for _, step := range decision.Steps {
			switch step.Action {
			case record.Merge:
				merges = append(merges, merge{append(accountsOf(step.Left), accountsOf(step.Right)...), decision})
			case record.Split:
				for side, targets := range [][]record.Target{step.Left, step.Right} {
					for _, a := range accountsOf(targets) {
						r.marks[a] = append(r.marks[a], mark{splitByCurator, splits, int32(side)})
					}
				}
				splits++
			case record.Mark:
				for _, a := range accountsOf(step.Left) {
					r.setKind(a, record.Kind(step.Value), sentenceOf(decision, "marked it as "+step.Value))
					r.marked[a] = true
				}
			case record.Exclude:
				r.exclude(step.Value)
			}
		}
	}
	for _, m := range merges {
		for _, a := range m.accounts {
			if !r.marked[a] {
				r.vouchFor(a)
			}
		}
	}
	return merges
}

// targetFinder returns a function that finds the accounts that targets name. Absent ones are passed over.
func (r *resolver) targetFinder() func([]record.Target) []id {
	byUUID := map[uuid.UUID]id{}
	for _, decision := range r.facts.Decisions {
		for _, step := range decision.Steps {
			for _, targets := range [][]record.Target{step.Left, step.Right} {
				for _, target := range targets {
					byUUID[target.Account] = none
				}
			}
		}
	}
	for index := range r.facts.Accounts {
		if _, wanted := byUUID[r.facts.Accounts[index].ID]; wanted {
			byUUID[r.facts.Accounts[index].ID] = r.idOf[index]
		}
	}
	carriers := r.accountsByAddress()
	return func(targets []record.Target) (found []id) {
		for _, target := range targets {
			if a := byUUID[target.Account]; a != none {
				found = append(found, a)
			} else if address := r.addresses.texts.find(record.FoldAddress(target.Address)); address != none {
				found = append(found, carriers.of(address)...)
			}
		}
		return found
	}
}

func (r *resolver) exclude(value string) {
	value = strings.TrimPrefix(record.FoldAddress(value), "@")
	if address := r.addresses.texts.find(value); address != none {
		r.addresses.all[address].use = excluded
	}
	if !strings.Contains(value, "@") {
		value = string(appendRunTogether(nil, value))
	}
	r.excluded[value] = true
}

// isExcluded reports whether a curator excluded the name or login, however it is spaced or accented.
func (r *resolver) isExcluded(value string) bool {
	if len(r.excluded) == 0 {
		return false
	}
	if strings.Contains(value, "@") {
		return r.excluded[strings.TrimPrefix(record.FoldAddress(value), "@")]
	}
	var buffer [64]byte
	return r.excluded[string(appendRunTogether(buffer[:0], value))]
}

func (r *resolver) joinMerged(merges []merge) {
	for _, m := range merges {
		first, name := id(none), decisionName(m.decision)
		for _, a := range m.accounts {
			switch {
			case !r.accounts[a].human:
			case first == none:
				first = a
			case !r.join(link{a, first, byDecision, sentenceOf(m.decision, "merged them"), name, name}, twoRosterEntries):
				r.warn(a, "A split keeps "+r.label(a)+" from "+r.label(first)+", although "+name+" merges them. Undo one of the two.")
			}
		}
	}
}
