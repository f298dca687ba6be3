package store

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid/internal/record"
)

// Resolver is the pure function that people are derived with.
type Resolver struct {
	// Version changes whenever the same facts could give other people.
	Version string
	Resolve func(facts record.Facts, userRules string) (record.Outcome, error)
}

// progress is how far the facts and decisions have come, or how far the resolver has.
type progress struct {
	changes, decision int64
	version           string
}

func (r Reader) progress(ctx context.Context, version string) (current, resolved progress, err error) {
	current.version = version
	err = r.one(ctx, []param{&current.changes, &current.decision, &resolved.changes, &resolved.decision, &resolved.version},
		"SELECT changes, (SELECT COALESCE(max(number), 0) FROM decision), resolved, decided, resolver_version FROM state")
	return current, resolved, err
}

// touch notes that the resolver has something new to see.
func (tx *Tx) touch(ctx context.Context) error {
	_, err := tx.exec(ctx, "UPDATE state SET changes = changes + 1")
	return err
}

// Outdated reports whether Derive has anything to do.
func (r Reader) Outdated(ctx context.Context, resolver Resolver) (bool, error) {
	current, resolved, err := r.progress(ctx, resolver.Version)
	if err != nil || current != resolved {
		return true, err
	}
	stale, err := r.staleTickets(ctx)
	return len(stale) > 0, err
}

// Derive brings everything that is derived up to date with the facts and decisions. The resolver
// runs only if they changed, and only differences are written.
func (tx *Tx) Derive(ctx context.Context, resolver Resolver) error {
	if err := tx.indexForSize(ctx); err != nil {
		return err
	}
	if err := tx.engine.analyze(ctx, tx); err != nil {
		return err
	}
	if err := tx.deriveTickets(ctx); err != nil {
		return err
	}
	current, resolved, err := tx.progress(ctx, resolver.Version)
	if err != nil || current == resolved {
		return err
	}
	if err := tx.recountStale(ctx); err != nil {
		return err
	}
	loaded, err := tx.currentFacts(ctx, current)
	if err != nil {
		return err
	}
	userRules, err := tx.UserRules(ctx)
	if err != nil {
		return err
	}
	var reading errgroup.Group
	reading.Go(func() error { return tx.readAhead(ctx, "standing", "person", "affiliation") })
	outcome, err := resolver.Resolve(loaded.Facts, userRules)
	if err := errors.Join(err, reading.Wait()); err != nil {
		return err
	}
	if err := tx.engine.defineAutomation(ctx, tx); err != nil {
		return err
	}
	if err := tx.saveOutcome(ctx, loaded, outcome); err != nil {
		return err
	}
	if err := tx.engine.analyze(ctx, tx); err != nil {
		return err
	}
	tx.resolved = loaded
	_, err = tx.exec(ctx, "UPDATE state SET resolved = $1, decided = $2, resolver_version = $3", current.changes, current.decision, current.version)
	return err
}

// UserRules returns the automation rules that the user has added.
func (r Reader) UserRules(ctx context.Context) (rules string, err error) {
	err = r.one(ctx, []param{&rules}, "SELECT user_rules FROM state")
	return rules, err
}

// SetUserRules replaces the automation rules that the user has added.
func (tx *Tx) SetUserRules(ctx context.Context, rules string) error {
	if err := tx.withoutErased(ctx, &rules); err != nil {
		return err
	}
	_, err := tx.exec(ctx, "UPDATE state SET user_rules = $1, changes = changes + 1", record.Text(rules))
	return err
}
