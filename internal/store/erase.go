package store

import (
	"context"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store/erased"
)

// Erased returns what has been erased, or nil if nothing has.
func (r Reader) Erased(ctx context.Context) (*erasure.List, error) {
	return erased.Load(ctx, r.querier)
}

// Erase takes a person out of everything that is not derived, and leaves the rest to Derive. The old
// bytes stay in the files until Compact.
func (tx *Tx) Erase(ctx context.Context, plan *erasure.Plan) error {
	list, err := tx.Erased(ctx)
	if err == nil && list == nil {
		secret := erasure.NewSecret()
		list = erasure.NewList(secret, nil)
		_, err = tx.exec(ctx, "INSERT INTO erasure_secret VALUES ($1)", secret)
	}
	if err != nil {
		return err
	}
	plan.Enter(list)
	for _, step := range []func(context.Context, *erasure.List) error{tx.KeepMarks, tx.eraseText, tx.eraseMessageIDs, tx.eraseSettings} {
		if err := step(ctx, list); err != nil {
			return err
		}
	}
	return tx.PutHealEntry(ctx, HealEntry{Step: Compaction, Version: strconv.FormatInt(time.Now().UnixNano(), 10)})
}

// KeepMarks stores a list's new marks, and takes the accounts that they tell of out of the records
// that name accounts.
func (tx *Tx) KeepMarks(ctx context.Context, list *erasure.List) error {
	marks := list.TakeAdded()
	if len(marks) == 0 {
		return nil
	}
	err := tx.insert(ctx, "erased", "digest, alias, reach, hint, words, replacement, learned", rowsOf(marks, func(r *row, m *erasure.Mark) {
		r.int(m.Digest).text(m.Alias).int(int64(m.Reach)).int(int64(m.Hint)).int(int64(m.Words)).text(m.Replacement).flag(m.Learned)
	}))
	for _, step := range []func(context.Context, *erasure.List) error{tx.eraseAccounts, tx.eraseEvidence, tx.eraseResolutions, tx.eraseDecisions} {
		if err == nil {
			err = step(ctx, list)
		}
	}
	if err != nil {
		return err
	}
	return tx.execAll(ctx, []string{"UPDATE source SET revision = revision + 1", "UPDATE state SET changes = changes + 1"})
}

// leaveOutErased is the first step of storing a batch.
func (b *batchWrite) leaveOutErased(ctx context.Context, batch *record.Batch) error {
	list, err := b.tx.Erased(ctx)
	if err != nil || list == nil {
		return err
	}
	clear(b.accounts) // an erasure may have merged some since the last batch
	list.LearnBatch(batch)
	*batch = list.Batch(*batch)
	return b.tx.KeepMarks(ctx, list)
}

// withoutErased cleans a text that is about to be stored.
func (r Reader) withoutErased(ctx context.Context, texts ...*string) error {
	list, err := r.Erased(ctx)
	for _, text := range texts {
		if list != nil {
			*text = list.Text(*text)
		}
	}
	return err
}

func (tx *Tx) eraseEvidence(ctx context.Context, list *erasure.List) error {
	var gone []*row
	var e record.Evidence
	var account, other int64
	var stored string
	err := tx.each(ctx, []param{&e.Type, &account, &other, &stored}, func() {
		if e.Value = unescape(stored); list.Evidence(e) {
			gone = append(gone, new(row).text(string(e.Type)).int(account).int(other).text(stored))
		}
	}, "SELECT DISTINCT type, account_id, other_id, value FROM evidence WHERE value <> ''")
	if err != nil {
		return err
	}
	return tx.repeat(ctx, "DELETE FROM evidence WHERE type = $1 AND account_id = $2 AND other_id = $3 AND value = $4", slices.Values(gone))
}

func (tx *Tx) eraseResolutions(ctx context.Context, list *erasure.List) error {
	gone := []string{}
	var email, login string
	err := tx.each(ctx, []param{&email, &login}, func() {
		if list.Resolution(email, login) {
			gone = append(gone, email)
		}
	}, "SELECT email, login FROM email_resolution")
	if err == nil {
		_, err = tx.exec(ctx, "DELETE FROM email_resolution WHERE email = ANY($1)", gone)
	}
	return err
}

// eraseDecisions writes the entries that change again, under their numbers.
func (tx *Tx) eraseDecisions(ctx context.Context, list *erasure.List) error {
	decisions, err := tx.AllDecisions(ctx)
	if err != nil {
		return err
	}
	imported, _, err := tx.replay(ctx)
	if err != nil {
		return err
	}
	summaries := map[int64]string{}
	for _, d := range decisions {
		clean := list.Decision(d, imported.Key)
		if summaries[d.Number] = clean.Summary; d.Undoes != 0 {
			clean.Summary = record.UndoSummary(d.Undoes, summaries[d.Undoes])
		}
		if reflect.DeepEqual(clean, d) {
			continue
		}
		entry, err := encodeDecision(clean)
		if err == nil {
			err = tx.execAll(ctx, []string{"DELETE FROM decision WHERE number = $1", "DELETE FROM step WHERE decision = $1"}, d.Number)
		}
		if err == nil {
			err = tx.insertDecision(ctx, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decisionWithoutErased cleans an entry that is about to be stored.
func (tx *Tx) decisionWithoutErased(ctx context.Context, d record.Decision) (record.Decision, error) {
	list, err := tx.Erased(ctx)
	if err != nil || list == nil {
		return d, err
	}
	imported, _, err := tx.replay(ctx)
	if err != nil {
		return d, err
	}
	list.LearnSteps(d.Steps, imported.Key)
	return list.Decision(d, imported.Key), tx.KeepMarks(ctx, list)
}
