package whodid

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

func listed[T any](t *testing.T, rows func(func(T, error) bool)) []T {
	t.Helper()
	all, err := store.All(rows)
	testenv.Must(t, err)
	return all
}

// crowded has more accounts than one block of the finder, and many activities at the same times.
func crowded(t *testing.T, location string) *DB {
	t.Helper()
	db, random := open(t, location), rand.New(rand.NewPCG(5, 6))
	for _, project := range []string{"kiln", "wheel"} {
		var batch record.Batch
		for i := range 500 {
			potter := func(n int) record.AccountKey {
				return record.Signature(fmt.Sprintf("Zoë Potter%d", n), fmt.Sprintf("p%d@%s.example", n, project))
			}
			batch.Activities = append(batch.Activities, record.Activity{
				Kind: record.Commit, Ref: fmt.Sprint(project, i), At: time.Unix(1_500_000_000+random.Int64N(60), 0),
				Roles: []record.Role{{Name: record.Author, Account: potter(random.IntN(900))}, {Name: record.Committer, Account: potter(random.IntN(3))}},
			})
		}
		feed(t, db, Source{Kind: "git", Location: "/" + project, Project: project, Options: "{}"}, batch)
	}
	testenv.Must(t, db.Resolve(t.Context()))
	return db
}

func TestPagesOfActivityAreTheWholeListing(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db := crowded(t, newDB())
		all, busiest := listed(t, db.Activity(t.Context(), "", ActivityQuery{})), "p0@kiln.example"
		testenv.Must(t, db.PrepareToServe(t.Context()))
		person := listed(t, db.Accounts(t.Context(), busiest, AccountQuery{}))[0].Person
		since := time.Unix(1_500_000_030, 0)
		for _, c := range []struct {
			who   string
			query ActivityQuery
			fits  func(Activity) bool
		}{
			{"", ActivityQuery{Limit: 450}, func(Activity) bool { return true }},
			{"", ActivityQuery{Limit: 70, Project: "wheel", Role: record.Author, Since: since}, func(a Activity) bool {
				return a.Project == "wheel" && a.Role == record.Author && !a.At.Before(since)
			}},
			{busiest, ActivityQuery{Limit: 9, Until: since}, func(a Activity) bool { return a.Person == person && a.At.Before(since) }},
		} {
			var paged []Activity
			for more := true; more; c.query.After = &paged[len(paged)-1] {
				page := listed(t, db.Activity(t.Context(), c.who, c.query))
				paged, more = append(paged, page...), len(page) == c.query.Limit
			}
			if diff := cmp.Diff(slices.DeleteFunc(slices.Clone(all), func(a Activity) bool { return !c.fits(a) }), paged); diff != "" {
				t.Errorf("%+v: %s", c.query, diff)
			}
		}
	})
}

func TestSearchFollowsAnotherProcess(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		location := newDB()
		writer, reader := crowded(t, location), open(t, location)
		for _, who := range []string{"p1@kiln.example", "p1@wheel.example"} {
			want := slices.DeleteFunc(listed(t, reader.People(t.Context(), "", PeopleQuery{})), func(p Person) bool { return !strings.Contains(p.Name, "Potter1") })
			first := listed(t, reader.People(t.Context(), "", PeopleQuery{Search: "zoe POTTER1", Limit: 7}))
			rest := listed(t, reader.People(t.Context(), "", PeopleQuery{Search: "zoe POTTER1", After: &first[6]}))
			if diff := cmp.Diff(want, append(first, rest...)); diff != "" {
				t.Error(diff)
			}
			_, err := writer.Mark(t.Context(), tess, who, Bot)
			testenv.Must(t, err)
			if bots := listed(t, reader.Accounts(t.Context(), "", AccountQuery{Kind: Bot, Search: who})); len(bots) != 1 {
				t.Errorf("%s is a bot, but the search gave %v", who, bots)
			}
		}
	})
}

func TestADecisionSeesWhatAnotherProcessWrote(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		location, ctx := newDB(), t.Context()
		db, other := crowded(t, location), open(t, location)
		for i, write := range []func() error{
			func() error { _, err := other.Merge(ctx, tess, "p0@kiln.example", "p2@wheel.example"); return err },
			func() error {
				_, err := other.ImportUsers(ctx, strings.NewReader("Id,Name,Email\nU1,Una Vale,p1@kiln.example\n"), ImportOptions{By: tess})
				return err
			},
			func() error { _, err := other.Undo(ctx, tess, 3); return err },
			func() error { _, err := other.EnableSource(ctx, "/wheel", false); return err },
		} {
			testenv.Must(t, write())
			_, err := db.Exclude(ctx, tess, fmt.Sprint("Zoë Potter", i))
			testenv.Must(t, err)
			got := testenv.Snapshot(t, db, testenv.PeopleViews...)
			_, err = other.Heal(ctx, "identities")
			testenv.Must(t, err)
			if diff := cmp.Diff(testenv.Snapshot(t, other, testenv.PeopleViews...), got); diff != "" {
				t.Fatalf("after write %d: %s", i, diff)
			}
			_, err = db.Heal(ctx, "identities") // so that it holds the facts again
			testenv.Must(t, err)
		}
	})
}

func TestTheSuccessBeforeADeployment(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db, random := open(t, newDB()), rand.New(rand.NewPCG(7, 8))
		var batch record.Batch
		for i := range 120 {
			run := &record.RunDetail{
				Repo: fmt.Sprint("repo", i%2), Environment: []string{"test", "live"}[random.IntN(2)], Result: []string{"SUCCESS", "FAILURE"}[random.IntN(5)/4], Commit: "aa",
			}
			if random.IntN(4) > 0 {
				run.FinishedAt = time.Unix(1000+random.Int64N(20), 0)
			}
			batch.Activities = append(batch.Activities, record.Activity{Kind: record.Deployment, Ref: fmt.Sprint("run", i), At: time.Unix(1000+random.Int64N(20), 0), Run: run})
		}
		feed(t, db, Source{Kind: "gitlab", Location: "https://kiln.example/pots", Host: "kiln.example", Options: "{}"}, batch)
		want := testenv.Rows(t, db, `SELECT id, CASE WHEN result = 'SUCCESS' THEN
			lag(id) OVER (PARTITION BY repo_id, original_environment, result ORDER BY COALESCE(finished_date, created_date), id) END
			FROM cicd_deployment_commits ORDER BY id`)
		if diff := cmp.Diff(want, testenv.Rows(t, db, "SELECT id, prev_success_deployment_commit_id FROM cicd_deployment_commits ORDER BY id")); diff != "" || len(want) != 120 {
			t.Errorf("%d rows: %s", len(want), diff)
		}
	})
}
