package whodid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/resolve"
	"github.com/whodid/whodid/internal/store"
)

type (
	// ErasedValue is an address, name or login that an erasure removes.
	ErasedValue = erasure.Value
	// Reach says where in text a value is taken for the erased person's.
	Reach = erasure.Reach
)

// The reaches, from the narrowest. An address that is not the person's alone has ReachOwn.
const (
	ReachOwn         = erasure.Own
	ReachMentioned   = erasure.Mentioned
	ReachCapitalized = erasure.Capitalized
	ReachEverywhere  = erasure.Everywhere
)

// ErasureOptions overrules whodid's judgement of which words are a person's.
type ErasureOptions struct {
	// Also holds further addresses, names and logins, which are replaced everywhere.
	Also []string
	// Keep holds names and logins to replace only beside their address and in their own activity.
	Keep []string
}

// Erasure is what erasing a person would do.
type Erasure struct {
	Accounts []Account
	Values   []ErasedValue
	// Sources are those whose location or project names the person. They are needed, and stay.
	Sources []Source

	plan *erasure.Plan
}

// PlanErasure finds what Erase would remove of a person, and changes nothing. It reads all stored text.
func (db *DB) PlanErasure(ctx context.Context, who string, options ErasureOptions) (e *Erasure, err error) {
	if slices.ContainsFunc(slices.Concat(options.Also, options.Keep), func(value string) bool { return !erasure.HasWord(value) }) {
		return nil, invalid(errors.New("a value to erase or keep needs a letter or a digit"))
	}
	if err := db.Resolve(ctx); err != nil {
		return nil, err
	}
	e = &Erasure{}
	err = db.store.View(ctx, func(r store.Reader) error {
		if e.Accounts, err = accountsToErase(ctx, r, who); err != nil {
			return err
		}
		ids := accountIDs(e.Accounts)
		world, err := r.ErasureWorld(ctx, ids)
		if err != nil {
			return err
		}
		world.IsCommon = resolve.IsCommonWord
		if e.plan, err = erasure.Draft(world, ids, options.Also, options.Keep); err != nil {
			return invalid(err)
		}
		if err := e.plan.Survey(r.Texts(ctx, ids)); err != nil {
			return err
		}
		sources, err := r.Sources(ctx)
		names := e.plan.Finder()
		e.Values, e.Sources = slices.Clone(e.plan.Values), slices.DeleteFunc(sources, func(s Source) bool { return !names(s.Location + "\n\n" + s.Project) })
		return err
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func accountsToErase(ctx context.Context, r store.Reader, who string) ([]Account, error) {
	m, err := find(ctx, r, who)
	if err != nil {
		return nil, err
	}
	accounts, err := m.person(ctx, r)
	if err == nil && accounts[0].Kind != Human {
		return nil, conflict(fmt.Errorf("%s is of the kind %s, and only a person can be erased. If that is wrong, mark it human first",
			accounts[0].Label(), accounts[0].Kind))
	}
	return accounts, err
}

// compactionPatience is how long an erasure waits for older transactions to end.
const compactionPatience = time.Minute

// Erase removes a person for good, and keeps them from coming back. Their activity stays, under an
// anonymous person whose name is in the entry that it returns. docs/privacy.md says what is beyond it.
//
// The rows change in one transaction, and the files are then rewritten. If only that fails, the
// entry comes with the error, and the next Open tries again.
func (db *DB) Erase(ctx context.Context, by Curator, e *Erasure) (Decision, error) {
	if e == nil || e.plan == nil {
		return Decision{}, invalid(errors.New("an erasure must come from PlanErasure"))
	}
	made, err := db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		if err := tx.Derive(ctx, resolver); err != nil {
			return record.Decision{}, err
		}
		now, err := accountsToErase(ctx, tx.Reader, e.Accounts[0].ID)
		if errors.Is(err, ErrNotFound) || err == nil && !slices.Equal(accountIDs(now), accountIDs(e.Accounts)) {
			err = conflict(errors.New("the person's accounts have changed since the erasure was planned; nothing was erased"))
		}
		if err != nil {
			return record.Decision{}, err
		}
		employerDomain, err := tx.EmployerDomains(ctx)
		if err != nil {
			return record.Decision{}, err
		}
		return e.plan.Entry(employerDomain), tx.Erase(ctx, e.plan)
	})
	if err != nil {
		return Decision{}, err
	}
	if err := db.store.Compact(ctx, compactionPatience); err != nil {
		return made, fmt.Errorf("the person is erased from every table, but old copies are still in the database's files: %w. "+
			"The next command tries again, and `whodid check` fails until then", err)
	}
	return made, nil
}

// finishErasure does what a killed Erase left. A failure must not lock users out, so Check reports it.
func (db *DB) finishErasure(ctx context.Context, ledger map[string]HealEntry) {
	if entry, erased := ledger[store.Compaction]; erased && entry.CompletedAt.IsZero() {
		_ = db.store.Compact(ctx, time.Second)
	}
}
