package identity_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	_ "github.com/lib/pq"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/testenv/property"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

type row = identity.ResolutionRow

var noon = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)

// eachDriver runs a test as an outside program would: with its own connection to a whodid database.
func eachDriver(t *testing.T, test func(t *testing.T, db *sql.DB, location string)) {
	for driver, create := range map[string]func(testing.TB) string{"sqlite3": testenv.SQLite, "pgx": testenv.Postgres, "postgres": testenv.Postgres} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			location := create(t)
			ours, err := whodid.Open(t.Context(), location, whodid.Options{})
			testenv.Must(t, err)
			testenv.Must(t, ours.Close())
			dsn := location
			if driver == "postgres" && !strings.Contains(dsn, "sslmode") {
				dsn += "&sslmode=disable"
			}
			db, err := sql.Open(driver, dsn)
			testenv.Must(t, err)
			t.Cleanup(func() { testenv.Must(t, db.Close()) })
			test(t, db, location)
		})
	}
}

// model is the conflict rule.
type model map[string]row

func (m model) apply(rows []row) (counts identity.Result) {
	for _, r := range rows {
		r.Email, r.ResolvedAt = strings.ToLower(strings.TrimSpace(r.Email)), r.ResolvedAt.Truncate(time.Microsecond)
		if held, ok := m[r.Email]; !ok {
			m[r.Email], counts.Added = r, counts.Added+1
		} else if r.Source == "manual" || held.Source != "manual" && r.ResolvedAt.After(held.ResolvedAt) {
			m[r.Email], counts.Replaced = r, counts.Replaced+1
		} else if held.Source == "manual" {
			counts.ConflictManual++
		} else {
			counts.ConflictOlder++
		}
	}
	return counts
}

func (m model) verify(t testenv.Fataler, db *sql.DB) {
	t.Helper()
	rows, err := db.Query("SELECT email, login, source, resolved_at FROM email_resolution")
	testenv.Must(t, err)
	defer rows.Close()
	found := 0
	for ; rows.Next(); found++ {
		var r row
		var at string
		testenv.Must(t, rows.Scan(&r.Email, &r.Login, &r.Source, &at))
		r.ResolvedAt, err = time.Parse(time.RFC3339, at)
		testenv.Must(t, err)
		if want := m[r.Email]; r.Login != want.Login || r.Source != want.Source || !r.ResolvedAt.Equal(want.ResolvedAt) {
			t.Fatal(cmp.Diff(want, r))
		}
	}
	if testenv.Must(t, rows.Err()); found != len(m) {
		t.Fatal("the table has", found, "rows, want", len(m))
	}
}

var rowGenerator = rapid.Custom(func(t *rapid.T) row {
	return row{
		Email:  rapid.SampledFrom([]string{"a@x", " A@X\t", "b@x", "c@x", "d@x", "É@x", "é@x", `"q\",{}@x`, "null", "2026-03-14t12:00:00z"}).Draw(t, "email"),
		Login:  rapid.SampledFrom([]string{"ana", "Bo", "NULL", "007"}).Draw(t, "login"),
		Source: rapid.SampledFrom([]identity.Source{"live", "seed", "live", "seed", "manual"}).Draw(t, "source"),
		ResolvedAt: rapid.SampledFrom([]time.Time{
			noon, noon.Add(600), noon.Add(time.Microsecond), noon.In(time.FixedZone("", 7200)), noon.AddDate(-100, 0, 0), noon.AddDate(900, 0, 0).Add(1000),
		}).Draw(t, "at"),
	}
})

func TestConflictRule(t *testing.T) {
	eachDriver(t, func(t *testing.T, db *sql.DB, _ string) {
		property.Check(t, func(t *rapid.T) {
			_, err := db.Exec("DELETE FROM email_resolution")
			testenv.Must(t, err)
			want := model{}
			for _, batch := range rapid.SliceOfN(rapid.SliceOfN(rowGenerator, 0, 8), 1, 4).Draw(t, "batches") {
				table, finish := identity.NewTable(db), func() error { return nil }
				if rapid.Bool().Draw(t, "in a transaction") {
					tx, err := db.Begin()
					testenv.Must(t, err)
					defer tx.Rollback()
					table, finish = identity.NewTable(tx), tx.Commit
				}
				ingester := identity.NewIngester(table)
				testenv.Must(t, ingester.IngestResolution(t.Context(), batch))
				testenv.Must(t, finish())
				if diff := cmp.Diff(want.apply(batch), ingester.Totals()); diff != "" {
					t.Fatal(diff)
				}
			}
			want.verify(t, db)
		})
	})
}

func manyRows(n int, at time.Time) []row {
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{Email: fmt.Sprintf("p%d@kiln.example", i), Login: fmt.Sprint("p", at.Unix()), Source: identity.SourceLive, ResolvedAt: at}
	}
	return rows
}

func TestConcurrentBatchesLoseNoWinner(t *testing.T) {
	eachDriver(t, func(t *testing.T, db *sql.DB, location string) {
		ingester, want := identity.NewIngester(identity.NewTable(db)), model{}
		var writers errgroup.Group
		for i := range 8 {
			rows := manyRows(100+10*(i%3), noon.Add(time.Duration(i)*time.Hour))
			rand.New(rand.NewPCG(1, uint64(i))).Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
			want.apply(rows)
			writers.Go(func() error {
				if i%2 == 0 {
					return ingester.IngestResolution(t.Context(), rows)
				}
				tx, err := db.Begin()
				if err != nil {
					return err
				}
				defer tx.Rollback()
				table := identity.NewTable(tx)
				return errors.Join(table.IngestEmailResolution(t.Context(), rows[:50]), table.IngestEmailResolution(t.Context(), rows[50:]), tx.Commit())
			})
			writers.Go(func() error { // whodid resolves meanwhile
				ours, err := whodid.Open(t.Context(), location, whodid.Options{})
				if err != nil {
					return err
				}
				return ours.Close()
			})
		}
		testenv.Must(t, writers.Wait())
		want.verify(t, db)
	})
}

func TestLargeBatchesKeepTheRuleAndTheIndex(t *testing.T) {
	eachDriver(t, func(t *testing.T, db *sql.DB, _ string) {
		want, first := model{}, manyRows(4_000, noon)
		// Each address thrice, so that some straddle two pages; then a few from all over the table.
		for _, batch := range [][]row{slices.Concat(first, manyRows(4_000, noon.Add(time.Hour)), first), manyRows(300, noon.Add(2*time.Hour))} {
			got, err := identity.NewTable(db).Ingest(t.Context(), identity.Rows(batch))
			testenv.Must(t, err)
			if diff := cmp.Diff(want.apply(batch), got); diff != "" {
				t.Fatal(diff)
			}
		}
		want.verify(t, db)
		_, err := db.Exec("DROP INDEX email_resolution_by_login")
		testenv.Must(t, err)
	})
}

func TestFirstLoadDoesNotWaitForReaders(t *testing.T) {
	eachDriver(t, func(t *testing.T, db *sql.DB, _ string) {
		reader, err := db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
		testenv.Must(t, err)
		defer reader.Rollback()
		var n int
		testenv.Must(t, reader.QueryRow("SELECT count(*) FROM email_resolution").Scan(&n))
		rows, want := manyRows(10_001, noon), model{}
		testenv.Must(t, identity.NewTable(db).IngestEmailResolution(t.Context(), rows))
		want.apply(rows)
		want.verify(t, db)
	})
}

func TestBadRowRejectsItsBatch(t *testing.T) {
	eachDriver(t, func(t *testing.T, db *sql.DB, _ string) {
		for want, spoil := range map[string]func(*row){
			"email cannot be empty":                     func(r *row) { r.Email = " " },
			"login cannot be empty":                     func(r *row) { r.Login = "" },
			"source must be one of: live, seed, manual": func(r *row) { r.Source = "guess" },
			"resolved_at cannot be zero":                func(r *row) { r.ResolvedAt = time.Time{} },
			"resolved_at cannot be in the year 12026":   func(r *row) { r.ResolvedAt = noon.AddDate(10_000, 0, 0) },
			"email must be UTF-8":                       func(r *row) { r.Email = "a\x00@x" },
			"login cannot be longer":                    func(r *row) { r.Login = strings.Repeat("x", 1001) },
		} {
			rows := manyRows(50, noon)
			spoil(&rows[42])
			for _, store := range []identity.DB{identity.NewTable(db), refusingDB{}} {
				if err := identity.NewIngester(store).IngestResolution(t.Context(), rows); err == nil || !strings.HasPrefix(err.Error(), "row 42: "+want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
		}
		model{}.verify(t, db)
	})
}

type refusingDB struct{}

func (refusingDB) IngestEmailResolution(context.Context, []row) error { return errors.New("reached") }

// failingLate fails after more rows than are held in memory, so that some are written by then.
func failingLate(failure error) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for r := (row{Email: "late@kiln.example", Login: "late", Source: identity.SourceLive, ResolvedAt: noon}); r.ResolvedAt.Sub(noon) <= 500_000; r.ResolvedAt = r.ResolvedAt.Add(1) {
			if !yield(r, nil) {
				return
			}
		}
		yield(row{}, failure)
	}
}

func TestLateFailureTakesBackOnlyItsBatch(t *testing.T) {
	eachDriver(t, func(t *testing.T, db *sql.DB, _ string) {
		failure, good, want := errors.New("the disk went away"), manyRows(3, noon), model{}
		tx, err := db.Begin()
		testenv.Must(t, err)
		defer tx.Rollback()
		testenv.Must(t, identity.NewTable(tx).IngestEmailResolution(t.Context(), good))
		_, inTx := identity.NewTable(tx).Ingest(t.Context(), failingLate(failure))
		testenv.Must(t, tx.Commit())
		_, alone := identity.NewTable(db).Ingest(t.Context(), failingLate(failure))
		if !errors.Is(inTx, failure) || !errors.Is(alone, failure) {
			t.Fatal(inTx, alone)
		}
		want.apply(good)
		want.verify(t, db)
	})
}

func TestNextCommandResolvesOutsideRows(t *testing.T) {
	repo := testenv.Repository(t, testenv.Commit{Author: "Ana Ruiz <p0@kiln.example>"}, testenv.Commit{Author: "firefly <p1@kiln.example>"})
	eachDriver(t, func(t *testing.T, db *sql.DB, location string) {
		people := func(targets ...string) int64 {
			ours, err := whodid.Open(t.Context(), location, whodid.Options{})
			testenv.Must(t, err)
			defer func() { testenv.Must(t, ours.Close()) }()
			if targets != nil {
				_, err = ours.Collect(t.Context(), targets, whodid.CollectOptions{})
				testenv.Must(t, err)
			}
			census, err := ours.Census(t.Context())
			testenv.Must(t, err)
			return census.People
		}
		before := people(repo)
		testenv.Must(t, identity.NewTable(db).IngestEmailResolution(t.Context(), manyRows(5, noon)))
		if after := people(); before != 2 || after != 1 {
			t.Fatalf("%d people became %d, want 2 and 1", before, after)
		}
	})
}
