package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Entry is a decision as the log shows it.
type Entry struct {
	Number   int64     `json:"id"`
	Action   string    `json:"action"`
	Summary  string    `json:"summary"`
	By       string    `json:"decided_by"`
	At       time.Time `json:"decided_at"`
	Reason   string    `json:"reason,omitempty"`
	Undoes   int64     `json:"undoes,omitempty"`
	UndoneBy int64     `json:"undone_by,omitempty"`
}

// Stands reports whether the entry is a decision that is in force.
func (e Entry) Stands() bool { return e.Undoes == 0 && e.UndoneBy == 0 }

// Log lists the decisions, oldest first.
func (r Reader) Log(ctx context.Context) ([]Entry, error) { return r.entries(ctx, "ORDER BY d.number") }

// LogBefore lists the decisions with a lower number, newest first.
func (r Reader) LogBefore(ctx context.Context, number int64, limit int) ([]Entry, error) {
	return r.entries(ctx, "WHERE d.number < $1 ORDER BY d.number DESC"+limitClause(limit), number)
}

func (r Reader) entries(ctx context.Context, clause string, args ...param) ([]Entry, error) {
	var entries []Entry
	var e Entry
	var micros int64
	err := r.each(ctx, []param{&e.Number, &e.Action, &e.Summary, &e.By, &micros, &e.Reason, &e.Undoes, &e.UndoneBy}, func() {
		e.At = time.UnixMicro(micros).UTC()
		entries = append(entries, e)
	}, `SELECT d.number, d.action, d.summary, d.decided_by, d.decided_at, d.reason, COALESCE(d.undoes, 0), COALESCE(u.number, 0)
		FROM decision d LEFT JOIN decision u ON u.undoes = d.number `+clause, args...)
	return entries, err
}

// AllDecisions returns the whole log with its steps, oldest first.
func (r Reader) AllDecisions(ctx context.Context) ([]record.Decision, error) {
	return r.decisions(ctx, "")
}

// StandingDecisions returns the decisions in force, oldest first, with their steps of some actions.
func (r Reader) StandingDecisions(ctx context.Context, actions ...record.Action) ([]record.Decision, error) {
	names := make([]string, len(actions))
	for i, action := range actions {
		names[i] = string(action)
	}
	return r.decisions(ctx, "WHERE s.action = ANY($1) AND NOT EXISTS (SELECT 1 FROM decision u WHERE u.undoes = d.number)", names)
}

func (r Reader) decisions(ctx context.Context, where string, args ...param) ([]record.Decision, error) {
	var decisions []record.Decision
	var d record.Decision
	var micros int64
	var body string
	var broken error
	err := r.each(ctx, []param{&d.Number, &d.By, &micros, &d.Reason, &d.Summary, &d.Undoes, &body}, func() {
		if len(decisions) == 0 || decisions[len(decisions)-1].Number != d.Number {
			d.At = time.UnixMicro(micros).UTC()
			decisions = append(decisions, d)
		}
		if last := &decisions[len(decisions)-1]; body != "" {
			last.Steps = append(last.Steps, record.Step{})
			if err := json.Unmarshal([]byte(body), &last.Steps[len(last.Steps)-1]); err != nil {
				broken = fmt.Errorf("decision %d: %w", d.Number, err)
			}
		}
	}, `SELECT d.number, d.decided_by, d.decided_at, d.reason, d.summary, COALESCE(d.undoes, 0), COALESCE(s.body, '')
		FROM decision d LEFT JOIN step s ON s.decision = d.number `+where+` ORDER BY d.number, s.position`, args...)
	return decisions, cmp.Or(err, broken)
}

// AddDecision appends a decision to the log and returns its number. If the log has it already,
// because it was imported before or its target is undone already, added is false.
func (tx *Tx) AddDecision(ctx context.Context, d record.Decision) (number int64, added bool, err error) {
	if d, err = tx.decisionWithoutErased(ctx, d); err != nil {
		return 0, false, err
	}
	entry, err := encodeDecision(d)
	if err != nil {
		return 0, false, err
	}
	known, err := tx.column[int64](ctx, "SELECT number FROM decision WHERE fingerprint = $1", entry.fingerprint)
	if err != nil || len(known) > 0 {
		return cmp.Or(known...), false, err
	}
	if err := tx.one(ctx, []param{&entry.Number}, "SELECT COALESCE(max(number), 0) + 1 FROM decision"); err != nil {
		return 0, false, err
	}
	return entry.Number, true, tx.insertDecision(ctx, entry)
}

type encodedDecision struct {
	record.Decision
	bodies      []string
	fingerprint string
}

func encodeDecision(d record.Decision) (encodedDecision, error) {
	entry := encodedDecision{Decision: d}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d %q", d.By, d.At.UnixMicro(), d.Reason)
	for _, step := range d.Steps {
		body, err := json.Marshal(step)
		if err != nil {
			return entry, err
		}
		entry.bodies = append(entry.bodies, string(body))
		hash.Write(body)
	}
	if entry.fingerprint = hex.EncodeToString(hash.Sum(nil)); d.Undoes != 0 {
		entry.fingerprint = fmt.Sprint("undo ", d.Undoes)
	}
	return entry, nil
}

func (tx *Tx) insertDecision(ctx context.Context, d encodedDecision) error {
	entry := new(row).int(d.Number).text(d.fingerprint).text(d.By).int(d.At.UnixMicro()).text(d.Reason).text(actionOf(d.Decision)).text(d.Summary).id(d.Undoes)
	err := tx.insert(ctx, "decision", "number, fingerprint, decided_by, decided_at, reason, action, summary, undoes", slices.Values([]*row{entry}))
	if err != nil {
		return err
	}
	return tx.insert(ctx, "step", "decision, position, action, body", func(yield func(*row) bool) {
		for i, step := range d.Steps {
			if !yield(new(row).int(d.Number).int(int64(i)).text(string(step.Action)).text(d.bodies[i])) {
				return
			}
		}
	})
}

// actionOf names an entry by its one step. Only imports and erasures have several.
func actionOf(d record.Decision) string {
	switch {
	case d.Undoes != 0:
		return "undo"
	case len(d.Steps) == 1, len(d.Steps) > 1 && d.Steps[0].Action == record.Erase:
		return string(d.Steps[0].Action)
	}
	return "import"
}
