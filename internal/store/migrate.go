package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
)

// Each migration is a template over schemaWords, named NNN_topic.sql.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// versionTable also marks a database as ours.
const versionTable = "whodid_migration"

var errNotOurs = errors.New("this is not a whodid database, so it was left untouched; name a new file or an empty database")

// schemaWords is what a migration spells differently for the two engines.
type schemaWords struct {
	Postgres  bool
	Text      string // text that sorts by its bytes
	Blob      string
	Key       string // an integer primary key, which the writer assigns
	Clustered string // ends a table that is stored in the order of its primary key
	Hashed    string // an index for equality on text of any length
	timestamp string
}

// Time turns an expression in Unix seconds into a public time, with 0 as NULL.
func (w schemaWords) Time(seconds string) string { return fmt.Sprintf(w.timestamp, seconds) }

// Ref turns a stored ref into its public form, in which the connection stands for the host. The
// second argument is the alias of the source that the ref came from. A scope shows only where the host
// has several, whose ids would collide without it.
func (schemaWords) Ref(ref, source string) string {
	return fmt.Sprintf(`replace(%s, ':' || %[2]s.host || %[2]s.scope || ':', ':' || %[2]s.connection ||
		CASE WHEN %[2]s.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = %[2]s.host AND sibling.scope NOT IN ('', %[2]s.scope))
		     THEN %[2]s.scope ELSE '' END || ':')`, ref, source)
}

// JoinSource joins the source o of a fact f, and goes after the LEFT JOINs of a role and its account.
// A condition on the account makes both inner joins, which can start from the account. SQLite sees that
// only on a second pass over the joins, which flattening this subquery brings about.
func (schemaWords) JoinSource() string { return "JOIN (SELECT * FROM source) o ON o.id = f.source_id" }

// IsUser holds for an account a of a service, as do all with a role in a comment, pull request or run.
// Saying so spares a search for one person's rows the reading of their commits and mail.
func (schemaWords) IsUser() string { return "a.system NOT IN ('git', 'mail')" }

// Holder is an expression over the account h that has a role in a fact f. It stands in for two more
// joins, since PostgreSQL looks for the best order of only eight tables.
func (schemaWords) Holder(role, expression string) string {
	return fmt.Sprintf(`(SELECT %s FROM role hr JOIN account h ON h.id = hr.account_id
		WHERE hr.fact_id = f.id AND hr.name = '%s' ORDER BY h.uuid LIMIT 1)`, expression, role)
}

// migrationNames returns the migration files by their version.
func migrationNames() (map[int64]string, error) {
	entries, err := migrationFiles.ReadDir("migrations")
	names := map[int64]string{}
	for _, entry := range entries {
		version, err := goose.NumericComponent(entry.Name())
		if err != nil {
			return nil, err
		}
		names[version] = "migrations/" + entry.Name()
	}
	return names, err
}

func (s *Store) prepare(ctx context.Context, create bool) error {
	if version, latest, err := s.format(ctx, create); err != nil || version == latest {
		return err
	}
	return s.engine.migrate(ctx, s.db)
}

// format returns the database's version and ours. It refuses one that we could not migrate.
func (s *Store) format(ctx context.Context, mayBeEmpty bool) (version, latest int64, err error) {
	tables, err := s.engine.tables(ctx, s.db)
	if err != nil {
		return 0, 0, err
	}
	names, err := migrationNames()
	if err != nil {
		return 0, 0, err
	}
	switch {
	case slices.Contains(tables, versionTable):
		version, err = s.version(ctx)
	case len(tables) > 0:
		err = errNotOurs
	case !mayBeEmpty:
		err = errNoDatabase{}
	}
	if latest = slices.Max(sortedKeys(names)); version > latest {
		err = fmt.Errorf("the database has format %d, from a newer whodid; this one reads up to %d, and left it untouched", version, latest)
	}
	return version, latest, err
}

func (r Reader) version(ctx context.Context) (version int64, err error) {
	err = r.one(ctx, []param{&version}, "SELECT COALESCE(max(version_id), 0) FROM "+versionTable)
	return version, err
}

func applyMigration(ctx context.Context, tx *sql.Tx, name string, words schemaWords) error {
	source, err := template.ParseFS(migrationFiles, name)
	if err != nil {
		return err
	}
	var script strings.Builder
	if err := source.Execute(&script, words); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, script.String())
	return err
}

func runMigrations(ctx context.Context, db *sql.DB, dialect dialect, options ...goose.ProviderOption) error {
	names, err := migrationNames()
	if err != nil {
		return err
	}
	var migrations []*goose.Migration
	for version, name := range names {
		apply := func(ctx context.Context, tx *sql.Tx) error { return applyMigration(ctx, tx, name, dialect.words) }
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: apply}, nil))
	}
	provider, err := goose.NewProvider(dialect.goose, db, nil, append(options,
		goose.WithTableName(versionTable), goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
