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
