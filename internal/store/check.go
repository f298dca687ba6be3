package store

import (
	"context"
	"fmt"
)

// Finding is the result of checking one invariant.
type Finding struct {
	Name      string   `json:"name"`
	Invariant string   `json:"invariant"`
	Offenders []string `json:"offenders"`      // the first few rows that break it
	Note      string   `json:"note,omitempty"` // a figure that goes with it
}

// invariant has a query that names each row that breaks it.
type invariant struct{ name, says, offenders string }

var peopleInvariants = []invariant{
	{"automation", "Only human accounts have a person.", `
		SELECT id FROM accounts WHERE kind <> 'human' AND cntrb_id IS NOT NULL`},
	{"anchor", "A person's id is that of one of their own accounts.", `
		SELECT a.public_id FROM standing s JOIN account a ON a.id = s.id
		WHERE s.person_id IS NOT NULL AND NOT EXISTS (
			SELECT 1 FROM person p JOIN account anchor ON anchor.id = p.id JOIN standing own ON own.id = p.id
			WHERE p.id = s.person_id AND own.person_id = p.id AND p.cntrb_id = s.cntrb_id AND anchor.uuid = s.cntrb_id)`},
	{"link", "Every account of a person reaches the anchor through links that each have a reason.", `
		WITH RECURSIVE reached (id, person_id) AS (
			SELECT id, person_id FROM standing WHERE id = person_id AND linked_id IS NULL
			UNION
			SELECT s.id, s.person_id FROM reached r JOIN standing s ON s.person_id = r.person_id AND s.linked_id = r.id
			WHERE s.rule <> '' AND s.reason <> '')
		SELECT a.public_id FROM account a
		WHERE a.id IN (SELECT id FROM standing WHERE person_id IS NOT NULL EXCEPT SELECT id FROM reached)`},
	{"alias", "An alias belongs to one person.", `
		SELECT alias_email FROM contributors_aliases GROUP BY alias_email HAVING count(*) > 1`},
	{"suggestion", "A suggestion joins two people, or a person and an account that may be somebody's.", `
		SELECT a.public_id || ' and ' || b.public_id
		FROM suggestion g JOIN account a ON a.id = g.account_id JOIN account b ON b.id = g.other_id
		JOIN standing s ON s.id = a.id JOIN standing t ON t.id = b.id
		WHERE s.person_id = t.person_id OR s.kind NOT IN ('human', 'placeholder') OR t.kind NOT IN ('human', 'placeholder')`},
}

var factInvariants = []invariant{
	{"erasure", "The files have been rewritten since the last erasure.", `
		SELECT 'end all long transactions, and run any command as the owner of the tables' FROM heal_ledger WHERE step = '` + Compaction + `' AND completed_at = 0`},
	{"once", "An activity is counted once: its newest copy, under the first source that has it.", `
		WITH copied AS MATERIALIZED (SELECT ref FROM fact GROUP BY ref HAVING count(*) > 1)
		SELECT f.ref || ' in ' || s.location FROM fact f CROSS JOIN source s
		WHERE s.id = f.source_id AND f.counted <> (1 - f.withdrawn) * (1 - s.disabled) AND f.counted <> ` + shouldCount + `
		UNION SELECT f.ref || ' in ' || s.location FROM copied c CROSS JOIN fact f CROSS JOIN source s
		WHERE f.ref = c.ref AND s.id = f.source_id AND f.counted <> ` + shouldCount + `
		UNION SELECT f.ref FROM copied c CROSS JOIN fact f WHERE f.ref = c.ref GROUP BY f.ref, f.source_id HAVING count(*) > 1`},
	{"role", "Every role belongs to a stored activity, and those that count to a resolved account.", `
		SELECT r.name || ' of ' || COALESCE(f.ref, 'a missing activity') FROM role r LEFT JOIN fact f ON f.id = r.fact_id
		WHERE f.id IS NULL OR f.counted = 1 AND NOT EXISTS (SELECT 1 FROM standing s WHERE s.id = r.account_id)`},
	{"tally", "The totals that the resolver reads agree with the activity.", `
		WITH uncounted AS MATERIALIZED (SELECT id FROM fact WHERE counted = 0),
		actual AS MATERIALIZED (
			SELECT r.account_id, count(DISTINCT r.fact_id) AS activities FROM role r LEFT JOIN uncounted u ON u.id = r.fact_id
			WHERE u.id IS NULL AND ` + notRepeated + ` GROUP BY r.account_id)
		SELECT a.public_id FROM standing s LEFT JOIN actual t ON t.account_id = s.id CROSS JOIN account a
		WHERE a.id = s.id AND s.activities <> COALESCE(t.activities, 0)`},
}

// Check verifies the invariants that SQL can tell.
func (r Reader) Check(ctx context.Context) ([]Finding, error) {
	const shown = 20
	var findings []Finding
	for _, group := range [][]invariant{peopleInvariants, factInvariants, ticketInvariants} {
		for _, i := range group {
			// With the limit in sight, PostgreSQL would pick a plan that is quick only if many rows offend.
			offenders, err := r.column[string](ctx, "WITH offender (name) AS MATERIALIZED ("+i.offenders+") SELECT name FROM offender ORDER BY 1"+limitClause(shown))
			if err != nil {
				return nil, fmt.Errorf("checking %s: %w", i.name, err)
			}
			findings = append(findings, Finding{Name: i.name, Invariant: i.says, Offenders: offenders})
		}
	}
	return findings, r.measureTickets(ctx, findings)
}
