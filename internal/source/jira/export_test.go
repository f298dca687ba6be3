package jira_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed/feedtest"
	"github.com/whodid/whodid/internal/source/jira"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
)

func export(t *testing.T, text string) jira.Export {
	t.Helper()
	path := filepath.Join(t.TempDir(), "issues")
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return jira.Export{Path: path}
}

func TestEveryShapeOfFileGivesTheSameIssues(t *testing.T) {
	lines := jiratest.Export("https://kiln.example/jira", issues(3, time.Hour)...)
	each := strings.Split(strings.TrimSpace(lines), "\n")
	array := "[\n " + strings.Join(each, " ,\n ") + "\n]"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(array)
	want := feedtest.NewSink().Collect(t, export(t, lines))
	if got := issueOf(want, "KILN-2"); got.Ref != "jira:JiraIssue:kiln.example:101" || got.URL != "https://kiln.example/jira/browse/KILN-2" {
		t.Fatalf("got %+v", got)
	}
	for name, text := range map[string]string{
		"array":          array,
		"search reply":   `{"startAt":0,"total":3,"issues":` + array + `}`,
		"pages":          `{"issues":[` + each[0] + `]}{"issues":[]}` + "\n" + `{"issues":[` + each[1] + "," + each[2] + `]}`,
		"array of pages": `[{"issues":` + array + `}]`,
		"two arrays":     "[" + each[0] + "]\n  [" + each[1] + "," + each[2] + "]",
		"from Notepad":   "\uFEFF\r\n" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"),
		"UTF-16":         utf16,
	} {
		file := export(t, text)
		if diff := cmp.Diff(want.Activities, feedtest.NewSink().Collect(t, file).Activities); diff != "" || !jira.IsExport(file.Path) {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestABadFileNamesItsFaultAndWithdrawsNothing(t *testing.T) {
	good := jiratest.Export("", issues(1, 0)...)
	for text, want := range map[string]string{
		"":                                 "empty",
		"[" + good:                         "breaks off",
		good + good[:40]:                   "after 1 issues",
		good + "]":                         "after 1 issues",
		`{"errorMessages":["Log in"]}`:     "expected an issue",
		"Summary,Issue key\nCrack,KILN-1":  "not Jira's JSON",
		`{"key":"KILN-1","fields":{}}`:     "numeric id",
		strings.Replace(good, "T", " ", 1): "2021-03-14 06:00",
	} {
		got := feedtest.NewSink()
		if err := got.Run(t.Context(), export(t, text)); err == nil || !strings.Contains(err.Error(), want) || got.Complete {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestUsersAreKeyedByWhatLasts(t *testing.T) {
	issue := issues(1, 0)[0]
	for i, user := range []*jiratest.User{bo, {Name: "Cleo"}, {AccountID: "unknown", DisplayName: "Former user"}, nil} {
		issue.Comments = append(issue.Comments, jiratest.Comment{ID: i, Author: user, At: start})
	}
	got := feedtest.NewSink().Collect(t, export(t, jiratest.Export("", issue)))
	for id, want := range map[string]string{"0": bo.AccountID, "1": "cleo", "2": "deleted", "3": ""} {
		if comment := got.Activities["JiraIssueComment:kiln.export:"+id]; comment.Ref == "" || holder(comment, record.Author) != want {
			t.Errorf("comment %s: got %+v, want the author %q", id, comment, want)
		}
	}
	if account := got.Accounts[ada.Key]; account.Login != "ada" || account.Name != "Ada Marlow" || account.Email != "ada@kiln.example" {
		t.Errorf("got %+v", account)
	}
}

func TestStateAndCloser(t *testing.T) {
	all := issues(4, 0)
	all[0].Resolve(ada, start.Add(time.Hour))
	all[0].Reopen(ada, start.Add(2*time.Hour))
	all[0].Resolve(bo, start.Add(3*time.Hour))
	all[0].Changes = append(all[0].Changes, jiratest.Change{Author: ada, At: start.Add(4 * time.Hour), Field: "status", To: "Closed"})
	all[1].Status, all[1].Category = "Shipped", "done"
	all[1].Changes = []jiratest.Change{{Author: bo, At: start.Add(3 * time.Hour), Field: "status", To: "Shipped"}}
	all[2].Resolve(ada, start.Add(time.Hour))
	all[2].Reopen(ada, start.Add(2*time.Hour))
	got := feedtest.NewSink().Collect(t, export(t, jiratest.Export("", all...)))
	for key, closed := range map[string]bool{"KILN-1": true, "KILN-2": true, "KILN-3": false, "KILN-4": false} {
		issue := issueOf(got, key)
		if issue.Issue.Closed != closed || (holder(issue, record.Closer) == bo.AccountID) != closed || issue.Issue.ClosedAt.Equal(start.Add(3*time.Hour)) != closed {
			t.Errorf("%s: got %+v, %+v", key, issue.Roles, issue.Issue)
		}
	}
}

func TestDocumentTreesBecomeTextAndMissingCommentsAreReported(t *testing.T) {
	got := feedtest.NewSink().Collect(t, export(t, `{"id":7,"key":"KILN-1","fields":{"comment":{"total":3},"description":{"type":"doc","content":[
		{"type":"paragraph","content":[{"type":"text","text":"Ask "},{"type":"mention","attrs":{"id":"1","text":"@Bo"}}]},
		{"type":"paragraph","content":[{"type":"text","text":"Thanks"}]}]}}}`))
	if body := issueOf(got, "KILN-1").Body; body != "Ask @Bo\nThanks" || len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "3 of") {
		t.Errorf("got %q, %q", body, got.Notes)
	}
}
