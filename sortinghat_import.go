package whodid

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
	"github.com/whodid/whodid/internal/source/sortinghat"
	"github.com/whodid/whodid/internal/store"
)

// ImportSortingHat records what is new in SortingHat's JSON export as one decision. The name is
// the file's, and its last element is cited as the origin in explanations.
func (db *DB) ImportSortingHat(ctx context.Context, name string, r io.Reader, options ImportOptions) (Imported, error) {
	registry, err := exchange.ReadSortingHat(r)
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return db.importRegistry(ctx, registry, record.Text(filepath.Base(name)), options)
}

// SortingHatServer is a running SortingHat. The login is that of the URL, or else of the variables
// WHODID_SORTINGHAT_USER and WHODID_SORTINGHAT_PASSWORD. It is never stored or shown.
type SortingHatServer struct {
	URL      string
	Tenant   string         // where the server has several
	Progress func(Progress) // may be nil
}

// ImportSortingHatServer is ImportSortingHat for all that a server's GraphQL API gives.
func (db *DB) ImportSortingHatServer(ctx context.Context, from SortingHatServer, options ImportOptions) (Imported, error) {
	server, err := sortinghat.Locate(from.URL, from.Tenant)
	if err != nil {
		return Imported{}, invalid(err)
	}
	registry, err := server.Read(ctx, func(status string) {
		if from.Progress != nil {
			from.Progress(Progress{Source: Source{Kind: string(record.SortingHat), Location: strings.TrimSuffix(server.String(), "/")}, Status: status})
		}
	})
	if err != nil {
		return Imported{}, err
	}
	return db.importRegistry(ctx, registry, server.String(), options)
}

func (db *DB) importRegistry(ctx context.Context, registry record.Registry, origin string, options ImportOptions) (Imported, error) {
	return db.importPlan(ctx, "sortinghat", options, store.Reader.History, func(h *roster.History, erased *erasure.List) (roster.Plan, error) {
		return h.PlanRegistry(erased, registry, origin, options.Replace)
	})
}
