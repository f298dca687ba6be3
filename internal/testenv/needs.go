package testenv

import (
	"os"
	"testing"
)

// What some tests need besides Go and git.
const (
	SQLiteShell  = "the sqlite3 shell"
	postgresNeed = "PostgreSQL's initdb"
	corpusNeed   = "the recorded data, named by WHODID_CORPUS"
)

// Skip skips a test that lacks something. With WHODID_REQUIRE_ALL set, as in CI, it fails instead.
func Skip(t testing.TB, lacks string) {
	t.Helper()
	if os.Getenv("WHODID_REQUIRE_ALL") != "" {
		t.Fatal("cannot run without " + lacks)
	}
	t.Skip("needs " + lacks)
}
