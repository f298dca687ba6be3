package azure

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	fake "github.com/whodid/whodid/internal/source/azure/azuretest"
	"github.com/whodid/whodid/internal/source/feed/feedtest"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

const ovenPath = "kiln/big works/_git/oven"

func connect(t *testing.T, server *fake.Server, token string) *Service {
	t.Setenv(remote.TokenVariable(record.Azure, server.Site.Host), token)
	return New(server.Site)
}

func collectorOf(t *testing.T, server *fake.Server, path string) record.Collector {
	return connect(t, server, fake.Token).Collector(forge.Repository{Path: path})
}

func named(roles map[string]string) map[string]string {
	for ref, words := range roles {
		roles[ref] = strings.NewReplacer("eli", fake.ID(1), "fay", fake.ID(2), "system", fake.ID(3)).Replace(words)
	}
	return roles
}

func TestEveryRoleGoesToWhoPlayedIt(t *testing.T) {
	server := fake.Start(t).AddKiln()
	got := feedtest.NewSink().Collect(t, collectorOf(t, server, ovenPath))
	got.WantRoles(t, named(map[string]string{
		"AzuredevopsBuild:1":       "actor=fay triggering-actor=fay",
		"AzuredevopsBuild:2":       "actor=eli triggering-actor=system",
		"AzuredevopsBuild:3":       "",
		"AzuredevopsPullRequest:1": "approver=fay author=eli merger=fay reviewer=fay",
		"AzuredevopsPullRequest:2": "author=fay closer=eli",
		"AzuredevopsPullRequest:3": "author=fay reviewer=eli",
	}))
	if open := got.Activities["AzuredevopsPullRequest:3"]; len([]rune(open.Body)) != 500 || open.Pull.MergeCommit != "" {
		t.Errorf("got %d bytes of description and the merge commit %q", len(open.Body), open.Pull.MergeCommit)
	}
	eli, fay, system := got.Accounts[fake.ID(1)], got.Accounts[fake.ID(2)], got.Accounts[fake.ID(3)]
	if eli.Email != "eli@kiln.example" || fay.Email != "" || system.Email != "" || system.Type != "service" {
		t.Errorf("got accounts %+v", got.Accounts)
	}
	project := feedtest.NewSink().Collect(t, collectorOf(t, server, "kiln/big works"))
	project.WantRoles(t, named(map[string]string{"AzuredevopsBuild:5": "actor=fay triggering-actor=fay"}))
	if len(got.Activities) != 7 || len(project.Activities) != 1 {
		t.Errorf("the repository has %d activities, and the project %d", len(got.Activities), len(project.Activities))
	}
}

func TestABrokenRunIsMadeWholeByTheNext(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.PageSize = 2
	feedtest.CheckResumes(t, server.Faults, collectorOf(t, server, ovenPath))
}

func TestARefreshSeesOldWorkFinish(t *testing.T) {
	server := fake.Start(t).AddKiln()
	collector := collectorOf(t, server, ovenPath)
	sink := feedtest.NewSink().Collect(t, collector)
	maps.Copy(server.Builds[0], fake.Object{"status": "completed", "result": "failed", "finishTime": fake.At(50)})
	maps.Copy(server.Pulls[2], fake.Object{"status": "completed", "closedDate": fake.At(50)})
	maps.Copy(server.Pulls[1], fake.Object{"status": "active", "closedDate": nil})
	if diff := feedtest.NewSink().Collect(t, collector).Diff(sink.Collect(t, collector)); diff != "" {
		t.Error(diff)
	}
	clear(sink.Activities)
	if sink.Collect(t, collector); len(sink.Activities) != 1 {
		t.Errorf("a refresh gave %d activities, want only the active pull request", len(sink.Activities))
	}
}

func TestAListThatRepeatsItselfIsAnError(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.PageSize = 1
	server.From(1, func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
		r.URL.RawQuery = strings.NewReplacer("continuationToken", "a", "skip", "b").Replace(r.URL.RawQuery)
		healthy.ServeHTTP(w, r)
	})
	if err := feedtest.NewSink().Run(t.Context(), collectorOf(t, server, ovenPath)); strings.Count(fmt.Sprint(err), "the same page") != 2 {
		t.Errorf("got %v", err)
	}
}

func TestASignInPageNamesTheToken(t *testing.T) {
	server := fake.Start(t).AddKiln()
	for token, want := range map[string]string{"": "set WHODID_TOKEN_127_0_0_1_", "expired": "check that the token"} {
		if _, err := connect(t, server, token).Find(t.Context(), "kiln"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with token %q: %v", token, err)
		}
	}
}

func TestFind(t *testing.T) {
	service := connect(t, fake.Start(t).AddKiln(), fake.Token)
	all := []forge.Listed{{Path: "kiln/big works", NoGit: true}, {Path: ovenPath}, {Path: "kiln/big works/_git/copy", Fork: true}}
	for path, want := range map[string]forge.Found{
		"Kiln":                                   {Group: "kiln", Repositories: all},
		"kiln/Big Works/_build":                  {Group: "kiln/big works", Repositories: all},
		"kiln/Big Works/_git/Oven/pullrequest/1": {Repositories: all[1:2]},
		"kiln/_git/Oven":                         {Repositories: []forge.Listed{{Path: "kiln/oven/_git/oven"}}},
		"tfs/Main/Works/_git/_oven":              {Repositories: []forge.Listed{{Path: "tfs/main/works/_git/_oven"}}},
	} {
		if got, err := service.Find(t.Context(), path); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
}

func TestAClosedProjectDoesNotHideItsOrganization(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.From(2, remotetest.Status(http.StatusForbidden))
	found, err := connect(t, server, fake.Token).Find(t.Context(), "kiln")
	if err != nil || len(found.Repositories) != 1 {
		t.Fatalf("got %+v, %v", found, err)
	}
	if err := feedtest.NewSink().Run(t.Context(), collectorOf(t, server, found.Repositories[0].Path)); !remote.HasStatus(err, http.StatusForbidden) {
		t.Errorf("collecting it gave %v", err)
	}
}

func TestRecordedReplies(t *testing.T) {
	server := fake.Start(t).AddKiln()
	server.Builds = feedtest.Recorded[fake.Object](t, "azure/devlake/builds.jsonl")
	server.Pulls = feedtest.Recorded[fake.Object](t, "azure/devlake/pull_requests.jsonl")
	for _, reply := range feedtest.Recorded[struct{ Body any }](t, "azure/cli-recordings/replies.jsonl") {
		// The recordings show one pull request and some builds many times, so each gets its own id.
		if body, _ := reply.Body.(fake.Object); body["pullRequestId"] != nil {
			body["pullRequestId"], server.Pulls = 1000+len(server.Pulls), append(server.Pulls, body)
		} else if body["buildNumber"] != nil {
			body["id"], server.Builds = 1000+len(server.Builds), append(server.Builds, body)
		}
	}
	got := feedtest.NewSink().Collect(t, collectorOf(t, server, "kiln/works"))
	got.Cursor = ""
	got.Collect(t, collectorOf(t, server, ovenPath))
	id := func(who any) any { return who.(fake.Object)["id"] }
	for _, b := range server.Builds {
		got.WantRoles(t, map[string]string{
			fmt.Sprint("AzuredevopsBuild:", b["id"]): fmt.Sprintf("actor=%s triggering-actor=%s", id(b["requestedFor"]), id(b["requestedBy"])),
		})
	}
	for _, p := range server.Pulls {
		if roles := got.Activities[fmt.Sprint("AzuredevopsPullRequest:", p["pullRequestId"])].Roles; len(roles) == 0 || roles[0].Account.Key != id(p["createdBy"]) {
			t.Errorf("pull request %v has roles %v", p["pullRequestId"], roles)
		}
	}
	t.Logf("%d builds and %d pull requests checked", len(server.Builds), len(server.Pulls))
}
