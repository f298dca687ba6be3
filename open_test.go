package whodid

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

func execute(t *testing.T, location, statement string) {
	t.Helper()
	driver := "sqlite3"
	if store.IsPostgres(location) {
		driver = "pgx"
	}
	db, err := sql.Open(driver, location)
	testenv.Must(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	testenv.Must(t, errors.Join(err, db.Close()))
}

// expectRefusal also expects a file to keep its bytes, and to get no neighbours.
func expectRefusal(t *testing.T, location, because string) {
	t.Helper()
	before, _ := os.ReadFile(location)
	if _, err := Open(t.Context(), location, Options{}); err == nil || !strings.Contains(err.Error(), because) {
		t.Errorf("got %v, want an error with %q", err, because)
	}
	after, _ := os.ReadFile(location)
	if neighbours, _ := filepath.Glob(location + "?*"); !bytes.Equal(before, after) || len(neighbours) > 0 {
		t.Errorf("the file was changed, or got the neighbours %v", neighbours)
	}
}

func TestOtherDatabasesAreRefusedUntouched(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		foreign := newDB()
		execute(t, foreign, "CREATE TABLE recipes (name TEXT)")
		expectRefusal(t, foreign, "not a whodid database")
		execute(t, foreign, "CREATE TABLE whodid_migration (would_collide TEXT)")

		newer := newDB()
		db, err := Open(t.Context(), newer, Options{})
		testenv.Must(t, err)
		testenv.Must(t, db.Close())
		execute(t, newer, "INSERT INTO whodid_migration (version_id, is_applied) VALUES (999, true)")
		expectRefusal(t, newer, "from a newer whodid")

		if _, err := Open(t.Context(), newDB(), Options{MustExist: true}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing database gave %v", err)
		}
	})
	notes := filepath.Join(t.TempDir(), "notes.txt")
	testenv.Must(t, os.WriteFile(notes, []byte(strings.Repeat("Buy glaze.\n", 100)), 0o600))
	expectRefusal(t, notes, "not a whodid database")
}

func TestSQLiteFilesArePrivateWhateverTheirName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	dir := t.TempDir()
	open(t, filepath.Join(dir, "a b+c?d#e%41&.db"))
	files, err := os.ReadDir(dir)
	testenv.Must(t, err)
	for _, file := range files {
		info, err := file.Info()
		if testenv.Must(t, err); info.Mode().Perm() != 0o600 || !strings.HasPrefix(file.Name(), "a b+c?d#e%41&.db") {
			t.Errorf("%s has the mode %v", file.Name(), info.Mode())
		}
	}
	if len(files) != 3 {
		t.Errorf("want the database, its log and its index; got %v", files)
	}
}

func TestEveryViewOpensInTheStockShell(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		testenv.Skip(t, testenv.SQLiteShell)
	}
	location := testenv.SQLite(t)
	db := newWorld(1).loadWhole(t, location)
	for _, view := range testenv.Rows(t, db, "SELECT name FROM sqlite_master WHERE type = 'view'") {
		query := "SELECT count(*) FROM (SELECT DISTINCT * FROM " + view + ")"
		got, err := exec.CommandContext(t.Context(), "sqlite3", location, query).CombinedOutput()
		if want := testenv.Rows(t, db, query)[0] + "\n"; err != nil || string(got) != want {
			t.Errorf("%s: %v, %q; want %q", view, err, got, want)
		}
	}
}

func TestSeveralProgramsCanStartOnOneNewDatabase(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		location := newDB()
		var programs errgroup.Group
		for i := range 3 {
			repo := testenv.Repository(t, testenv.Commit{Author: fmt.Sprintf("Mira %d <mira@kiln.example>", i)})
			programs.Go(func() error {
				db, err := Open(t.Context(), location, Options{})
				if err != nil {
					return err
				}
				_, err = db.Collect(t.Context(), []string{repo}, CollectOptions{})
				return errors.Join(err, db.Close())
			})
		}
		testenv.Must(t, programs.Wait())
		db := open(t, location)
		if settled(t, db); len(testenv.Rows(t, db, "SELECT sha FROM commits")) != 3 {
			t.Error("a commit is missing")
		}
	})
}

func TestOpenResolvesWhatAnInterruptedRunLeft(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		location, w := newDB(), newWorld(1)
		feed(t, open(t, location), w.sources[0], w.facts[0])
		if census, err := open(t, location).Census(t.Context()); err != nil || census.People == 0 {
			t.Errorf("got %+v, %v", census, err)
		}
	})
}

func TestValuesOfAnyLengthAreStored(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db, w := open(t, newDB()), newWorld(1)
		var long strings.Builder
		for range 2000 { // random, or PostgreSQL would compress it into an index entry
			fmt.Fprintf(&long, "%x", w.Uint32())
		}
		commit := w.commit()
		commit.Ref, commit.Roles[0].Account = long.String(), record.Signature(long.String(), "7+"+long.String()+"@users.noreply.github.com")
		commit.Roles[1].Account = record.Signature("Bo", "8+bo@users.noreply."+long.String())
		feed(t, db, w.sources[0], record.Batch{Activities: []record.Activity{commit}})
		settled(t, db)
		if _, err := db.Why(t.Context(), long.String()); err != nil {
			t.Error(err)
		}
	})
}

func TestAnIDOutlivesItsWithdrawnAccount(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db, w := open(t, newDB()), newWorld(1)
		gone, stays := w.commit(), w.commit()
		gone.Roles[0].Account, stays.Roles[0].Account = record.Signature("I. Frost", "ida@kiln.example"), record.Signature("Ida Frost", "ida@kiln.example")
		feed(t, db, w.sources[0], record.Batch{Activities: []record.Activity{gone, stays}}, record.Batch{Withdrawn: []string{gone.Ref}})
		settled(t, db)
		if e, err := db.Why(t.Context(), gone.Roles[0].Account.UUID().String()); err != nil || e.Person.Name != "Ida Frost" {
			t.Errorf("got %+v, %v", e.Person, err)
		}
	})
}
