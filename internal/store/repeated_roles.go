package store

import (
	"context"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// notRepeated holds for a role r unless a better record of the same deed counts in its place.
const notRepeated = "NOT EXISTS (SELECT 1 FROM repeated_role x WHERE x.fact_id = r.fact_id AND x.name = r.name)"

// roleBits is the part of a repeated_role's id that tells the role. The rest is the fact's id.
const roleBits = 8

func repeatedRoleID(fact int64, name record.RoleName) int64 {
	return fact<<roleBits | int64(slices.Index(record.RoleNames, name))
}

// recountRepeated has the accounts whose roles were hidden or shown counted again.
func (tx *Tx) recountRepeated(ctx context.Context, ids []int64) error {
	facts := make([]int64, len(ids))
	for i, id := range ids {
		facts[i] = id >> roleBits
	}
	if _, err := tx.exec(ctx, staleAccountsOfFacts, facts); err != nil {
		return err
	}
	return tx.touch(ctx)
}
