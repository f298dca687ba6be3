package github_test

import (
	"context"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

func addRuns(repo *fake.Repo, actor *fake.User, n int, apart time.Duration) {
	for i := range n {
		created := day(0).Add(time.Duration(i) * apart)
		repo.Runs = append(repo.Runs, &fake.Run{ID: int64(len(repo.Runs) + 1), Actor: actor, Conclusion: "success", Created: created})
	}
}

func TestListsGoPastTheirCaps(t *testing.T) {
	repo, users := fake.Busy("kiln/glaze", 390, 700, 20)
	addRuns(repo, users[0], 1250, time.Minute)
	addRuns(repo, users[0], 150, 0)
	for _, issue := range repo.Issues[:150] {
		issue.Updated = day(90) // one label put on many at once
	}
	for i := range 230 {
		review := &fake.Comment{ID: int64(9000 + i), Author: users[3], State: "COMMENTED", Created: day(1)}
		repo.Issues[1].Pull.Reviews = append(repo.Issues[1].Pull.Reviews, review)
	}
	server := start(t, users, repo)
	server.ListCap, server.MaxNodes, server.Throttled = 200, 30, 2
	got := newSink(server.Host).collect(t)
	for kind, want := range map[record.ActivityKind]int{
		record.Issue: 195, record.PullRequest: 195, record.Review: 425, record.Message: 700, record.Pipeline: 1400,
	} {
		if got.count(kind) != want {
			t.Errorf("got %d of kind %s, want %d", got.count(kind), kind, want)
		}
	}
	if len(got.notes) > 0 {
		t.Errorf("notes: %q", got.notes)
	}
	server.Heal()
	if got.collect(t); server.Requests() > 8 {
		t.Errorf("a refresh with nothing new took %d requests", server.Requests())
	}
}

func TestAHistoryThatStaysCappedIsNoted(t *testing.T) {
	repo, users := fake.Busy("kiln/glaze", 260, 0, 3)
	for _, issue := range repo.Issues[:258] {
		issue.Updated = day(1)
	}
	server := start(t, users, repo)
	server.ListCap = 100
	got := newSink(server.Host).collect(t)
	got.wantNote(t, "history capped: GitHub lists only part of what changed at 2024-01-02T12:00:00Z")
	got.wantNote(t, "history capped: GitHub does not list past")
	got.collect(t).wantNote(t, "history capped: GitHub lists only part")
	got.wantRoles(t, "Issue:1000258", "reporter=100000 closer=100001")

	repo.Issues, server.ListCap = nil, 10_000
	addRuns(repo, users[0], 1200, 0)
	repo.Runs[0].Created = day(-1)
	got = newSink(server.Host).collect(t)
	got.wantNote(t, "history capped: GitHub lists only 1000")
	got.wantRoles(t, "Run:5:1", "actor=100000")
}

func TestChangesDuringAWalkLoseNothing(t *testing.T) {
	repo, users := fake.Busy("kiln/glaze", 500, 0, 3)
	server := start(t, users, repo)
	moved := 0
	server.From(1, func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
		repo.Issues[moved].Updated = time.Now()
		moved++
		healthy.ServeHTTP(w, r)
	})
	got := newSink(server.Host).collect(t)
	server.Heal()
	if diff := cmp.Diff(newSink(server.Host).collect(t).activities, got.collect(t).activities); diff != "" {
		t.Error(diff)
	}
}

func TestRefreshesFindAReRunFarDownTheList(t *testing.T) {
	repo, users := fake.Busy("kiln/glaze", 1, 0, 3)
	addRuns(repo, users[0], 450, time.Hour)
	first := time.Now().AddDate(0, 0, -25)
	for i, run := range repo.Runs {
		run.Created = first.Add(time.Duration(i) * time.Hour)
	}
	server := start(t, users, repo)
	got := newSink(server.Host).collect(t)
	repo.Runs[3].TriggeringActor, repo.Runs[3].Updated = users[1], time.Now()
	for range 4 {
		server.Heal()
		if got.collect(t); server.Requests() > 10 {
			t.Errorf("a refresh took %d requests", server.Requests())
		}
	}
	got.wantRoles(t, "Run:5:4", "actor=100000 triggering-actor=100001")
}

func TestAFaultAtAnyRequestLosesNothing(t *testing.T) {
	repo, users := fake.Busy("kiln/glaze", 210, 170, 110)
	addRuns(repo, users[0], 110, time.Hour)
	repo.Deployments = []*fake.Deployment{{ID: 1, Run: 1, Creator: users[0], Created: day(1), Statuses: []string{"SUCCESS"}}}
	server := start(t, users, repo)
	want := newSink(server.Host).collect(t)
	requests := server.Requests()
	for n := 1; n <= requests; n++ {
		ctx, cancel := context.WithCancel(t.Context())
		for name, fault := range map[string]remotetest.Fault{
			"500": remotetest.ServerError, "cut": remotetest.Cut, "interrupt": remotetest.Interrupt(cancel),
		} {
			got, ctx := newSink(server.Host), ctx
			if name != "interrupt" {
				ctx = t.Context()
			}
			server.From(n, fault)
			if got.run(ctx, "") == nil {
				t.Errorf("%s at request %d went unreported", name, n)
			}
			server.Heal()
			got.collect(t)
			if len(got.activities) != len(want.activities) || server.Requests() > requests-n+12 {
				t.Fatalf("%s at request %d: %d activities after %d more requests", name, n, len(got.activities), server.Requests())
			}
			if !reflect.DeepEqual(want.activities, got.activities) {
				t.Fatalf("%s at request %d: %s", name, n, cmp.Diff(want.activities, got.activities))
			}
			for key, account := range want.accounts {
				if got.accounts[key].Name != account.Name {
					t.Fatalf("%s at request %d: the profile of %s is missing", name, n, key)
				}
			}
		}
		cancel()
	}
}
