package whodid

import (
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/testenv"
)

func TestARealHistoryIsReadWhole(t *testing.T) {
	repo := testenv.History(t, "jailhouse")
	count, err := testenv.Git(repo, "", "rev-list", "--count", "--branches", "--tags")
	testenv.Must(t, err)
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db := open(t, newDB())
		_, err := db.Collect(t.Context(), []string{repo}, CollectOptions{})
		testenv.Must(t, err)
		settled(t, db)
		if got := testenv.Rows(t, db, "SELECT count(DISTINCT sha) FROM commits")[0]; got != strings.TrimSpace(count) {
			t.Errorf("stored %s of %s commits", got, count)
		}
	})
}
