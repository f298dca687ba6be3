//go:build unix

package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/whodid/whodid/internal/testenv"
)

func serve(every string) []string {
	return []string{"serve", "--listen", "127.0.0.1:0", "--every", every}
}

func commitsBy(from, to int) (commits []testenv.Commit) {
	for n := from; n < to; n++ {
		commits = append(commits, testenv.Commit{Author: fmt.Sprintf("potter%d <potter%[1]d@kiln.example>", n)})
	}
	return commits
}

func TestWorkersSurviveAKillAndARestart(t *testing.T) {
	t.Parallel()
	server, err := testenv.StartServer(false)
	if errors.Is(err, testenv.ErrNoPostgres) {
		testenv.Skip(t, "PostgreSQL")
	}
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, server.Stop()) })
	location, err := server.NewDatabase()
	testenv.Must(t, err)
	s := site{newTracker(t), location}
	repo := testenv.Repository(t, commitsBy(0, 3)...)
	collect, projects := []string{"collect", repo}, []string{"KILN", "GLAZE", "CLAY", "WHEEL"}
	for _, project := range projects {
		s.file(project, 1)
		collect = append(collect, s.project(project))
	}
	s.run(collect...)
	testenv.Must(t, testenv.AddCommits(repo, commitsBy(3, 30)...))
	for _, project := range projects {
		s.file(project, 30)
	}
	openKiln, openGlaze := s.stall("KILN", 3), s.stall("GLAZE", 3)

	processes := map[string]*process{}
	for _, name := range []string{"one", "two", "three"} {
		processes[name] = s.start(name, "worker", "--every", "1s")
	}
	killed := s.holder("KILN")
	processes[killed].kill()
	delete(processes, killed)
	s.holder("KILN", killed)
	s.holder("GLAZE", killed)

	// The crash frees all locks, so their holders must let go, and somebody must begin again.
	processes["serve"] = s.start("serve", serve("1s")...)
	processes["serve"].await("Serving on", 1)
	before := s.requests("KILN")
	testenv.Must(t, server.Restart())
	eventually(t, "KILN is taken up again", func() bool { return s.requests("KILN") > before })
	s.holder("KILN")
	processes["serve"].terminate()
	processes["serve"] = s.start("serve", serve("1s")...)
	processes["serve"].await("Serving on", 1)
	openKiln()
	openGlaze()

	clean := site{s.tracker, testenv.SQLite(t)}
	clean.run(collect...)
	awaitSameAs(s, clean)
	for _, p := range processes {
		p.terminate()
	}
	s.run("check")
	if diff := cmp.Diff(clean.dump(), s.dump()); diff != "" {
		t.Error(diff)
	}
}

// awaitSameAs reads PostgreSQL directly, since a command would itself resolve what the workers left.
func awaitSameAs(s, clean site) {
	const query = "SELECT count(cntrb_id) || ' of ' || count(*) AS roles FROM activity"
	want := clean.run("sql", "--format", "csv", query)
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.location)
	testenv.Must(s.t, err)
	defer func() { testenv.Must(s.t, conn.Close(ctx)) }()
	eventually(s.t, "all is collected and resolved", func() bool {
		var got string
		testenv.Must(s.t, conn.QueryRow(ctx, query).Scan(&got))
		return want == "roles\n"+got+"\n"
	})
}

func TestCommandsWorkWhileServeCollects(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		s := site{newTracker(t), newDB()}
		s.file("KILN", 3)
		s.run("collect", s.project("KILN"))
		s.file("KILN", 30)
		open := s.stall("KILN", 3)
		server := s.start("serve", serve("1s")...)
		s.holder("KILN")

		s.run("merge", "potter1@kiln.example", "potter2@kiln.example")
		if said := s.run("why", "potter1@kiln.example"); !strings.Contains(said, "potter2@kiln.example") {
			t.Errorf("the merge does not show:\n%s", said)
		}
		s.run("collect", testenv.Repository(t, commitsBy(0, 3)...))
		second := s.start("second", "collect", s.project("KILN"))
		second.await("waiting for another whodid", 1)
		if holder := s.holder("KILN"); holder != "serve" {
			t.Fatalf("%s collects", holder)
		}

		server.terminate()
		if strings.Contains(server.said(), "level=WARN") || strings.Contains(server.said(), "level=ERROR") {
			t.Error("serve complained")
		}
		s.holder("KILN", "serve")
		third := s.start("third", "collect", s.project("KILN"))
		third.await("waiting for another whodid", 1)
		second.kill()
		s.holder("KILN", "serve", "second")
		open()
		testenv.Must(t, third.cmd.Wait())
		if got := s.run("sql", "--format", "csv", "SELECT count(*) AS n FROM issues"); got != "n\n33\n" {
			t.Errorf("issues: %q", got)
		}
		s.run("check")
	})
}

func TestFailingAndSlowSourcesStarveNoOther(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		s := site{newTracker(t), newDB()}
		repo := testenv.Repository(t, commitsBy(0, 1)...)
		collect := []string{"collect", repo}
		slow := []string{"AA", "BB", "CC", "DD"} // as many as there are slots
		for _, project := range append(slow, "BAD") {
			s.file(project, 1)
			collect = append(collect, s.project(project))
		}
		s.run(collect...)
		s.with(func() { s.broken["BAD"] = true })
		server := s.start("serve", serve("1s")...)
		server.await("msg=failed", 2)
		if said := s.run("sources"); !strings.Contains(said, "400") {
			t.Errorf("the failure does not show:\n%s", said)
		}
		for _, project := range slow {
			s.stall(project, 0)
		}
		for _, project := range slow {
			s.holder(project)
		}
		testenv.Must(t, testenv.AddCommits(repo, commitsBy(1, 8)...))
		server.await("read=7", 1)
		// A command resolves nothing while sources are being collected, so this is serve's doing.
		eventually(t, "the commits have people", func() bool { return strings.Contains(s.run("people"), "potter7@") })
		server.terminate()
	})
}

func TestWorkerLeavesAPathItLacksToServe(t *testing.T) {
	t.Parallel()
	s := site{newTracker(t), testenv.Postgres(t)}
	gone := testenv.Repository(t, commitsBy(0, 1)...)
	s.run("collect", gone, testenv.Repository(t, commitsBy(1, 2)...))
	testenv.Must(t, os.RemoveAll(gone))
	worker := s.start("worker", "worker", "--every", "1s")
	worker.await("task=git", 3)
	worker.terminate()
	if strings.Contains(worker.said(), gone) {
		t.Error("the worker took up a path that it lacks")
	}
	s.start("serve", serve("1s")...).await("msg=failed", 1)
}

// Another program's River, further down the search path, is neither used nor touched.
func TestRiverKeepsToOurSchema(t *testing.T) {
	t.Parallel()
	theirs := site{newTracker(t), testenv.Postgres(t)}
	_, theirSchema, _ := strings.Cut(theirs.location, "search_path=")
	ours := site{theirs.tracker, testenv.Postgres(t)}
	_, ourSchema, _ := strings.Cut(ours.location, "search_path=")
	ours.run("collect", testenv.Repository(t, commitsBy(0, 1)...))
	ours.location += "," + theirSchema
	theirs.run("collect", testenv.Repository(t, commitsBy(1, 2)...))
	count := func(schema string) string { return ours.run("sql", "SELECT count(*) FROM "+schema+".river_job") }
	var before string
	for _, s := range []site{theirs, ours} {
		if s == ours {
			before = count(theirSchema)
		}
		worker := s.start("worker", "worker", "--every", "1s")
		worker.await("task=git", 1)
		worker.terminate()
	}
	if count(ourSchema); count(theirSchema) != before {
		t.Error("our jobs went to their table")
	}
}
