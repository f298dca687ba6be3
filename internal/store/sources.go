package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Source is one place that activity is collected from.
type Source struct {
	ID        int64     `json:"-"` // private to one database
	Kind      string    `json:"kind"`
	Location  string    `json:"location"`
	Project   string    `json:"project"`
	Host      string    `json:"host,omitempty"` // of its accounts; empty for git and mail
	Options   string    `json:"-"`              // what collect was told, for the next refresh
	Cursor    string    `json:"-"`
	Enabled   bool      `json:"enabled"`
	LastRunAt time.Time `json:"last_run_at,omitzero"`
	LastError string    `json:"last_error,omitempty"`
	Notes     string    `json:"notes,omitempty"` // what the last run left uncollected, a sentence a line
}

// Sources lists the sources by location.
func (r Reader) Sources(ctx context.Context) ([]Source, error) { return r.sources(ctx, "") }

// SourceByID returns a source as it is now, or the zero value if there is none.
func (r Reader) SourceByID(ctx context.Context, id int64) (Source, error) {
	found, err := r.sources(ctx, "WHERE id = $1", id)
	return cmp.Or(found...), err
}

func (r Reader) sources(ctx context.Context, where string, args ...param) ([]Source, error) {
	return All(r.stream(ctx, func(s *Source) []param {
		return []param{&s.ID, &s.Kind, &s.Location, &s.Project, &s.Host, &s.Options, &s.Cursor, &s.Enabled,
			unixTime{&s.LastRunAt}, &s.LastError, &s.Notes}
	}, `SELECT id, kind, location, project, host, options, cursor, 1 - disabled, last_run_at, last_error, notes
		FROM source `+where+" ORDER BY location, kind", args...))
}

// FindSource returns the source of a kind at a location.
func (r Reader) FindSource(ctx context.Context, kind, location string) (Source, bool, error) {
	sources, err := r.Sources(ctx)
	at := slices.IndexFunc(sources, func(s Source) bool { return s.Kind == kind && s.Location == location })
	if at < 0 {
		return Source{}, false, err
	}
	return sources[at], true, nil
}

// PutSource adds a source, or gives the one of that kind and location the project, options and
// enabled state of want. It returns the source as stored.
func (tx *Tx) PutSource(ctx context.Context, want Source) (Source, error) {
	if want.Location != record.Text(want.Location) {
		return Source{}, fmt.Errorf("the location %q is not valid UTF-8", want.Location)
	}
	have, found, err := tx.FindSource(ctx, want.Kind, want.Location)
	if err != nil {
		return Source{}, err
	}
	if !found {
		return tx.addSource(ctx, want)
	}
	changed := have.Project != want.Project || have.Enabled != want.Enabled
	_, err = tx.exec(ctx, "UPDATE source SET project = $2, options = $3 WHERE id = $1", have.ID, record.Text(want.Project), want.Options)
	if err == nil && have.Enabled != want.Enabled {
		err = tx.enableSource(ctx, have.ID, want.Enabled)
	}
	if err == nil && changed {
		err = tx.revise(ctx, have.ID)
	}
	if err == nil && changed {
		err = tx.touch(ctx)
	}
	have.Project, have.Options, have.Enabled = want.Project, want.Options, want.Enabled
	return have, err
}

func (tx *Tx) addSource(ctx context.Context, source Source) (Source, error) {
	connection, err := tx.connection(ctx, record.System(source.Kind), source.Host)
	if err != nil {
		return Source{}, err
	}
	if source.ID, err = tx.nextID(ctx, "source"); err != nil {
		return Source{}, err
	}
	source.Cursor, source.Enabled = "", true
	_, err = tx.exec(ctx, `INSERT INTO source (id, kind, location, host, connection, project, options, scope)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		source.ID, source.Kind, source.Location, source.Host, connection, record.Text(source.Project), source.Options,
		record.Scope(record.System(source.Kind), source.Location))
	if err != nil {
		return Source{}, err
	}
	return source, tx.indexForSize(ctx)
}

func (tx *Tx) enableSource(ctx context.Context, id int64, enabled bool) error {
	statement := "UPDATE source SET disabled = 1 WHERE id = $1"
	if enabled {
		statement = "UPDATE source SET disabled = 0 WHERE id = $1"
	}
	if _, err := tx.exec(ctx, statement, id); err != nil {
		return err
	}
	return tx.settleCopies(ctx, "f.ref IN (SELECT ref FROM fact WHERE source_id = $1)", id)
}

// FinishRun records how a source's last run ended. An empty failure means success.
func (tx *Tx) FinishRun(ctx context.Context, id int64, at time.Time, failure string, notes []string) error {
	lines := strings.Join(notes, "\n")
	if err := tx.withoutErased(ctx, &failure, &lines); err != nil {
		return err
	}
	_, err := tx.exec(ctx, "UPDATE source SET last_run_at = $2, last_error = $3, notes = $4 WHERE id = $1",
		id, unix(at), record.Text(failure), record.Text(lines))
	return err
}

// connection returns what stands for a host in public ids.
func (r Reader) connection(ctx context.Context, system record.System, host string) (string, error) {
	connection := record.DefaultConnection(system, host)
	if host == "" {
		return connection, nil
	}
	err := r.each(ctx, []param{&connection}, func() {},
		"SELECT connection FROM source WHERE kind = $1 AND host = $2 LIMIT 1", string(system), host)
	return connection, err
}

// SetConnection gives the public ids of a host, which must have a source, another connection.
func (tx *Tx) SetConnection(ctx context.Context, system record.System, host, connection string) error {
	old, err := tx.connection(ctx, system, host)
	if err != nil || old == connection {
		return err
	}
	others, err := tx.column[string](ctx, "SELECT host FROM source WHERE kind = $1 AND connection = $2 LIMIT 1", string(system), connection)
	if err != nil {
		return err
	}
	if len(others) > 0 {
		return fmt.Errorf("%s connection %s already stands for %s", system, connection, others[0])
	}
	_, err = tx.exec(ctx, "UPDATE source SET connection = $3, revision = revision + 1 WHERE kind = $1 AND host = $2", string(system), host, connection)
	if err != nil {
		return err
	}
	prefix := record.AccountKey{System: system, Host: host}.PublicID
	_, err = tx.exec(ctx, "UPDATE account SET public_id = $3 || substr(public_id, length($4) + 1) WHERE system = $1 AND host = $2",
		string(system), host, prefix(connection), prefix(old))
	if err != nil {
		return err
	}
	return tx.touch(ctx) // imported ids may now mean this host
}

// revise notes that a source's facts have changed, for what is derived from them.
func (tx *Tx) revise(ctx context.Context, source int64) error {
	_, err := tx.exec(ctx, "UPDATE source SET revision = revision + 1 WHERE id = $1", source)
	return err
}

func (tx *Tx) nextID(ctx context.Context, table string) (id int64, err error) {
	err = tx.one(ctx, []param{&id}, "SELECT COALESCE(max(id), 0) + 1 FROM "+table)
	return id, err
}
