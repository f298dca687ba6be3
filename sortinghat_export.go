package whodid

import (
	"context"
	"io"
	"time"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
	"github.com/whodid/whodid/internal/store"
)

// ExportSortingHat writes people, bots, stated periods of employment, organizations and exclusions
// as the JSON that SortingHat 0.7 loads. What was imported keeps its uuids.
func (db *DB) ExportSortingHat(ctx context.Context, w io.Writer) error {
	var registry record.Registry
	err := db.store.View(ctx, func(r store.Reader) (err error) {
		registry, err = readRegistry(ctx, r)
		return err
	})
	if err != nil {
		return err
	}
	return exchange.WriteSortingHat(w, registry, time.Now())
}

func readRegistry(ctx context.Context, r store.Reader) (record.Registry, error) {
	history, err := r.History(ctx)
	if err != nil {
		return record.Registry{}, err
	}
	out := history.Export()
	for a, err := range r.Accounts(ctx, AccountQuery{}) {
		if err != nil {
			return record.Registry{}, err
		}
		out.AddAccount(roster.Exported{
			ID: a.ID, System: a.Source, Kind: a.Kind, Name: a.Name, Email: a.Email, Login: a.Login, Person: a.Person,
			Anchor: a.UUID == a.Person, Decided: a.Link.Rule == "decision",
		})
	}
	for p, err := range r.People(ctx, PeopleQuery{}) {
		if err != nil {
			return record.Registry{}, err
		}
		out.Show(p.ID, p.Name, p.Email)
	}
	for e, err := range r.Employments(ctx, nil) {
		if err != nil {
			return record.Registry{}, err
		}
		out.Employ(e.Person, e.Employment)
	}
	registry := out.Registry()
	registry.Organizations, err = r.Organizations(ctx)
	return registry, err
}
