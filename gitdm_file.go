package whodid

import (
	"context"
	"io"
	"path/filepath"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
	"github.com/whodid/whodid/internal/store"
)

// ImportGitdm records the employers in one of gitdm's files as one decision: CNCF's
// developers_affiliations.txt or github_users.json, an email map or a domain map. It joins no
// accounts. The name is the file's, and its last element is cited as the origin in explanations.
func (db *DB) ImportGitdm(ctx context.Context, name string, r io.Reader, options ImportOptions) (Imported, error) {
	file, err := exchange.ReadGitdm(r, record.Text(filepath.Base(name)))
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return db.importPlan(ctx, "gitdm", options, store.Reader.History, func(h *roster.History, erased *erasure.List) (roster.Plan, error) {
		return h.PlanGitdm(erased, file), nil
	})
}
