package store

import (
	"context"
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/ticket"
)

// notRepeated holds for a role r unless a better record of the same deed counts in its place.
const notRepeated = "NOT EXISTS (SELECT 1 FROM repeated_role x WHERE x.fact_id = r.fact_id AND x.name = r.name)"

// roleBits is the part of a repeated_role's id that tells the role. The rest is the fact's id.
const roleBits = 8

func repeatedRoleID(fact int64, name record.RoleName) int64 {
	return fact<<roleBits | int64(slices.Index(record.RoleNames, name))
}

// saveRepeatedRoles also has the accounts whose roles it hid or showed counted again.
func (tx *Tx) saveRepeatedRoles(ctx context.Context, project string, facts map[string]int64, hidden []ticket.Hidden) error {
	changed, err := tx.syncProject(ctx, "repeated_role", project, "fact_id, name", rowsOf(hidden, func(r *row, h *ticket.Hidden) {
		r.int(repeatedRoleID(facts[h.Ref], h.Role)).text(project).int(facts[h.Ref]).text(string(h.Role))
	}))
	if err != nil || len(changed) == 0 {
		return err
	}
	for i := range changed {
		changed[i] >>= roleBits
	}
	if _, err := tx.exec(ctx, staleAccountsOfFacts, changed); err != nil {
		return err
	}
	return tx.touch(ctx)
}

// addUnrepeated returns t.add for the facts of stale accounts, changed so that a repeated role only shows
// that its source has seen the account.
func (r Reader) addUnrepeated(ctx context.Context, t tallies) (func(int64, *fact), error) {
	ids, err := column[int64](ctx, r, `
		SELECT x.id FROM repeated_role x WHERE EXISTS (
			SELECT 1 FROM role r JOIN account a ON a.id = r.account_id WHERE r.fact_id = x.fact_id AND r.name = x.name AND a.stale = 1)
		ORDER BY x.id`)
	return func(source int64, f *fact) {
		f.roles = slices.DeleteFunc(f.roles, func(r role) bool {
			_, repeated := slices.BinarySearch(ids, repeatedRoleID(f.id, r.name))
			if repeated {
				t.of(r.account, source)
			}
			return repeated
		})
		t.add(source, f)
	}, err
}
