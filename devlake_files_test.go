package whodid_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/testenv/property"
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

// operator works on a mapping as one does in a spreadsheet. Rows are known by their FullName.
type operator struct {
	t  failer
	db *whodid.DB
}

var byOperator = whodid.ImportOptions{By: whodid.Curator{Name: "tess"}}

func (o operator) check(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatalf("%v", err)
	}
}

func newOperator(t *testing.T, location string) operator {
	db, err := whodid.Open(t.Context(), location, whodid.Options{})
	o := operator{t, db}
	o.check(err)
	t.Cleanup(func() { o.check(db.Close()) })
	return o
}

// staffed has three signatures of U1, one of U2, and two of someone who is not on the roster.
func staffed(t *testing.T, location string) operator {
	o := newOperator(t, location)
	var commits []testenv.Commit
	for _, author := range []string{
		"Ana Ruiz <ana@kiln.example>", "ana <ana@kiln.example>", "aruiz <Ana@kiln.example>", "Nia Cole <nia@kiln.example>",
		"Omar Said <omar@fern.example>", "omar <omar@fern.example>",
	} {
		commits = append(commits, testenv.Commit{Author: author})
	}
	_, err := o.db.Collect(t.Context(), []string{testenv.Repository(t, commits...)}, whodid.CollectOptions{})
	o.check(err)
	_, err = o.db.ImportUsers(t.Context(), strings.NewReader("Id,Name,Email\nU1,Ana Ruiz,ana@kiln.example\nU2,Nia Cole,nia@kiln.example\nU3,Lu Chen,\n"), byOperator)
	o.check(err)
	return o
}

const nameCell, userCell = 2, 8

func (o operator) export() [][]string {
	var file bytes.Buffer
	o.check(o.db.ExportMapping(context.Background(), &file))
	rows, err := csv.NewReader(&file).ReadAll()
	o.check(err)
	return rows
}

func (o operator) users() map[string]string {
	users := map[string]string{}
	for _, row := range o.export()[1:] {
		users[row[nameCell]] = row[userCell]
	}
	return users
}

func edited(rows [][]string, users map[string]string) io.Reader {
	var file bytes.Buffer
	out := csv.NewWriter(&file)
	for _, row := range rows {
		if user, ok := users[row[nameCell]]; ok {
			row = slices.Clone(row)
			row[userCell] = user
		}
		_ = out.Write(row) // a buffer does not fail
	}
	out.Flush()
	return &file
}

func (o operator) submit(rows [][]string, users map[string]string) whodid.Imported {
	o.t.Helper()
	result, err := o.db.ImportMapping(context.Background(), edited(rows, users), byOperator)
	o.check(err)
	return result
}

func (o operator) expect(want map[string]string) {
	o.t.Helper()
	got := o.users()
	maps.DeleteFunc(got, func(name, _ string) bool { return want[name] == "" })
	if diff := cmp.Diff(want, got); diff != "" {
		o.t.Fatalf("users (-want +got):\n%s", diff)
	}
}

func TestMappingLoop(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		o := staffed(t, newDB())
		original := o.export()
		first := o.submit(original, map[string]string{"aruiz": "U2", "omar": "U3"})
		o.expect(map[string]string{"Ana Ruiz": "U1", "ana": "U1", "aruiz": "U2", "omar": "U3", "Omar Said": "U3"})

		// Links have moved since the export, and still neither it nor a part of it says anything.
		for _, rows := range [][][]string{original, original[:1], o.export()} {
			if result := o.submit(rows, nil); result.Decision.Number != 0 || len(result.Changes) > 0 {
				t.Fatalf("an unchanged file recorded %+v", result)
			}
		}

		// A later correction replaces the first, and the first user does not come back.
		second := o.submit(o.export(), map[string]string{"aruiz": ""})
		if user := o.users()["aruiz"]; strings.HasPrefix(user, "U") {
			t.Fatalf("a cleared row has the user %s", user)
		}
		for _, made := range []whodid.Imported{second, first} {
			_, err := o.db.Undo(t.Context(), byOperator.By, made.Decision.Number)
			o.check(err)
		}
		if diff := cmp.Diff(original, o.export()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAnUnchangedRowKeepsItsUserWhenItsOnlyLinkLeaves(t *testing.T) {
	o := staffed(t, testenv.SQLite(t))
	o.submit(o.export(), map[string]string{"omar": "U2"})
	o.submit(o.export(), map[string]string{"omar": "U1"})
	o.expect(map[string]string{"omar": "U1", "Omar Said": "U2"})
}

func TestMappingIsAllOrNothing(t *testing.T) {
	o := staffed(t, testenv.SQLite(t))
	_, err := o.db.Split(t.Context(), byOperator.By, "omar@fern.example", "roster:User:U3")
	o.check(err)
	before := o.export()
	for _, c := range []struct {
		user, message string
		dryRun        bool
		kind          error
	}{
		{"U9", `column UserId: unknown user "U9"`, false, whodid.ErrInvalid},
		{"U3", "contradicts decision 2", false, whodid.ErrConflict},
		{"U3", "contradicts decision 2", true, whodid.ErrConflict},
		{"U2", "", true, nil},
	} {
		result, err := o.db.ImportMapping(t.Context(), edited(before, map[string]string{"ana": "U2", "omar": c.user}),
			whodid.ImportOptions{By: byOperator.By, DryRun: c.dryRun})
		if !errors.Is(err, c.kind) || err != nil && !strings.Contains(err.Error(), c.message) || err == nil && len(result.Changes) != 2 {
			t.Errorf("%+v: got %+v, %v", c, result, err)
		}
		if diff := cmp.Diff(before, o.export()); diff != "" {
			t.Fatalf("%+v: %s", c, diff)
		}
	}
}

// However often an operator changes their mind, each edit holds, and importing it twice adds nothing.
func TestEveryMappingEditHolds(t *testing.T) {
	shared := staffed(t, testenv.SQLite(t))
	property.Check(t, func(t *rapid.T) {
		o := operator{t, shared.db}
		for range rapid.IntRange(1, 3).Draw(t, "rounds") {
			rows, before := o.export(), o.users()
			names := slices.Sorted(maps.Keys(before))
			edits := rapid.MapOfN(rapid.SampledFrom(names), rapid.SampledFrom([]string{"", "U1", "U2", "U3"}), 1, 3).Draw(t, "edits")
			if made := o.submit(rows, edits).Decision.Number; made != 0 {
				defer func() {
					_, err := o.db.Undo(context.Background(), byOperator.By, made)
					o.check(err)
				}()
			}
			for name, user := range o.users() {
				want, isEdited := edits[name]
				switch {
				case isEdited && want != "" && user != want,
					isEdited && want == "" && user == before[name] && strings.HasPrefix(user, "U"),
					!isEdited && strings.HasPrefix(before[name], "U") && user != before[name]:
					t.Fatalf("%s went from %s to %s", name, before[name], user)
				}
			}
			again, err := o.db.ImportMapping(context.Background(), edited(rows, edits), whodid.ImportOptions{By: byOperator.By, DryRun: true})
			if o.check(err); len(again.Changes) > 0 {
				t.Fatalf("the same file changes %+v", again.Changes)
			}
		}
	})
}

func TestMappingCuratesPeopleWithoutARoster(t *testing.T) {
	o := staffed(t, testenv.SQLite(t))
	o.submit(o.export(), map[string]string{"omar": ""})
	users := o.users()
	if users["omar"] == users["Omar Said"] {
		t.Fatal("a cleared row kept its person")
	}
	o.submit(o.export(), map[string]string{"Omar Said": users["omar"]})
	if users = o.users(); users["omar"] != users["Omar Said"] {
		t.Fatal("the rows were not joined again")
	}

	// Editing an exported person puts them on the roster, under the id they had.
	_, err := o.db.ImportUsers(t.Context(), strings.NewReader("Id,Name,Email\n"+users["omar"]+",Dr O. Said,os@kiln.example\n"), byOperator)
	o.check(err)
	o.expect(map[string]string{"omar": users["omar"], "Omar Said": users["omar"]})
	var file strings.Builder
	if o.check(o.db.ExportUsers(t.Context(), &file)); strings.Count(file.String(), "Said") != 1 {
		t.Fatal(file.String())
	}
}

func TestNewUserRenumbersNobody(t *testing.T) {
	o := staffed(t, testenv.SQLite(t))
	before := o.export()
	_, err := o.db.ImportUsers(t.Context(), strings.NewReader("Id,Name,Email\nA0,Sia Moon,sia@kiln.example\n"), byOperator)
	if o.check(err); !cmp.Equal(before, o.export()) {
		t.Fatal(cmp.Diff(before, o.export()))
	}
}

// DevLake's own test data for its matcher. docs/import-export.md explains each difference.
func TestAgainstDevLakeMatcher(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(testenv.Corpus(t, "devlake-org", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	o := newOperator(t, testenv.SQLite(t))
	accounts := strings.Replace(strings.ReplaceAll(read("raw_tables/accounts.csv"), "\n", ",\n"), ",\n", ",UserId\n", 1)
	for _, users := range []string{read("raw_tables/users.csv"), "Id,Name,Email\nU111,,\nU112,,\nU113,,\n"} {
		_, err := o.db.ImportUsers(t.Context(), strings.NewReader(users), byOperator)
		o.check(err)
	}
	for _, mapping := range []string{accounts, read("raw_tables/user_accounts.csv")} {
		_, err := o.db.ImportMapping(t.Context(), strings.NewReader(mapping), byOperator)
		o.check(err)
	}
	var differing []string
	for _, row := range o.export()[1:] {
		if !strings.Contains(read("snapshot_tables/user_accounts.csv"), "\n"+row[0]+","+row[userCell]+",") {
			if differing = append(differing, row[0]); strings.HasPrefix(row[userCell], "U") {
				t.Errorf("%s has the user %s, which is not DevLake's", row[0], row[userCell])
			}
		}
	}
	if slices.Sort(differing); !slices.Equal(differing, []string{"a10", "a7", "a8", "a9"}) {
		t.Errorf("we differ on %v", differing)
	}
}
