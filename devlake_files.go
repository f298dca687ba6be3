package whodid

import (
	"context"
	"io"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/roster"
	"github.com/whodid/whodid/internal/store"
)

// ImportUsers adds and updates the roster from DevLake's users.csv.
func (db *DB) ImportUsers(ctx context.Context, r io.Reader, options ImportOptions) (Imported, error) {
	rows, err := exchange.ReadUsers(r)
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return db.importPlan(ctx, "users", options, store.Reader.Directory, func(d *roster.Directory, erased *erasure.List) (roster.Plan, error) {
		return d.PlanUsers(erased, rows, options.Replace)
	})
}

// ImportTeams adds and updates teams from DevLake's teams.csv.
func (db *DB) ImportTeams(ctx context.Context, r io.Reader, options ImportOptions) (Imported, error) {
	rows, err := exchange.ReadTeams(r)
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return db.importPlan(ctx, "teams", options, store.Reader.Teams, func(teams *roster.Roster, _ *erasure.List) (roster.Plan, error) {
		return teams.PlanTeams(rows, options.Replace)
	})
}

// ImportMapping records the changed rows of DevLake's user_account_mapping.csv as one decision, and
// creates the accounts that are unknown. A missing row changes nothing, whatever Replace says.
func (db *DB) ImportMapping(ctx context.Context, r io.Reader, options ImportOptions) (Imported, error) {
	rows, err := exchange.ReadMapping(r)
	if err != nil {
		return Imported{}, blameFile(err)
	}
	return db.importPlan(ctx, "mapping", options, store.Reader.Directory, func(d *roster.Directory, erased *erasure.List) (roster.Plan, error) {
		return d.PlanMapping(erased, rows)
	})
}

// ExportUsers writes DevLake's users.csv: the roster, and then every other person.
func (db *DB) ExportUsers(ctx context.Context, w io.Writer) error {
	directory, err := db.directory(ctx)
	if err != nil {
		return err
	}
	return exchange.WriteUsers(w, directory.UserRows())
}

// ExportTeams writes DevLake's teams.csv.
func (db *DB) ExportTeams(ctx context.Context, w io.Writer) error {
	teams, err := db.store.Teams(ctx)
	if err != nil {
		return err
	}
	return exchange.WriteTeams(w, teams.TeamRows())
}

// ExportMapping writes DevLake's user_account_mapping.csv, with every imported id and with the
// column ExportedUserId, by which ImportMapping tells what was edited.
func (db *DB) ExportMapping(ctx context.Context, w io.Writer) error {
	directory, err := db.directory(ctx)
	if err != nil {
		return err
	}
	return exchange.WriteMapping(w, directory.MappingRows())
}

func (db *DB) directory(ctx context.Context) (directory *roster.Directory, err error) {
	err = db.store.View(ctx, func(r store.Reader) error {
		directory, err = r.Directory(ctx)
		return err
	})
	return directory, err
}
