package github_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
	"github.com/whodid/whodid/internal/testenv"
)

var day = fake.Day

// glaze is a repository with one of everything.
func glaze(t *testing.T) (*fake.Server, *fake.Repo) {
	ann, bo, cy := user(1, "ann"), user(2, "bo"), user(5_000_000_000, "cy")
	ann.Email = "ann@kiln.example"
	bot := &fake.User{ID: 4, Login: "kiln-ci", Type: "Bot"}
	repo := &fake.Repo{
		ID: 5, Path: "Kiln/Glaze",
		Issues: []*fake.Issue{
			{
				ID: 71, Number: 1, Author: ann, Assignees: []*fake.User{bo, cy}, Created: day(1), Closed: day(3),
				Closers: []*fake.User{ann, bo}, Comments: []*fake.Comment{{ID: 9, Author: bo, Body: "on the issue", Created: day(2)}},
			},
			{
				ID: 72, Number: 2, Author: bo, Created: day(4), Closed: day(6),
				Comments: []*fake.Comment{{ID: 10, Author: cy, Created: day(4)}},
				Pull: &fake.Pull{
					ID: 82, Merged: true, Merger: bot,
					Comments: []*fake.Comment{{ID: 9, Author: cy, Body: "inline", Created: day(5)}},
					Reviews: []*fake.Comment{
						{ID: 9, Author: ann, Body: "verdict", State: "APPROVED", Created: day(5)},
						{ID: 11, Author: bo, State: "COMMENTED", Created: day(5)},
						{ID: 12, Author: cy, State: "PENDING"},
					},
				},
			},
			{ID: 73, Number: 3, Author: cy, Created: day(7), Closers: []*fake.User{ann}},
			{ID: 74, Number: 4, Author: cy, Created: day(8), Pull: &fake.Pull{ID: 84}},
		},
		Runs: []*fake.Run{
			{ID: 31, Actor: ann, TriggeringActor: bo, Conclusion: "success", Created: day(9), Approvals: []fake.Approval{
				{User: cy, Environment: "production", State: "approved"},
				{User: ann, Environment: "staging", State: "approved"},
				{User: bo, Environment: "production", State: "rejected"},
			}},
			{ID: 32, Actor: &fake.User{Login: "nobody"}, Conclusion: "failure", Created: day(10)},
		},
		Deployments: []*fake.Deployment{
			{ID: 41, Run: 31, Creator: bot, Environment: "production", Created: day(9), Statuses: []string{"WAITING", "QUEUED", "SUCCESS", "INACTIVE"}},
			{ID: 42, Environment: "staging", Created: day(10)},
		},
	}
	return start(t, []*fake.User{ann, bo, cy, bot}, repo), repo
}

func TestEveryActorGetsTheirRole(t *testing.T) {
	server, _ := glaze(t)
	got := newSink(server.Host).collect(t)
	for ref, roles := range map[string]string{
		"Issue:71":         "reporter=1 assignee=2 assignee=5000000000 closer=2",
		"Issue:73":         "reporter=5000000000",
		"PullRequest:82":   "author=2 merger=4 reviewer=1",
		"PullRequest:84":   "author=5000000000",
		"IssueComment:9":   "author=2",
		"IssueComment:10":  "author=5000000000",
		"PrComment:9":      "author=5000000000",
		"PrReview:9":       "author=1",
		"PrReview:11":      "author=2",
		"Run:5:31":         "actor=1 triggering-actor=2",
		"Run:5:32":         "",
		"Deployment:DE_41": "deployer=4 approver=5000000000",
		"Deployment:DE_42": "",
	} {
		got.wantRoles(t, ref, roles)
	}
	if len(got.activities) != 13 {
		t.Errorf("got %d activities, want 13", len(got.activities))
	}
	if ann, bot := got.accounts["1"], got.accounts["4"]; ann.Name != "Name of ann" || ann.Email != "ann@kiln.example" ||
		bot.Login != "kiln-ci[bot]" || bot.Type != "Bot" || len(got.accounts) != 4 {
		t.Errorf("accounts: %+v", got.accounts)
	}
}

func TestDetails(t *testing.T) {
	server, _ := glaze(t)
	got := newSink(server.Host).collect(t)
	repo, pull := "github:GithubRepo:"+server.Host+":5", got.get("PullRequest:82")
	for ref, want := range map[string]record.CommentDetail{
		"IssueComment:9":  {Kind: record.Conversation, Repo: repo, Parent: got.get("Issue:71").Ref, PlatformID: 9, NodeID: "IC_9"},
		"IssueComment:10": {Kind: record.Conversation, Repo: repo, Parent: pull.Ref, PlatformID: 10, NodeID: "IC_10"},
		"PrComment:9":     {Kind: record.ReviewComment, Repo: repo, Parent: pull.Ref, PlatformID: 9, NodeID: "PRRC_9"},
		"PrReview:9":      {Kind: record.ReviewBody, Repo: repo, Parent: pull.Ref, PlatformID: 9, NodeID: "PRR_9", State: "APPROVED"},
	} {
		if diff := cmp.Diff(&want, got.get(ref).Comment); diff != "" {
			t.Errorf("%s: %s", ref, diff)
		}
	}
	if open := got.get("PullRequest:84").Pull; pull.Pull.Status != "MERGED" || pull.Pull.MergeCommit == "" ||
		open.Status != "OPEN" || open.MergeCommit != "" {
		t.Errorf("merged: %+v, open: %+v", pull.Pull, open)
	}
	if run := got.get("Deployment:DE_41").Run; run.Pipeline != got.get("Run:5:31").Ref || run.Result != "SUCCESS" ||
		!run.FinishedAt.Equal(day(9).Add(2*time.Minute)) {
		t.Errorf("deployment: %+v", run)
	}
}

func TestEachTypeOfActor(t *testing.T) {
	actors := map[string]*fake.User{
		"11":      {ID: 11, Login: "ida", Type: "Mannequin"},
		"12":      {ID: 12, Login: "kiln", Type: "Organization"},
		"13":      {ID: 13, Login: "kiln-ci", Type: "Bot"},
		"deleted": {ID: 14, Login: "rui", Deleted: true},
	}
	for key, actor := range actors {
		server := start(t, []*fake.User{actor}, &fake.Repo{ID: 5, Path: "kiln/glaze", Issues: []*fake.Issue{{
			ID: 1, Number: 1, Author: actor, Created: day(1), Closed: day(1), Pull: &fake.Pull{ID: 2, Merged: true, Merger: actor},
			Comments: []*fake.Comment{{ID: 3, Created: day(1)}},
		}}})
		got := newSink(server.Host).collect(t)
		got.wantRoles(t, "PullRequest:2", "author="+key+" merger="+key)
		got.wantRoles(t, "IssueComment:3", "author=deleted")
		if got.accounts[key].Type != actor.Type || got.accounts["10137"].Login != "" {
			t.Errorf("%s: got %+v", key, got.accounts)
		}
	}
}

func TestRefreshReadsOnlyChanges(t *testing.T) {
	server, repo := glaze(t)
	ann, bo := server.Users[0], server.Users[1]
	waiting := &fake.Deployment{ID: 43, Run: 31, Creator: ann, Environment: "staging", Created: time.Now().Add(-time.Hour), Statuses: []string{"WAITING"}}
	repo.Deployments = append(repo.Deployments, waiting)
	got := newSink(server.Host).collect(t)

	server.Heal()
	if got.collect(t); server.Requests() > 8 {
		t.Errorf("a refresh with nothing new took %d requests", server.Requests())
	}

	issue, pull := repo.Issues[0], repo.Issues[3]
	issue.Closers, issue.Updated = append(issue.Closers, ann), day(20)
	issue.Comments[0].Body, issue.Comments[0].Updated = "edited", day(20)
	pull.Pull.Reviews, pull.Updated = []*fake.Comment{{ID: 13, Author: bo, State: "APPROVED", Created: day(20)}}, day(20)
	repo.Runs[0].TriggeringActor, repo.Runs[0].Updated = ann, day(20)
	waiting.Statuses = append(waiting.Statuses, "FAILURE")
	if diff := cmp.Diff(newSink(server.Host).collect(t).activities, got.collect(t).activities); diff != "" {
		t.Errorf("a refresh differs from a first run: %s", diff)
	}
	got.wantRoles(t, "Issue:71", "reporter=1 assignee=2 assignee=5000000000 closer=1")
}

func TestARepositoryThatTookTheNameStartsOver(t *testing.T) {
	server, repo := glaze(t)
	got := newSink(server.Host).collect(t)
	*repo = fake.Repo{ID: 6, Path: repo.Path, Issues: []*fake.Issue{{ID: 99, Number: 1, Author: server.Users[0], Created: day(0)}}}
	got.collect(t).wantRoles(t, "Issue:99", "reporter=1")
}

func TestAFailingPartDoesNotStopTheOthers(t *testing.T) {
	for broken, name := range map[string]string{"/issues?": "issues", "mergedBy": "pull requests", "avatarUrl": "profiles"} {
		server, _ := glaze(t)
		want, got := newSink(server.Host).collect(t), newSink(server.Host)
		server.Broken = broken
		if err := got.run(t.Context(), ""); err == nil || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("with %s broken, got the error %v", name, err)
		}
		got.wantRoles(t, "IssueComment:9", "author=2")
		got.wantRoles(t, "Deployment:DE_41", "deployer=4 approver=5000000000")
		server.Broken = ""
		if diff := cmp.Diff(want.activities, got.collect(t).activities); diff != "" || got.accounts["2"].Name == "" {
			t.Errorf("after %s failed: %s %+v", name, diff, got.accounts)
		}
	}
}

func TestOnlyAListThatIsSwitchedOffMayBeMissing(t *testing.T) {
	server, repo := glaze(t)
	server.At(2, remotetest.Status(http.StatusNotFound))
	if err := newSink(server.Host).run(t.Context(), ""); err == nil {
		t.Error("a missing list of issues went unreported")
	}
	repo.OnlyGit = true
	if got := newSink(server.Host).collect(t); len(got.activities) != len(repo.Deployments) {
		t.Errorf("got %v", got.activities)
	}
}

func TestWithoutAToken(t *testing.T) {
	server, repo := glaze(t)
	t.Setenv(server.TokenVariable(), "")
	server.AnonymousQuota = 2
	got := newSink(server.Host).collect(t)
	got.wantNote(t, "a token in "+server.TokenVariable()+" would add")
	got.wantNote(t, "is used up")

	server.AnonymousQuota = 60
	got.collect(t).wantRoles(t, "PullRequest:82", "author=2")
	got.wantRoles(t, "Deployment:DE_41", "deployer=4")

	t.Setenv(server.TokenVariable(), fake.Token)
	got.collect(t).wantRoles(t, "PullRequest:82", "author=2 merger=4 reviewer=1")

	// Not even a full run without the token replaces what the token added.
	t.Setenv(server.TokenVariable(), "")
	testenv.Must(t, got.run(t.Context(), ""))
	got.wantRoles(t, "PullRequest:82", "author=2 merger=4 reviewer=1")

	repo.Private = true
	if err := got.run(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "needs "+server.TokenVariable()) {
		t.Errorf("a private repository gave %v", err)
	}
}

func TestARefusalSaysWhatToCheck(t *testing.T) {
	server := start(t, nil)
	for token, want := range map[string]string{fake.Token: "check the address", "expired": "is wrong or has expired"} {
		t.Setenv(server.TokenVariable(), token)
		if err := newSink(server.Host).run(t.Context(), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the token %q gave %v", token, err)
		}
	}
}

func TestATokenThatMayNotReadAddresses(t *testing.T) {
	server, _ := glaze(t)
	server.NoEmailScope = true
	got := newSink(server.Host).collect(t)
	got.wantNote(t, "read:user")
	if got.accounts["1"].Name != "Name of ann" {
		t.Errorf("got %+v", got.accounts["1"])
	}
}
