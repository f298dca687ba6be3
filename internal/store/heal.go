package store

import (
	"context"
	"time"
)

// HealEntry is the ledger's row for one heal.
type HealEntry struct {
	Step        string    `json:"step"`
	Version     string    `json:"version"` // of the rules that it ran under
	Position    int64     `json:"-"`       // the last fact that it passed
	CompletedAt time.Time `json:"completed_at,omitzero"`
}

// HealLedger returns the ledger by step.
func (r Reader) HealLedger(ctx context.Context) (map[string]HealEntry, error) {
	ledger := map[string]HealEntry{}
	var e HealEntry
	err := r.each(ctx, []param{&e.Step, &e.Version, &e.Position, unixTime{&e.CompletedAt}}, func() { ledger[e.Step] = e },
		"SELECT step, version, position, completed_at FROM heal_ledger")
	return ledger, err
}

// PutHealEntry records how far a heal has come.
func (tx *Tx) PutHealEntry(ctx context.Context, e HealEntry) error {
	_, err := tx.exec(ctx, `INSERT INTO heal_ledger VALUES ($1, $2, $3, $4) ON CONFLICT (step) DO UPDATE
		SET version = excluded.version, position = excluded.position, completed_at = excluded.completed_at`,
		e.Step, e.Version, e.Position, unix(e.CompletedAt))
	return err
}

// ForgetPeople counts every account's activity again, and has the next Derive rewrite all people.
func (tx *Tx) ForgetPeople(ctx context.Context) error {
	ids, err := tx.column[int64](ctx, "SELECT id FROM account ORDER BY id")
	if err == nil {
		err = tx.recount(ctx, ids)
	}
	if err != nil {
		return err
	}
	return tx.execAll(ctx, []string{
		"DELETE FROM standing", "DELETE FROM person", "DELETE FROM suggestion", "DELETE FROM warning",
		"DELETE FROM finder", "UPDATE state SET changes = changes + 1",
	})
}

// ForgetTickets has the next Derive rewrite all tickets.
func (tx *Tx) ForgetTickets(ctx context.Context) error {
	return tx.execAll(ctx, []string{
		"DELETE FROM ticket_basis", "DELETE FROM ticket", "DELETE FROM ticket_link", "DELETE FROM ticket_tie",
		"UPDATE account SET stale = 1 WHERE id IN (SELECT r.account_id FROM repeated_role x JOIN role r ON r.fact_id = x.fact_id)",
		"DELETE FROM repeated_role", "UPDATE state SET changes = changes + 1",
	})
}
