package gitlab

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed/feedtest"
	"github.com/whodid/whodid/internal/source/forge"
	fake "github.com/whodid/whodid/internal/source/gitlab/gitlabtest"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

func connect(t *testing.T, server *fake.Server, token string) *Client {
	t.Setenv(remote.TokenVariable(record.GitLab, server.Site.Host), token)
	return New(server.Site)
}

func oven(t *testing.T, server *fake.Server, token string) record.Collector {
	return connect(t, server, token).Collector(forge.Repository{Path: "kiln/oven"})
}

func TestEveryRoleGoesToWhoPlayedIt(t *testing.T) {
	got := feedtest.NewSink().Collect(t, oven(t, fake.Start(t).AddKiln(), fake.Token))
	want := map[string]string{
		"GitlabIssue:101":        "assignee=2 assignee=3 closer=2 reporter=1",
		"GitlabIssue:102":        "closer=3 reporter=deleted",
		"GitlabIssue:103":        "reporter=3",
		"GitlabIssueNote:501":    "author=3",
		"GitlabIssueNote:503":    "author=2",
		"GitlabMergeRequest:201": "author=1 merger=2 reviewer=2 reviewer=3",
		"GitlabMergeRequest:202": "author=3",
		"GitlabMrComment:511":    "author=4",
		"GitlabMrComment:512":    "author=3",
		"GitlabMrComment:513":    "author=3",
		"GitlabPipeline:301":     "actor=2 triggering-actor=2",
		"GitlabPipeline:302":     "",
		"GitlabDeployment:5:401": "deployer=3 triggering-actor=2",
		"GitlabDeployment:5:402": "approver=1 approver=2 deployer=4 triggering-actor=4",
		"GitlabDeployment:5:403": "",
	}
	got.WantRoles(t, want)
	if len(got.Activities) != len(want) {
		t.Errorf("got %d activities, want %d", len(got.Activities), len(want))
	}
	if kind, review := got.Activities["GitlabMrComment:512"].Comment.Kind, got.Activities["GitlabMrComment:513"]; kind != record.ReviewComment || review.Kind != record.Review || review.Body != "" {
		t.Errorf("got a diff note of kind %d, and an approval %+v", kind, review)
	}
	if eli, robot, gus := got.Accounts["1"], got.Accounts["4"], got.Accounts["3"]; eli.Email != "eli@kiln.example" || robot.Type != "Bot" || robot.Name != "" || gus.Login != "gus" {
		t.Errorf("got accounts %+v", got.Accounts)
	}
	if all := fmt.Sprint(got.Activities); strings.Contains(all, "secret") || strings.Contains(all, "Item 103") {
		t.Error("confidential text was kept")
	}
}

func TestOldRecordsNameTheirCloserAndMergerInSystemNotes(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.Add("projects/5/issues", fake.Item(104, 3, fake.Object{"state": "closed", "author": fake.Eli, "user_notes_count": 0}))
	server.Add("projects/5/issues/4/notes",
		fake.Item(521, 3, fake.Object{"author": fake.Fay, "body": "closed via commit abc", "system": true}),
		fake.Item(522, 4, fake.Object{"author": fake.Gus, "body": "closed too soon"}))
	server.Add("projects/5/merge_requests", fake.Item(203, 12, fake.Object{"state": "merged", "author": fake.Eli}))
	server.Add("projects/5/merge_requests/3/notes", fake.Item(523, 12, fake.Object{"author": fake.Gus, "body": "Status changed to merged", "system": true}))
	feedtest.NewSink().Collect(t, oven(t, server, fake.Token)).WantRoles(t, map[string]string{
		"GitlabIssue:104": "closer=2 reporter=1", "GitlabMergeRequest:203": "author=1 merger=3",
	})
}

func TestABrokenRunIsMadeWholeByTheNext(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.PageSize = 2
	feedtest.CheckResumes(t, server.Faults, oven(t, server, fake.Token))
}

func TestTheWalkPassesCapsTiesEditsAndEmptyPages(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.PageSize, server.MaxOffset = 3, 9
	for i := range 40 {
		server.Add("projects/5/issues", fake.Item(110+i, 100+max(i, 6), fake.Object{"author": fake.Eli, "user_notes_count": 0}))
	}
	hidden := fake.Item(1, 1, fake.Object{"hidden": true})
	server.Add("projects/5/issues/1/notes", hidden, hidden, hidden, fake.Item(599, 1, fake.Object{"author": fake.Eli}))
	server.Before = func(r *http.Request) {
		if edited := server.Lists["projects/5/issues"][12]; r.FormValue("updated_after") > fake.At(115) {
			edited["updated_at"], edited["title"] = fake.At(200), "Edited"
		}
	}
	got := feedtest.NewSink().Collect(t, oven(t, server, fake.Token))
	want := map[string]string{"GitlabIssueNote:599": "author=1"}
	for i := range 40 {
		want[fmt.Sprint("GitlabIssue:", 110+i)] = "reporter=1"
	}
	got.WantRoles(t, want)
	if title := got.Activities["GitlabIssue:119"].Title; title != "Edited" {
		t.Errorf("the edited issue has the title %q", title)
	}
}

func TestARefreshFetchesOnlyChanges(t *testing.T) {
	server := fake.Start(t).AddKiln()
	collector := oven(t, server, fake.Token)
	sink := feedtest.NewSink().Collect(t, collector)
	server.Heal()
	if sink.Collect(t, collector); server.Requests() != 6 {
		t.Errorf("a refresh took %d requests, want one for the project and one for each list", server.Requests())
	}
	// A comment within a minute of the last change leaves updated_at as it is.
	server.Lists["projects/5/issues"][0]["updated_at"] = time.Now().UTC().Format(time.RFC3339)
	sink.Collect(t, collector)
	server.Add("projects/5/issues/1/notes", fake.Item(504, 50, fake.Object{"author": fake.Eli}))
	sink.Collect(t, collector).WantRoles(t, map[string]string{"GitlabIssueNote:504": "author=1"})
}

func TestATokenAddsWhatWasWithheld(t *testing.T) {
	server := fake.Start(t).AddKiln()
	sink := feedtest.NewSink().Collect(t, oven(t, server, ""))
	sink.WantRoles(t, map[string]string{"GitlabIssue:102": "reporter=deleted", "GitlabPipeline:301": "actor=2 triggering-actor=2"})
	if len(sink.Notes) == 0 || !strings.Contains(sink.Notes[0], "WHODID_TOKEN_127_0_0_1_") {
		t.Errorf("got notes %q", sink.Notes)
	}
	whole := feedtest.NewSink().Collect(t, oven(t, server, fake.Token))
	if diff := whole.Diff(sink.Collect(t, oven(t, server, fake.Token))); diff != "" {
		t.Errorf("with a token at last:\n%s", diff)
	}
	server.Lists["projects/5/merge_requests"][0]["updated_at"] = fake.At(99)
	if diff := whole.Diff(sink.Collect(t, oven(t, server, ""))); diff != "" {
		t.Errorf("without the token again:\n%s", diff)
	}
	if err := sink.Run(t.Context(), oven(t, server, "expired")); !remote.HasStatus(err, http.StatusUnauthorized) {
		t.Errorf("with a bad token: %v", err)
	}
}

func TestOneItemOrListFailsAlone(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.PageSize = 2
	server.Refusals = map[string]int{"projects/5/issues/1/notes": http.StatusBadRequest, "projects/5/pipelines": http.StatusForbidden}
	sink := feedtest.NewSink()
	if err := sink.Run(t.Context(), oven(t, server, fake.Token)); err == nil || !strings.HasPrefix(err.Error(), "issues: ") || strings.Contains(err.Error(), "pipelines") {
		t.Errorf("got %v", err)
	}
	sink.WantRoles(t, map[string]string{"GitlabIssue:103": "reporter=3", "GitlabMergeRequest:202": "author=3", "GitlabDeployment:5:403": ""})
	clear(server.Refusals)
	if diff := feedtest.NewSink().Collect(t, oven(t, server, fake.Token)).Diff(sink.Collect(t, oven(t, server, fake.Token))); diff != "" {
		t.Error(diff)
	}
}

func TestFind(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.PageSize = 1
	server.Add("users/eli/projects", fake.Object{"id": 7, "path_with_namespace": "eli/wiki", "repository_access_level": "disabled"})
	one := forge.Found{Repositories: []forge.Listed{{Path: "kiln/oven"}}}
	group := forge.Found{Group: "kiln", Repositories: []forge.Listed{{Path: "kiln/oven"}, {Path: "kiln/sub/copy", Fork: true}}}
	client := connect(t, server, "")
	for path, want := range map[string]forge.Found{
		"KILN/oven": one, "kiln/oven/-/merge_requests/1": one, "Kiln": group, "groups/kiln/-/issues": group,
		"eli": {Group: "eli", Repositories: []forge.Listed{{Path: "eli/wiki", NoGit: true}}},
	} {
		if got, err := client.Find(t.Context(), path); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
	if _, err := client.Find(t.Context(), "kiln/none"); err == nil || !strings.Contains(err.Error(), "if it is private") {
		t.Errorf("got %v", err)
	}
}

func TestIdentifyGivesAnAddressOnlyToItsOwner(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.Add("users", fake.Object{"id": 8, "username": "mimic", "name": "gus@kiln.example"})
	server.Authors["aa"] = fake.Object{"sha": "aa", "authorEmail": "Fay@kiln.example", "author": fake.Object{"id": "gid://gitlab/User/2", "username": "fay"}}
	server.Authors["bb"] = fake.Object{"sha": "bb", "authorEmail": "ivy@kiln.example", "author": nil}
	questions := []forge.Question{
		{Address: "fay@kiln.example", Commit: "aa"}, {Address: "gus@kiln.example", Commit: "aa"},
		{Address: "ivy@kiln.example", Commit: "bb"}, {Address: "eli@kiln.example"},
	}
	var got []string
	identify := func() error {
		got = nil
		return connect(t, server, fake.Token).Identify(t.Context(), "kiln/oven", questions, func(answers []forge.Answer) error {
			for _, a := range answers {
				got = append(got, a.Address+" "+a.Strategy+" "+a.Account.Key.Key)
			}
			return nil
		})
	}
	want := []string{"fay@kiln.example commit lookup 2", "gus@kiln.example user search ", "ivy@kiln.example commit lookup ", "eli@kiln.example user search 1"}
	if err := identify(); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	server.From(2, remotetest.ServerError)
	if err := identify(); !errors.Is(err, remote.ErrPassing) || len(got) > 0 {
		t.Errorf("a failure gave %q, %v", got, err)
	}
}
