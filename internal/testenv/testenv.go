// Package testenv gives tests and benchmarks the real parts that they run on: both databases, git
// repositories, and the corpus of recorded data.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Corpus returns a path in the recorded data that WHODID_CORPUS names, or skips the test.
func Corpus(t testing.TB, path ...string) string {
	t.Helper()
	root := os.Getenv("WHODID_CORPUS")
	if root == "" {
		Skip(t, corpusNeed)
	}
	return filepath.Join(append([]string{root}, path...)...)
}

// SQLite returns the location of a new SQLite database.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "whodid.db") }

// Postgres returns the URL of a new, empty PostgreSQL database, or skips the test. The package's
// TestMain must call Main.
func Postgres(t testing.TB) string {
	t.Helper()
	url, err := NewPostgres()
	if errors.Is(err, ErrNoPostgres) {
		Skip(t, postgresNeed)
	} else if err != nil {
		t.Fatal(err)
	}
	return url
}

// Engines makes a new database of each engine.
var Engines = map[string]func(testing.TB) string{"sqlite": SQLite, "postgres": Postgres}

// EachEngine runs a test on both engines. It can call newDB for as many databases as it needs.
func EachEngine(t *testing.T, test func(t *testing.T, newDB func() string)) {
	t.Helper()
	for name, create := range Engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func() string { return create(t) })
		})
	}
}

// Runner is a testing.M.
type Runner interface{ Run() int }

// Main runs a package's tests, and stops any PostgreSQL server that they started.
func Main(m Runner) int {
	status := m.Run()
	if err := StopPostgres(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}
