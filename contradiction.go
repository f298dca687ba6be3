package whodid

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// refuseContradictions fails if a new decision, one whose number is at least first, cannot hold
// together with those that stand.
func refuseContradictions(ctx context.Context, r store.Reader, first int64) error {
	moves, err := r.StandingDecisions(ctx, record.JiraMove)
	if err != nil {
		return err
	}
	decisions, err := r.Constraints(ctx)
	if err != nil {
		return err
	}
	var said statements
	if len(decisions) > 0 && decisions[len(decisions)-1].Number >= first {
		if said, err = readStatements(ctx, r, decisions); err != nil {
			return err
		}
	}
	for _, involved := range append(said.contradictions(), contradictoryMoves(moves)...) {
		slices.SortFunc(involved, func(a, b *record.Decision) int { return cmp.Compare(a.Number, b.Number) })
		involved = slices.Compact(involved)
		latest := involved[len(involved)-1]
		if latest.Number < first {
			continue
		}
		if len(involved) == 1 {
			return conflict(fmt.Errorf("%q contradicts itself", latest.Summary))
		}
		var names []string
		for _, d := range involved[:len(involved)-1] {
			names = append(names, describeDecision(d))
		}
		return conflict(fmt.Errorf("%q contradicts %s; undo that first", latest.Summary, strings.Join(names, " and ")))
	}
	return nil
}

func describeDecision(d *record.Decision) string {
	text := fmt.Sprintf("decision %d by %s on %s (%s", d.Number, d.By, d.At.Format(time.DateOnly), d.Summary)
	if d.Reason != "" {
		text += ": " + d.Reason
	}
	return text + ")"
}

// statement is a step with its targets spelled out as account UUIDs. An address that no account
// carries stands for itself.
type statement struct {
	decision    *record.Decision
	action      record.Action
	left, right []string
	value       string
}

type statements []statement

func readStatements(ctx context.Context, r store.Reader, decisions []record.Decision) (statements, error) {
	addresses := []string{}
	for _, d := range decisions {
		for _, step := range d.Steps {
			for _, target := range slices.Concat(step.Left, step.Right) {
				if target.Address != "" {
					addresses = append(addresses, target.Address)
				}
			}
		}
	}
	carriers := map[string][]string{}
	for a, err := range r.Accounts(ctx, AccountQuery{Addresses: addresses}) {
		if err != nil {
			return nil, err
		}
		carriers[record.FoldAddress(a.Email)] = append(carriers[record.FoldAddress(a.Email)], a.UUID)
	}
	spell := func(targets []record.Target) (accounts []string) {
		for _, target := range targets {
			switch {
			case target.Address == "":
				accounts = append(accounts, target.Account.String())
			case carriers[target.Address] == nil:
				accounts = append(accounts, target.Address)
			default:
				accounts = append(accounts, carriers[target.Address]...)
			}
		}
		return accounts
	}
	var said statements
	for i, d := range decisions {
		for _, step := range d.Steps {
			said = append(said, statement{&decisions[i], step.Action, spell(step.Left), spell(step.Right), step.Value})
		}
	}
	return said, nil
}

// contradictions returns each set of decisions that cannot all hold.
func (said statements) contradictions() [][]*record.Decision {
	var found [][]*record.Decision
	marks, merges := map[string]*statement{}, map[string][]*statement{}
	for i := range said {
		s := &said[i]
		for _, account := range slices.Concat(s.left, s.right) {
			switch s.action {
			case record.Merge:
				merges[account] = append(merges[account], s)
			case record.Mark:
				if earlier := marks[account]; earlier != nil && earlier.value != s.value {
					found = append(found, []*record.Decision{earlier.decision, s.decision})
				}
				marks[account] = s
			}
		}
	}
	mayBeHuman := func(account string) bool { return marks[account] == nil || marks[account].value == string(Human) }
	for _, s := range said {
		if s.action == record.Split {
			if chain := mergeChain(merges, s.left, s.right); chain != nil {
				found = append(found, append(chain, s.decision))
			}
		}
		for _, accounts := range [][]string{s.left, s.right} {
			// A merge contradicts marks that leave one of its sides without a human. One from a mapping
			// file, which has its user's id as the value, does not: it just has no effect meanwhile.
			if s.action == record.Merge && s.value == "" && len(accounts) > 0 && !slices.ContainsFunc(accounts, mayBeHuman) {
				found = append(found, []*record.Decision{s.decision, marks[accounts[0]].decision})
			}
		}
	}
	return found
}

// mergeChain returns the fewest merges that join an account of from to one of to, or nil.
func mergeChain(merges map[string][]*statement, from, to []string) []*record.Decision {
	chains := map[string][]*record.Decision{}
	for _, account := range from {
		chains[account] = nil
	}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		for _, merge := range merges[queue[0]] {
			for _, account := range slices.Concat(merge.left, merge.right) {
				if _, reached := chains[account]; reached {
					continue
				}
				chains[account] = append(slices.Clone(chains[queue[0]]), merge.decision)
				if queue = append(queue, account); slices.Contains(to, account) {
					return chains[account]
				}
			}
		}
	}
	return nil
}
