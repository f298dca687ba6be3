package whodid

import (
	"context"
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Health is the result of Check.
type Health struct {
	Findings []Finding `json:"findings"`
	// Warnings break no invariant, but deserve a curator's look.
	Warnings []string `json:"warnings"`
}

// Sound reports whether every invariant holds.
func (h Health) Sound() bool {
	return !slices.ContainsFunc(h.Findings, func(f Finding) bool { return len(f.Offenders) > 0 })
}

// Check verifies the invariants, and names the rows that break them.
func (db *DB) Check(ctx context.Context) (h Health, err error) {
	err = db.store.View(ctx, func(r store.Reader) error {
		if h.Findings, err = r.Check(ctx); err != nil {
			return err
		}
		obeyed, err := checkDecisions(ctx, r)
		if err != nil {
			return err
		}
		h.Findings = append(h.Findings, obeyed)
		h.Warnings, err = r.Warnings(ctx)
		return err
	})
	return h, err
}

func checkDecisions(ctx context.Context, r store.Reader) (Finding, error) {
	finding := Finding{Name: "decision", Invariant: "Every standing merge, split and mark is obeyed."}
	decisions, err := r.StandingDecisions(ctx, record.Merge, record.Split, record.Mark)
	if err != nil {
		return finding, err
	}
	said, err := readStatements(ctx, r, decisions)
	if err != nil {
		return finding, err
	}
	uuids := []string{}
	for _, s := range said {
		uuids = append(append(uuids, s.left...), s.right...)
	}
	accounts := map[string]Account{}
	for a, err := range r.Accounts(ctx, AccountQuery{UUIDs: uuids}) {
		if err != nil {
			return finding, err
		}
		accounts[a.UUID] = a
	}
	for _, s := range said {
		if offender := s.disobeyed(accounts); offender != "" {
			finding.Offenders = append(finding.Offenders, fmt.Sprintf("decision %d: %s", s.decision.Number, offender))
		}
	}
	return finding, nil
}

// disobeyed names the accounts that go against a statement, if any do.
func (s statement) disobeyed(accounts map[string]Account) string {
	for _, left := range s.left {
		a, present := accounts[left]
		if present && s.action == record.Mark && string(a.Kind) != s.value {
			return a.ID
		}
		for _, right := range s.right {
			b := accounts[right]
			if a.Person != "" && b.Person != "" && (a.Person == b.Person) != (s.action == record.Merge) {
				return a.ID + " and " + b.ID
			}
		}
	}
	return ""
}
