package whodid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Curator says who makes a decision and, if they wish, why.
type Curator struct {
	Name   string
	Reason string
}

// Merge records that two WHOs are one person.
func (db *DB) Merge(ctx context.Context, by Curator, who, other string) (Decision, error) {
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		left, right, err := findPair(ctx, tx.Reader, who, other)
		if err != nil {
			return record.Decision{}, err
		}
		for _, s := range []side{left, right} {
			if !slices.ContainsFunc(s.meant, isHuman) {
				return record.Decision{}, notHuman(s)
			}
		}
		return saying(record.Step{Action: record.Merge, Left: left.targets(), Right: right.targets()},
			fmt.Sprintf("%s and %s are one person", left, right)), nil
	})
}

// Split records that two WHOs are different people. When both are now one person, it parts the
// accounts that each names, and the others follow their evidence.
func (db *DB) Split(ctx context.Context, by Curator, who, other string) (Decision, error) {
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		left, right, err := findPair(ctx, tx.Reader, who, other)
		if err != nil {
			return record.Decision{}, err
		}
		return saying(record.Step{Action: record.Split, Left: left.targets(), Right: right.targets()},
			fmt.Sprintf("%s and %s are different people", left, right)), nil
	})
}

// Mark records what kind the accounts of a WHO are.
func (db *DB) Mark(ctx context.Context, by Curator, who string, kind Kind) (Decision, error) {
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		kind = Kind(strings.ToLower(string(kind)))
		if err := oneOf("kind", kind, record.Kinds); err != nil {
			return record.Decision{}, err
		}
		s, err := findSide(ctx, tx.Reader, who)
		if err != nil {
			return record.Decision{}, err
		}
		return saying(record.Step{Action: record.Mark, Left: s.targets(), Value: string(kind)}, fmt.Sprintf("%s is of the kind %s", s, kind)), nil
	})
}

// Exclude records that an address, name or login joins nobody. It need not have been seen yet.
// Of "Name <address>" it takes the address.
func (db *DB) Exclude(ctx context.Context, by Curator, value string) (Decision, error) {
	return db.decide(ctx, by, func(*store.Tx) (record.Decision, error) {
		if _, address := splitSignature(value); strings.Contains(address, "@") {
			value = address
		}
		if value = strings.TrimSpace(value); strings.TrimPrefix(value, "@") == "" {
			return record.Decision{}, invalid(errors.New("give the address, name or login to exclude"))
		}
		return saying(record.Step{Action: record.Exclude, Value: value}, fmt.Sprintf("%s joins nobody", value)), nil
	})
}

// saying is a decision of one step.
func saying(step record.Step, summary string) record.Decision {
	return record.Decision{Steps: []record.Step{step}, Summary: summary}
}

// decide appends the decision that draft returns, and derives people again.
func (db *DB) decide(ctx context.Context, by Curator, draft func(*store.Tx) (record.Decision, error)) (made Decision, err error) {
	err = db.update(ctx, func(tx *store.Tx) error {
		decision, err := draft(tx)
		if err == nil {
			made, err = appendDecision(ctx, tx, by, decision)
		}
		return err
	})
	return made, err
}

// appendDecision adds a decision to the log, unless it contradicts a standing one.
func appendDecision(ctx context.Context, tx *store.Tx, by Curator, decision record.Decision) (Decision, error) {
	if strings.TrimSpace(by.Name) == "" {
		return Decision{}, invalid(errors.New("a decision needs the name of whoever makes it"))
	}
	decision.By, decision.Reason, decision.At = by.Name, by.Reason, time.Now()
	number, _, err := tx.AddDecision(ctx, decision)
	if err != nil {
		return Decision{}, err
	}
	if err := refuseContradictions(ctx, tx.Reader, number); err != nil {
		return Decision{}, err
	}
	return logEntry(ctx, tx.Reader, number)
}

func oneLine(text string) string { return strings.Join(strings.Fields(record.Text(text)), " ") }
