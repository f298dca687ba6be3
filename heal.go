package whodid

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/source/mail"
	"github.com/whodid/whodid/internal/source/mail/quotes"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/ticket"
)

// HealEntry says under which rules a heal last ran, and when it ended.
type HealEntry = store.HealEntry

// healWindow is how many mails one transaction of a heal covers.
const healWindow = 2000

// heal makes one kind of derived data again from the raw facts.
type heal struct {
	step, version string
	// redoMail, if set, is run over all mail, a window at a time.
	redoMail func(ctx context.Context, tx *store.Tx, after, end int64) error
	// forget, if set, drops what Derive then makes again in the same transaction.
	forget func(*store.Tx, context.Context) error
}

// heals are in the order in which they feed each other.
var heals = []heal{
	{step: "quotes", version: quotes.Version, redoMail: func(ctx context.Context, tx *store.Tx, after, end int64) error {
		return tx.StripMail(ctx, after, end, quotes.Strip, quotes.Version)
	}},
	{step: "tickets", version: mail.ClassVersion + "/" + ticket.Version, forget: (*store.Tx).ForgetTickets,
		redoMail: func(ctx context.Context, tx *store.Tx, after, end int64) error {
			return tx.ClassifyMail(ctx, after, end, mail.Derive)
		}},
	{step: "identities", version: resolver.Version, forget: (*store.Tx).ForgetPeople},
}

// Heal derives "identities", "quotes" or "tickets" again from the raw facts, or all three if given
// none. It fetches nothing, and goes on where an interrupted heal stopped. Open does the same by
// itself for whatever was derived under other rules.
func (db *DB) Heal(ctx context.Context, steps ...string) ([]HealEntry, error) {
	var known []string
	for _, h := range heals {
		known = append(known, h.step)
	}
	for _, step := range steps {
		if err := oneOf("heal", step, known); err != nil {
			return nil, err
		}
	}
	var entries []HealEntry
	for _, h := range heals {
		if len(steps) > 0 && !slices.Contains(steps, h.step) {
			continue
		}
		entry, err := db.runHeal(ctx, h, true)
		if err != nil {
			return entries, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (h heal) done(entry HealEntry) bool {
	return entry.Version == h.version && !entry.CompletedAt.IsZero()
}

// catchUp runs the heals that an upgrade calls for or that were interrupted.
func (db *DB) catchUp(ctx context.Context) error {
	ledger, err := db.store.HealLedger(ctx)
	if err != nil {
		return err
	}
	if len(ledger) == 0 {
		if err := db.update(ctx, func(tx *store.Tx) error { return openLedger(ctx, tx) }); err != nil {
			return err
		}
		if ledger, err = db.store.HealLedger(ctx); err != nil {
			return err
		}
	}
	db.finishErasure(ctx, ledger)
	for _, h := range heals {
		if !h.done(ledger[h.step]) {
			if _, err := db.runHeal(ctx, h, false); err != nil {
				return err
			}
		}
	}
	return db.resolveLeftovers(ctx)
}

// openLedger records all heals as done in a database without sources, which has nothing to derive again.
func openLedger(ctx context.Context, tx *store.Tx) error {
	sources, err := tx.Sources(ctx)
	if err != nil || len(sources) > 0 {
		return err
	}
	for _, h := range heals {
		if err := tx.PutHealEntry(ctx, HealEntry{Step: h.step, Version: h.version, CompletedAt: time.Now()}); err != nil {
			return err
		}
	}
	return nil
}

// runHeal runs a heal to its end. One that is done already starts over only if again is set. Each
// transaction takes its position from the ledger, so several processes share the work.
func (db *DB) runHeal(ctx context.Context, h heal, again bool) (entry HealEntry, err error) {
	for ; !h.done(entry); again = false {
		err = db.store.Update(ctx, func(tx *store.Tx) error {
			ledger, err := tx.HealLedger(ctx)
			if entry = ledger[h.step]; err != nil || h.done(entry) && !again {
				return err
			}
			if h.done(entry) || entry.Version != h.version {
				entry = HealEntry{Step: h.step, Version: h.version}
			}
			if err := h.advance(ctx, tx, &entry); err != nil {
				return err
			}
			return tx.PutHealEntry(ctx, entry)
		})
		if err != nil {
			return entry, fmt.Errorf("healing %s: %w", h.step, err)
		}
	}
	return entry, nil
}

// advance does the next window of mail, or after the last one finishes the heal.
func (h heal) advance(ctx context.Context, tx *store.Tx, entry *HealEntry) error {
	if h.redoMail != nil {
		after := entry.Position
		end, err := tx.MailWindow(ctx, after, healWindow)
		if err != nil {
			return err
		}
		if end != 0 {
			entry.Position = end
			return h.redoMail(ctx, tx, after, end)
		}
	}
	entry.CompletedAt = time.Now().UTC().Truncate(time.Second)
	if h.forget == nil {
		return nil
	}
	if err := h.forget(tx, ctx); err != nil {
		return err
	}
	return tx.Derive(ctx, resolver)
}

// resolveLeftovers resolves what an interrupted run or an upgrade left. It does nothing while another
// process is collecting. That one resolves when it ends, and a reader must not wait for it or slow it down.
func (db *DB) resolveLeftovers(ctx context.Context) error {
	if outdated, err := db.store.Outdated(ctx, resolver); err != nil || !outdated {
		return err
	}
	held, err := db.store.HeldLocks(ctx)
	if err != nil || slices.ContainsFunc(held, func(lock store.Lock) bool { return lock != store.QueueLock }) {
		return err
	}
	return db.Resolve(ctx)
}
