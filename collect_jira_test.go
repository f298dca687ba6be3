package whodid

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
)

// jiraExport is an export of one issue with one comment, as of a day.
func jiraExport(summary string, who *jiratest.User, day int) string {
	at := time.Date(2021, 3, 1, 0, 0, 0, 0, time.UTC)
	return jiratest.Export("https://jira.kiln.example", &jiratest.Issue{
		ID: 1, Key: "KILN-1", Summary: summary, Reporter: who, Assignee: who, Created: at, Updated: at.AddDate(0, 0, day),
		Comments: []jiratest.Comment{{ID: 2, Author: who, At: at.AddDate(0, 0, day), Body: "It sticks"}},
	})
}

func TestJirasAuthorsSurviveACopyThatNamesNobody(t *testing.T) {
	older, newer := jiraExport("Old", &jiratest.User{Key: "ada", Name: "ada", DisplayName: "Ada Quill"}, 1), jiraExport("New", nil, 2)
	type file struct{ name, text string }
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		for name, files := range map[string][]file{
			"a file is written again":      {{"a", older}, {"a", newer}},
			"and an older one is put back": {{"a", newer}, {"a", older}},
			"one file has both":            {{"a", older + newer}},
			"and the newer one first":      {{"a", newer + older}},
			"a newer file comes":           {{"b", older}, {"a", newer}},
			"an older file comes late":     {{"a", newer}, {"b", older}},
		} {
			db, dir := open(t, newDB()), t.TempDir()
			for _, f := range files {
				path := filepath.Join(dir, f.name+".jsonl")
				testenv.Must(t, os.WriteFile(path, []byte(f.text), 0o600))
				_, err := db.Collect(t.Context(), []string{path}, CollectOptions{})
				testenv.Must(t, err)
			}
			settled(t, db)
			got := slices.Concat(
				testenv.Rows(t, db, "SELECT role FROM activity WHERE cntrb_id IS NOT NULL ORDER BY 1"),
				testenv.Rows(t, db, "SELECT issue_title FROM issues WHERE reporter_id IS NOT NULL"),
			)
			if strings.Join(got, " ") != "author reporter New" {
				t.Errorf("%s: got %q", name, got)
			}
		}
	})
}

func TestABorrowedAuthorFollowsTheCopiesInAnyOrder(t *testing.T) {
	user := func(key string) *jiratest.User { return &jiratest.User{Key: key, DisplayName: key} }
	dir := t.TempDir()
	file := func(name, text string) string { return writeFile(t, filepath.Join(dir, name+".jsonl"), text) }
	adas, bos, nobodys := jiraExport("First", user("ada"), 1), jiraExport("Second", user("bo"), 2), jiraExport("Third", nil, 3)
	first, second, third, all := file("first", adas), file("second", bos), file("third", nobodys), file("all", bos+nobodys+adas)
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		want := func(db *DB, roles, accounts string) {
			t.Helper()
			settled(t, db)
			got := testenv.Rows(t, db, "SELECT c.role || '=' || a.user_name FROM activity c JOIN accounts a ON a.id = c.account_id ORDER BY 1")
			listed := testenv.Rows(t, db, "SELECT user_name FROM accounts ORDER BY 1")
			if strings.Join(got, " ") != roles || strings.Join(listed, " ") != accounts {
				t.Errorf("got %q and accounts %q, want %q and %q", got, listed, roles, accounts)
			}
		}
		collect := func(db *DB, paths ...string) *DB {
			for _, path := range paths {
				_, err := db.Collect(t.Context(), []string{path}, CollectOptions{})
				testenv.Must(t, err)
			}
			return db
		}
		disable := func(db *DB, path string) {
			_, err := db.EnableSource(t.Context(), path, false)
			testenv.Must(t, err)
		}
		want(collect(open(t, newDB()), all), "author=bo reporter=bo", "ada bo")
		for _, order := range [][]string{{first, second, third}, {first, third, second}, {third, first, second}} {
			db := collect(open(t, newDB()), order...)
			want(db, "author=bo reporter=bo", "ada bo")
			disable(db, second)
			want(db, "author=ada reporter=ada", "ada")
			disable(db, first)
			want(db, "", "")
			want(collect(db, second), "author=bo reporter=bo", "bo")
		}
	})
}

func TestARefusedConnectionLeavesPeopleResolved(t *testing.T) {
	dir, export := t.TempDir(), jiraExport("Sticks", &jiratest.User{Key: "ada", DisplayName: "Ada Quill"}, 1)
	kiln := writeFile(t, filepath.Join(dir, "kiln.jsonl"), export)
	fern := writeFile(t, filepath.Join(dir, "fern.jsonl"), strings.ReplaceAll(export, "jira.kiln.example", "jira.fern.example"))
	db := open(t, filepath.Join(dir, "whodid.db"))
	_, err := db.Collect(t.Context(), []string{kiln}, CollectOptions{})
	testenv.Must(t, err)
	if _, err := db.Collect(t.Context(), []string{kiln, fern}, CollectOptions{Project: "oven", Connection: 1}); !errors.Is(err, ErrConflict) {
		t.Fatalf("two hosts got one connection: %v", err)
	}
	if outdated, err := db.store.Outdated(t.Context(), resolver); err != nil || outdated {
		t.Errorf("outdated: %t, %v", outdated, err)
	}
}
