package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/store"
)

// seedRows is the size of commitgraph's seed.
const seedRows = 349_425

// The baseline is commitgraph's table and statement.
const (
	baselineTable = `
		CREATE TABLE email_resolution (email TEXT PRIMARY KEY, login TEXT NOT NULL, source TEXT NOT NULL, resolved_at TIMESTAMPTZ NOT NULL);
		CREATE INDEX ON email_resolution (login)`
	baselineUpsert = `
		INSERT INTO email_resolution (email, login, source, resolved_at)
		SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::text[]), unnest($4::timestamptz[])
		ON CONFLICT (email) DO UPDATE SET login = excluded.login, source = excluded.source, resolved_at = excluded.resolved_at
		WHERE excluded.source = 'manual' OR (email_resolution.source <> 'manual' AND excluded.resolved_at > email_resolution.resolved_at)`
)

// ingestPhases run in order on one table.
var ingestPhases = []struct {
	name    string
	later   time.Duration
	logins  uint64 // seeds them
	speedUp float64
}{
	{"empty table", 0, 1, 2.5},
	{"repeat", 0, 1, 2},
	{"all newer", time.Hour, 1, 1.5},
	{"all newer, with other logins", 2 * time.Hour, 2, 1.5},
}

func randomWord(r *rand.Rand, length int) string {
	word := make([]byte, length)
	for i := range word {
		word[i] = byte('a' + r.IntN(26))
	}
	return string(word)
}

// inventResolutions gives the same distinct addresses every time, in random order.
func inventResolutions(n int, later time.Duration, loginSeed uint64) iter.Seq[identity.ResolutionRow] {
	return func(yield func(identity.ResolutionRow) bool) {
		r, logins := rand.New(rand.NewPCG(1, 0)), rand.New(rand.NewPCG(2, loginSeed))
		for range n {
			if !yield(identity.ResolutionRow{
				Email: randomWord(r, 12) + "@" + randomWord(r, 6) + ".example", Login: randomWord(logins, 10),
				Source: identity.SourceSeed, ResolvedAt: time.UnixMicro(1.7e15 + r.Int64N(1e13)).Add(later),
			}) {
				return
			}
		}
	}
}

type upserter func(ctx context.Context, rows []identity.ResolutionRow) error

func (b *bench) openBaseline(ctx context.Context) (*sql.DB, upserter, error) {
	url, err := b.newPostgres()
	if err != nil {
		return nil, nil, err
	}
	db, err := sql.Open("pgx", url)
	if err == nil {
		_, err = db.ExecContext(ctx, baselineTable)
	}
	return db, func(ctx context.Context, rows []identity.ResolutionRow) error {
		emails, logins, sources, times := make([]string, len(rows)), make([]string, len(rows)), make([]string, len(rows)), make([]time.Time, len(rows))
		for i, row := range rows {
			emails[i], logins[i], sources[i], times[i] = row.Email, row.Login, string(row.Source), row.ResolvedAt
		}
		_, err := db.ExecContext(ctx, baselineUpsert, emails, logins, sources, times)
		return err
	}, err
}

func (b *bench) openIngester(ctx context.Context, engine string) (*sql.DB, upserter, error) {
	location, err := b.newDatabase(engine)
	if err != nil {
		return nil, nil, err
	}
	opened, err := store.Open(ctx, location, true)
	if err != nil {
		return nil, nil, err
	}
	return opened.DB(), identity.NewIngester(identity.NewTable(opened.DB())).IngestResolution, nil
}

func (b *bench) newDatabase(engine string) (string, error) {
	if engine == "SQLite" {
		return b.newSQLite(), nil
	}
	return b.newPostgres()
}

// ingestRound times each phase for the baseline, PostgreSQL and SQLite in turn.
func (b *bench) ingestRound(ctx context.Context, note func(phase, contender int, took time.Duration)) (err error) {
	var dbs [3]*sql.DB
	var upserts [3]upserter
	var failures [3]error
	dbs[0], upserts[0], failures[0] = b.openBaseline(ctx)
	dbs[1], upserts[1], failures[1] = b.openIngester(ctx, "PostgreSQL")
	dbs[2], upserts[2], failures[2] = b.openIngester(ctx, "SQLite")
	if err := errors.Join(failures[:]...); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dbs[0].Close(), dbs[1].Close(), dbs[2].Close()) }()
	for phase, p := range ingestPhases {
		rows := slices.Collect(inventResolutions(seedRows, p.later, p.logins))
		for contender, upsert := range upserts {
			start := time.Now()
			if err := upsert(ctx, rows); err != nil {
				return err
			}
			note(phase, contender, time.Since(start))
		}
	}
	return nil
}

func measureIngest(ctx context.Context, b *bench, _ []string) error {
	// First, because a child's peak memory starts at its parent's.
	if err := measureStream(ctx, b); err != nil {
		return err
	}
	const rounds = 3
	times := make([][3][]time.Duration, len(ingestPhases))
	for range rounds {
		if err := b.ingestRound(ctx, func(phase, contender int, took time.Duration) {
			times[phase][contender] = append(times[phase][contender], took)
		}); err != nil {
			return err
		}
	}
	for i, phase := range ingestPhases {
		baseline, postgres, sqlite := median(times[i][0]).Seconds(), median(times[i][1]).Seconds(), median(times[i][2]).Seconds()
		fmt.Printf("%s: commitgraph's statement %.2f s, PostgreSQL %.2f s, SQLite %.2f s\n", phase.name, baseline, postgres, sqlite)
		b.atLeast("statement / PostgreSQL", baseline/postgres, phase.speedUp)
		b.atMost("SQLite / PostgreSQL", sqlite/postgres, 1)
	}
	return nil
}

// measureStream imports files of the seed's size and of ten times that.
func measureStream(ctx context.Context, b *bench) error {
	for _, n := range []int{seedRows, 10 * seedRows} {
		file, err := os.Create(filepath.Join(b.scratch, "resolutions.csv"))
		if err != nil {
			return err
		}
		err = exchange.WriteResolutions(file, func(yield func(identity.ResolutionRow, error) bool) {
			inventResolutions(n, 0, 1)(func(row identity.ResolutionRow) bool { return yield(row, nil) })
		})
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		for _, engine := range []string{"PostgreSQL", "SQLite"} {
			location, err := b.newDatabase(engine)
			if err != nil {
				return err
			}
			took, err := timed(b.whodid(ctx, "--db", location, "import", "resolutions", file.Name()))
			if err != nil {
				return err
			}
			fmt.Printf("import of %d rows of CSV into %s: %.2f s\n", n, engine, took.wall.Seconds())
			b.atMost("peak MiB", took.mib, 400)
		}
	}
	return nil
}
