//go:build unix

package faults_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/whodid/whodid/internal/testenv"
)

func TestCopyRefusesATargetThatHoldsAnything(t *testing.T) {
	w := theWorld(t)
	source := newSite(t, w.heal.base)
	for _, create := range testenv.Engines {
		target := newSite(t, create(t))
		target.run(w.setUp.args...)
		if said := refused(t, source.command("copy", target.location)); !strings.Contains(said, "not empty") || target.run("export", "rules") == "" {
			t.Errorf("it said %s", said)
		}
	}
	for _, path := range []string{write(t, filepath.Join(source.home, "notes.txt"), "Buy glaze.\n"), source.location} {
		before, _ := os.ReadFile(path)
		refused(t, source.command("copy", path))
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s was changed", path)
		}
	}
	missing := newSite(t, "missing.db")
	refused(t, missing.command("copy", "backup.db"))
	if left, _ := os.ReadDir(missing.home); len(left) > 0 {
		t.Errorf("a copy of nothing left %v", left)
	}
}

func TestACopyKnowsAutomationAtOnce(t *testing.T) {
	source := newSite(t, theWorld(t).heal.base)
	for _, create := range testenv.Engines {
		target := newSite(t, create(t))
		source.run("copy", target.location)
		got := target.run("sql", "--format", "csv", "SELECT is_automation_email('noreply@github.com') AS relay, is_automation_email('ida@kiln.example') AS ida")
		if got != "relay,ida\n1,0\n" {
			t.Errorf("got %q", got)
		}
	}
}

// The copy is held up at each of two tables in turn, while every row of both is changed.
func TestACopyIsOfOneMoment(t *testing.T) {
	w := theWorld(t)
	want := w.heal.undisturbed(t)
	for _, held := range []string{"account", "fact"} {
		source, target := w.heal.prepare(t, testenv.Postgres(t)), newSite(t, testenv.SQLite(t))
		conn, err := pgx.Connect(t.Context(), source.location)
		testenv.Must(t, err)
		_, err = conn.Exec(t.Context(), "BEGIN; LOCK "+held)
		testenv.Must(t, err)
		copying := source.command("copy", target.location)
		testenv.Must(t, copying.Start())
		testenv.Must(t, awaitWaiter(t.Context(), conn))
		_, err = conn.Exec(t.Context(), "DELETE FROM account; DELETE FROM fact; COMMIT")
		testenv.Must(t, err)
		testenv.Must(t, copying.Wait())
		testenv.Must(t, conn.Close(t.Context()))
		if !slices.Equal(target.rows(), want) {
			t.Errorf("held up at %s, the copy saw a later write", held)
		}
	}
}
