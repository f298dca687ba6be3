package whodid

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/testenv"
)

func TestShortlogOfARealHistoryCountsOurPeople(t *testing.T) {
	repo, db := testenv.History(t, "sympy"), open(t, testenv.SQLite(t))
	_, err := db.Collect(t.Context(), []string{repo}, CollectOptions{})
	testenv.Must(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "mailmap"))
	testenv.Must(t, err)
	testenv.Must(t, db.ExportMailmap(t.Context(), file))
	testenv.Must(t, file.Close())
	shortlog, err := testenv.Git(repo, "", "-c", "mailmap.blob=", "-c", "mailmap.file="+file.Name(), "shortlog", "-sne", "--branches", "--tags")
	testenv.Must(t, err)
	var theirs []string
	for line := range strings.Lines(shortlog) {
		theirs = append(theirs, strings.Fields(line)[0])
	}
	ours := testenv.Rows(t, db, "SELECT count(*) FROM activity WHERE role = 'author' GROUP BY COALESCE(cntrb_id, account_id)")
	if diff := cmp.Diff(slices.Sorted(slices.Values(ours)), slices.Sorted(slices.Values(theirs))); diff != "" {
		t.Fatalf("commits of each author (-ours +git's):\n%s", diff)
	}
}
