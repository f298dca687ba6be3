//go:build unix

package faults_test

import (
	"database/sql"
	"encoding/csv"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/whodid/whodid/internal/source/gitlab/gitlabtest"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/testenv"
)

var (
	newDump = flag.Bool("new-dump", false, "make the dump again at the current schema, which ends its check of the migrations since the last")
	newRows = flag.Bool("new-rows", false, "keep the dump, and accept the rows that it now gives")
)

const (
	dumpFile = "testdata/dump.sql"
	rowsFile = "testdata/dump-rows.txtar"
)

// The dump is an earlier release's database. Every migration since must carry it over whole.
func TestTheDumpOpensWhole(t *testing.T) {
	if *newDump {
		makeDump(t)
	}
	if *newDump || *newRows {
		recordRows(loadDump(t, testenv.SQLite(t)))
	}
	for name, route := range map[string][]func(testing.TB) string{
		"sqlite": nil, "postgres": {testenv.Postgres}, "there and back": {testenv.Postgres, testenv.SQLite},
	} {
		t.Run(name, func(t *testing.T) {
			s := loadDump(t, testenv.SQLite(t))
			for _, create := range route { // a copy keeps the old format, so its own engine migrates it
				next := newSite(t, create(t))
				s.run("copy", next.location)
				s = next
			}
			s.expectRecordedRows()
			s.run("heal")
			s.expectRecordedRows()
		})
	}
}

func loadDump(t *testing.T, location string) site {
	script, err := os.ReadFile(dumpFile)
	testenv.Must(t, err)
	s := newSite(t, location)
	db, err := sql.Open("sqlite3", s.location)
	testenv.Must(t, err)
	_, err = db.ExecContext(t.Context(), "PRAGMA journal_mode = WAL;"+string(script))
	testenv.Must(t, err)
	testenv.Must(t, db.Close())
	return s
}

// recordedOutputs show what no view does.
var recordedOutputs = []string{"export decisions", "export rules", "token --format csv"}

// table is a query's result as sorted CSV.
func (s site) table(query string) string {
	columns, rows := s.query(query)
	slices.SortFunc(rows, slices.Compare)
	var text strings.Builder
	testenv.Must(s.t, csv.NewWriter(&text).WriteAll(append([][]string{columns}, rows...)))
	return text.String()
}

func recordRows(s site) {
	var recorded txtar.Archive
	for _, name := range s.publicNames() {
		recorded.Files = append(recorded.Files, txtar.File{Name: name, Data: []byte(s.table("SELECT * FROM " + name))})
	}
	for _, command := range recordedOutputs {
		recorded.Files = append(recorded.Files, txtar.File{Name: command, Data: []byte(s.run(strings.Fields(command)...))})
	}
	write(s.t, rowsFile, string(txtar.Format(&recorded)))
}

// expectRecordedRows allows new views and columns.
func (s site) expectRecordedRows() {
	s.t.Helper()
	s.run("check")
	recorded, err := txtar.ParseFile(rowsFile)
	testenv.Must(s.t, err)
	for _, file := range recorded.Files {
		var got string
		if slices.Contains(recordedOutputs, file.Name) {
			got = s.run(strings.Fields(file.Name)...)
		} else {
			header, _, _ := strings.Cut(string(file.Data), "\n")
			got = s.table(`SELECT "` + strings.ReplaceAll(header, ",", `", "`) + `" FROM ` + file.Name)
		}
		if diff := cmp.Diff(string(file.Data), got); diff != "" {
			s.t.Errorf("%s: %s", file.Name, diff)
		}
	}
}

func makeDump(t *testing.T) {
	recipe, err := txtar.ParseFile("testdata/dump.txtar")
	testenv.Must(t, err)
	s := newSite(t, testenv.SQLite(t))
	testenv.Must(t, txtar.Write(recipe, s.home))
	oven := filepath.Join(s.home, "oven")
	commits := []testenv.Commit{{Author: "Eli Ward <eli@kiln.example>", Committer: "Odd \xff <odd@kiln.example>", Message: "KILN-1: cool slower\n\nSigned-off-by: Bo Hale <bo@kiln.example>\n"}}
	authors, err := os.ReadFile(filepath.Join(s.home, "history"))
	testenv.Must(t, err)
	for author := range strings.Lines(string(authors)) {
		commits = append(commits, testenv.Commit{Author: strings.TrimSpace(author)})
	}
	testenv.Must(t, testenv.AddCommits(oven, commits...))
	forge := gitlabtest.Start(t).AddKiln()
	forge.Other = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, path, _ := strings.Cut(r.URL.Path, "/oven/")
		testenv.ServeGit(w, r, filepath.Join(oven, ".git"), path)
	})

	words := csv.NewReader(strings.NewReader(strings.ReplaceAll(string(recipe.Comment), "$GITLAB", forge.Site.URL())))
	words.Comma, words.Comment, words.FieldsPerRecord = ' ', '#', -1
	commands, err := words.ReadAll()
	testenv.Must(t, err)
	for _, args := range commands {
		cmd := s.command(args...)
		cmd.Env = append(cmd.Env, remote.TokenVariable("", forge.Site.Host)+"="+gitlabtest.Token)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("whodid %q: %v\n%s", args, err, output)
		}
	}
	script, err := exec.CommandContext(t.Context(), "sqlite3", s.location, ".dump").Output()
	testenv.Must(t, err)
	home, err := filepath.EvalSymlinks(s.home)
	testenv.Must(t, err)
	write(t, dumpFile, strings.ReplaceAll(string(script), home, "/kiln"))
}
