package cli

import (
	"bufio"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/testenv"
)

func TestReviewStepsThroughSuggestions(t *testing.T) {
	db, err := whodid.Open(t.Context(), testenv.SQLite(t), whodid.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	// Across projects a name alone only suggests.
	for project, authors := range map[string][]string{
		"kiln": {"Mira Holt <a1@kiln.example>", "Dev Anand <a2@kiln.example>", "Ola Brandt <a3@kiln.example>"},
		"fern": {"Mira Holt <b1@fern.example>", "Dev Anand <b2@fern.example>", "Ola Brandt <b3@fern.example>"},
	} {
		var commits []testenv.Commit
		for _, author := range authors {
			commits = append(commits, testenv.Commit{Author: author})
		}
		if _, err := db.Collect(t.Context(), []string{testenv.Repository(t, commits...)}, whodid.CollectOptions{Project: project}); err != nil {
			t.Fatal(err)
		}
	}
	sit := func(typed string) string {
		var screen strings.Builder
		r := &review{app: &app{out: bufio.NewWriter(&screen)}, db: db, by: whodid.Curator{Name: "tess"}}
		if err := r.run(t.Context(), readLines(strings.NewReader(typed))); err != nil {
			t.Fatal(err)
		}
		return screen.String()
	}

	screen := sit("u\nwhat\nk\ns\nu\nd\ns\nq\n")
	for _, want := range []string{"3 to go", "nothing to undo", "Type one of", "  for  ", "That was the last one"} {
		if !strings.Contains(screen, want) {
			t.Errorf("no %q in:\n%s", want, screen)
		}
	}
	if diff := cmp.Diff([]string{"merge|2", "undo|NULL", "split|NULL", "merge|NULL"},
		testenv.Rows(t, db, "SELECT action, undone_by FROM decisions ORDER BY id")); diff != "" {
		t.Error(diff)
	}
	if screen := sit("q\n"); !strings.Contains(screen, "1 to go") {
		t.Errorf("only the skipped one should come back:\n%s", screen)
	}
}
