package store

import (
	"context"
	"errors"

	"github.com/whodid/whodid/internal/record"
)

// ErrOvertaken means that somebody else moved a source's cursor during a run.
var ErrOvertaken = errors.New("another whodid is collecting this source")

// Writer stores the batches of one run of one source. After an error it must not be used again.
type Writer struct {
	source   Source
	accounts accountIDs
	// The facts that this run gave are those from firstNew on, and the older ones in givenAgain.
	firstNew   int64
	givenAgain map[int64]bool
	healing    bool  // its activities replace the stored ones, whatever their age
	added      int64 // how many facts it has added
}

// NewWriter starts a run from the source's stored cursor.
func NewWriter(source Source) *Writer {
	return &Writer{source: source, accounts: accountIDs{}, givenAgain: map[int64]bool{}}
}

// batchWrite is the work of storing one batch.
type batchWrite struct {
	*Writer
	tx      *Tx
	tallies tallies
	changed bool // the resolver has something new to see
}

// Write stores a batch and moves the cursor over it.
func (w *Writer) Write(ctx context.Context, tx *Tx, batch record.Batch) error {
	b := batchWrite{Writer: w, tx: tx, tallies: newTallies()}
	steps := []func(context.Context, *record.Batch) error{
		b.leaveOutErased, b.moveCursor, b.addAccounts, b.putSightings, b.putActivities, b.withdraw, b.putEvidence, b.erase,
	}
	for _, step := range steps {
		if err := step(ctx, &batch); err != nil {
			return err
		}
	}
	grown, err := tx.addTallies(ctx, b.tallies)
	if err == nil && len(batch.Activities)+len(batch.Deleted) > 0 {
		err = tx.revise(ctx, w.source.ID)
	}
	if err == nil && (grown || b.changed) {
		err = tx.touch(ctx)
	}
	return err
}

func (b *batchWrite) moveCursor(ctx context.Context, batch *record.Batch) error {
	next := b.source.Cursor
	if batch.Cursor != "" {
		next = batch.Cursor
	}
	moved, err := b.tx.exec(ctx, "UPDATE source SET cursor = $3 WHERE id = $1 AND cursor = $2", b.source.ID, b.source.Cursor, next)
	if err == nil && moved == 0 {
		return ErrOvertaken
	}
	b.source.Cursor = next
	return err
}

func (b *batchWrite) addAccounts(ctx context.Context, batch *record.Batch) error {
	var unknown []record.AccountKey
	want := func(key record.AccountKey) {
		if b.accounts.claim(key) {
			unknown = append(unknown, key)
		}
	}
	for i := range batch.Accounts {
		want(batch.Accounts[i].Key)
	}
	for i := range batch.Activities {
		for _, role := range batch.Activities[i].Roles {
			want(role.Account)
		}
	}
	for i := range batch.Evidence {
		want(batch.Evidence[i].Account)
		want(batch.Evidence[i].Other)
	}
	return b.accounts.ensure(ctx, b.tx, unknown)
}
