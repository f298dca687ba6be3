package jira_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed/feedtest"
	"github.com/whodid/whodid/internal/source/jira"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/testenv/property"
)

var (
	start = time.Date(2021, 3, 14, 6, 0, 0, 0, time.UTC)
	ada   = &jiratest.User{Key: "JIRAUSER10100", Name: "ada", DisplayName: "Ada Marlow", Email: "ada at kiln dot example"}
	bo    = &jiratest.User{AccountID: "557058:b0", AccountType: "atlassian", DisplayName: "Bo Tanaka"}
)

func issueOf(s *feedtest.Sink, key string) record.Activity {
	for _, activity := range s.Activities {
		if activity.Issue != nil && activity.Issue.Key == key {
			return activity
		}
	}
	return record.Activity{Issue: &record.IssueDetail{}}
}

func holder(activity record.Activity, name record.RoleName) string {
	for _, role := range activity.Roles {
		if role.Name == name {
			return role.Account.Key
		}
	}
	return ""
}

func serve(t *testing.T, handler http.Handler) (jira.Project, *remotetest.Faults) {
	t.Helper()
	faults := remotetest.Wrap(handler)
	server := httptest.NewServer(faults)
	t.Cleanup(server.Close)
	address, err := jira.ParseAddress(server.URL + "/tracker/browse/KILN")
	testenv.Must(t, err)
	return jira.Project{Address: address}, faults
}

func issues(count int, apart time.Duration) []*jiratest.Issue {
	var all []*jiratest.Issue
	for i := range count {
		all = append(all, &jiratest.Issue{
			ID: 100 + i, Key: fmt.Sprint("KILN-", i+1), Reporter: ada, Created: start, Updated: start.Add(time.Duration(i) * apart),
		})
	}
	return all
}

func TestPagingSkipsNothingWhileIssuesAreEditedAndDeleted(t *testing.T) {
	fake := &jiratest.Jira{}
	project, _ := serve(t, fake)
	property.Check(t, func(r *rapid.T) {
		*fake = jiratest.Jira{
			Issues: issues(rapid.IntRange(8, 14).Draw(r, "issues"), 0), Cloud: rapid.Bool().Draw(r, "cloud"),
			PageLimit: rapid.IntRange(1, 5).Draw(r, "page"), Zone: time.FixedZone("", 3600*rapid.IntRange(-12, 14).Draw(r, "zone")),
		}
		for _, issue := range fake.Issues {
			issue.Updated = start.Add(time.Duration(rapid.IntRange(0, 5).Draw(r, "updated")) * 400 * time.Millisecond)
		}
		edits, now := rapid.SliceOfN(rapid.IntRange(-30, 30), 0, 7).Draw(r, "edits"), start.Add(time.Hour)
		fake.BeforeSearch = func() {
			if len(edits) == 0 {
				return
			}
			if now = now.Add(time.Second); edits[0] >= 0 {
				fake.Issues[edits[0]%len(fake.Issues)].Updated = now
			} else {
				at := -edits[0] % len(fake.Issues)
				fake.Issues = slices.Delete(fake.Issues, at, at+1)
			}
			edits = edits[1:]
		}
		got := feedtest.NewSink().Collect(t, project)
		for _, issue := range fake.Issues {
			if issueOf(got, issue.Key).Ref == "" {
				r.Fatalf("%s was skipped", issue.Key)
			}
		}
		fake.BeforeSearch = nil
		got.Collect(t, project)
		for _, issue := range fake.Issues {
			if at := issueOf(got, issue.Key).UpdatedAt; !at.Equal(issue.Updated) {
				r.Fatalf("%s is as of %s, not %s", issue.Key, at, issue.Updated)
			}
		}
	})
}

func TestARunResumesAfterAFailureAtAnyRequest(t *testing.T) {
	fake := &jiratest.Jira{Issues: issues(9, time.Hour), PageLimit: 3}
	for _, issue := range fake.Issues[2:7] {
		issue.Updated = start.Add(2 * time.Hour)
	}
	project, faults := serve(t, fake)
	feedtest.NewSink().Collect(t, project)
	for request := range faults.Requests() {
		got := feedtest.NewSink()
		faults.From(request+1, remotetest.ServerError)
		if err := got.Run(t.Context(), project); err == nil || got.Complete {
			t.Fatalf("request %d failed, but the run did not", request+1)
		}
		faults.Heal()
		if got.Collect(t, project); len(got.Activities) != 9 {
			t.Errorf("after a failure at request %d: %d issues", request+1, len(got.Activities))
		}
	}
}

func TestARefreshReadsWhatChangedAndWhatTheIndexShowedLate(t *testing.T) {
	fake := &jiratest.Jira{Issues: issues(9, time.Hour)}
	project, faults := serve(t, fake)
	first := feedtest.NewSink().Collect(t, project)
	fake.Issues[0].Updated = fake.Issues[8].Updated.Add(-time.Minute)
	faults.At(1, remotetest.Throttle)
	second := feedtest.NewSink()
	second.Cursor = first.Cursor
	second.Collect(t, project)
	if len(second.Activities) != 1 || issueOf(second, "KILN-1").Ref == "" || !first.Complete || second.Complete {
		t.Errorf("got %+v", second)
	}
	clear(second.Activities)
	if second.Collect(t, project); len(second.Activities) > 0 {
		t.Errorf("a quiet project gave %+v", second.Activities)
	}
}

func TestAnIssueDatedInTheFutureHidesNoEdit(t *testing.T) {
	fake := &jiratest.Jira{Issues: issues(2, time.Hour)}
	fake.Issues[1].Updated = time.Now().AddDate(5, 0, 0)
	project, _ := serve(t, fake)
	got := feedtest.NewSink().Collect(t, project)
	fake.Issues[0].Resolve(ada, time.Now())
	if !issueOf(got.Collect(t, project), "KILN-1").Issue.Closed {
		t.Error("the edit was missed")
	}
}

func TestCloudsCappedCommentsAndChangesAreFetchedWhole(t *testing.T) {
	issue := issues(1, 0)[0]
	issue.Key = "OVEN-4"
	issue.Move("KILN-1", start)
	issue.Resolve(bo, start.Add(time.Minute))
	for i := range 130 {
		issue.Comments = append(issue.Comments, jiratest.Comment{ID: i + 1, Author: bo, At: start})
		issue.Changes = append(issue.Changes, jiratest.Change{Author: ada, At: start.Add(time.Hour), Field: "labels"})
	}
	project, _ := serve(t, &jiratest.Jira{Issues: []*jiratest.Issue{issue}, Cloud: true})
	got := feedtest.NewSink().Collect(t, project)
	stored := issueOf(got, "KILN-1")
	if len(got.Activities) != 131 || holder(stored, record.Closer) != bo.AccountID || !slices.Equal(stored.Issue.FormerKeys, []string{"OVEN-4"}) {
		t.Errorf("got %d activities and %+v, %+v", len(got.Activities), stored, stored.Issue)
	}
}

func TestTokens(t *testing.T) {
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("ada@kiln.example:secret"))
	for _, c := range []struct {
		cloud                   bool
		accepts, token, refusal string
	}{
		{false, "Bearer secret", "secret", ""},
		{true, basic, "ada@kiln.example:secret", ""},
		{false, "Bearer secret", "expired", "401"},
		{false, "Bearer secret", "", "has no project KILN"},
		{true, basic, "", "has no project KILN"},
	} {
		project, _ := serve(t, &jiratest.Jira{Issues: issues(1, 0), Cloud: c.cloud, Token: c.accepts, Private: true})
		variable := remote.TokenVariable(record.Jira, project.Address.Host)
		t.Setenv(variable, c.token)
		got := feedtest.NewSink()
		err := got.Run(t.Context(), project)
		if c.refusal == "" && (err != nil || len(got.Activities) != 1) {
			t.Errorf("%+v: %d issues, %v", c, len(got.Activities), err)
		}
		if text := fmt.Sprint(err); c.refusal != "" && (!strings.Contains(text, c.refusal) || !strings.Contains(text, variable) || got.Complete) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAnotherBadRequestIsNotBlamedOnTheProject(t *testing.T) {
	project, faults := serve(t, &jiratest.Jira{Issues: issues(1, 0)})
	faults.At(1, remotetest.Status(http.StatusBadRequest))
	if err := feedtest.NewSink().Run(t.Context(), project); err == nil || strings.Contains(err.Error(), "no project") {
		t.Errorf("got %v", err)
	}
	feedtest.NewSink().Collect(t, project)
}

func TestAServerThatIgnoresPagingIsAnError(t *testing.T) {
	fake := &jiratest.Jira{Issues: issues(5, 0), PageLimit: 2, Cloud: true}
	project, _ := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, "nextPageToken", "ignored")
		fake.ServeHTTP(w, r)
	}))
	if err := feedtest.NewSink().Run(t.Context(), project); err == nil || !strings.Contains(err.Error(), "same page") {
		t.Errorf("got %v", err)
	}
}

func TestAddresses(t *testing.T) {
	for page, want := range map[string]string{
		"https://Issues.Kiln.example:443/jira/browse/KILN":                     "https://issues.kiln.example/jira/projects/KILN",
		"https://kiln.example/jira/projects/KILN/issues/KILN-4?filter=allopen": "https://kiln.example/jira/projects/KILN",
		"http://kiln.example:8080/browse/K_2-17":                               "http://kiln.example:8080/projects/K_2",
		"https://kiln.atlassian.net/jira/software/c/projects/kiln/boards/1":    "https://kiln.atlassian.net/projects/KILN",
		"https://kiln.example/projects/KILN/repos/glaze":                       "",
		"https://kiln.example/projects/glaze":                                  "",
		`https://kiln.example/browse/A" OR project = "B`:                       "",
	} {
		address, _ := jira.ParseAddress(page)
		if jira.IsAddress(page) != (want != "") || want != "" && address.String() != want {
			t.Errorf("%s: got %s", page, address)
		}
	}
}
