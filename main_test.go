package whodid

import (
	"os"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

var tess = Curator{Name: "tess"}

func open(t testing.TB, location string) *DB {
	t.Helper()
	db, err := Open(t.Context(), location, Options{})
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, db.Close()) })
	return db
}

// feed stores batches as one run of a source, and leaves people unresolved.
func feed(t testing.TB, db *DB, source Source, batches ...record.Batch) {
	t.Helper()
	source, err := (&collection{db: db}).remember(t.Context(), source)
	testenv.Must(t, err)
	writer := store.NewWriter(source)
	for _, batch := range batches {
		testenv.Must(t, db.store.Update(t.Context(), func(tx *store.Tx) error { return writer.Write(t.Context(), tx, batch) }))
	}
}

// settled resolves, checks the invariants, and returns the public rows.
func settled(t testing.TB, db *DB) []string {
	t.Helper()
	testenv.Must(t, db.Resolve(t.Context()))
	health, err := db.Check(t.Context())
	testenv.Must(t, err)
	for _, finding := range health.Findings {
		if len(finding.Offenders) > 0 {
			t.Fatalf("check: %+v", finding)
		}
	}
	return testenv.Snapshot(t, db, testenv.PeopleViews...)
}
