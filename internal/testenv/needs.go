package testenv

import (
	"fmt"
	"os"
	"sync"
	"testing"
)

// What some tests need besides Go and git.
const (
	SQLiteShell  = "the sqlite3 shell"
	postgresNeed = "PostgreSQL's initdb"
	corpusNeed   = "the recorded data, named by WHODID_CORPUS"
)

var announced sync.Map

// Skip skips a test that lacks something. go test hides all that a passing package prints, so the
// terminal is told directly, once for each lack.
func Skip(t testing.TB, lacks string) {
	t.Helper()
	if _, told := announced.LoadOrStore(lacks, true); !told {
		if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
			fmt.Fprintf(terminal, "skip\t%s and others like it need %s\n", t.Name(), lacks)
			_ = terminal.Close()
		}
	}
	t.Skip("needs " + lacks)
}
