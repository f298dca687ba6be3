package whodid

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
)

func TestJirasAuthorsSurviveACopyThatNamesNobody(t *testing.T) {
	snapshot := func(summary string, who *jiratest.User, day int) string {
		at := time.Date(2021, 3, 1, 0, 0, 0, 0, time.UTC)
		return jiratest.Export("https://jira.kiln.example", &jiratest.Issue{
			ID: 1, Key: "KILN-1", Summary: summary, Reporter: who, Assignee: who, Created: at, Updated: at.AddDate(0, 0, day),
			Comments: []jiratest.Comment{{ID: 2, Author: who, At: at, Body: "It sticks"}},
		})
	}
	older, newer := snapshot("Old", &jiratest.User{Key: "ada", Name: "ada", DisplayName: "Ada Quill"}, 1), snapshot("New", nil, 2)
	type file struct{ name, text string }
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		for name, files := range map[string][]file{
			"a file is written again":  {{"a", older}, {"a", newer}},
			"one file has both":        {{"a", older + newer}},
			"and the newer one first":  {{"a", newer + older}},
			"a newer file comes":       {{"b", older}, {"a", newer}},
			"an older file comes late": {{"a", newer}, {"b", older}},
		} {
			db, dir := open(t, newDB()), t.TempDir()
			for _, f := range files {
				path := filepath.Join(dir, f.name+".jsonl")
				must(t, os.WriteFile(path, []byte(f.text), 0o600))
				_, err := db.Collect(t.Context(), []string{path}, CollectOptions{})
				must(t, err)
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
