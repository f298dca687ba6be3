//go:build unix

package faults_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid/internal/testenv"
)

var (
	kills = flag.Int("kills", 10, "how many kills to spread over the commands and databases")
	seed  = flag.Uint64("seed", 1, "picks the moments of the kills")
)

// killAfter reports whether the command was still running. It kills whodid alone, which leaves its
// git running, or the whole group, as the end of a container does.
func (s site) killAfter(delay time.Duration, group bool, args ...string) bool {
	cmd := s.command(args...)
	testenv.Must(s.t, cmd.Start())
	victim := cmd.Process.Pid
	timer := time.AfterFunc(delay, func() {
		if group {
			_ = syscall.Kill(-victim, syscall.SIGKILL)
		} else {
			_ = cmd.Process.Kill()
		}
	})
	err := cmd.Wait()
	if timer.Stop(); cmd.ProcessState.ExitCode() == -1 {
		return true
	}
	testenv.Must(s.t, err)
	return false
}

// killed returns a site on which a command was killed at a random moment of the time that it takes.
func killed(random *rand.Rand, takes time.Duration, prepare func() (site, []string)) site {
	for ; ; takes = takes * 3 / 4 {
		delay, group := time.Duration(random.Float64()*float64(takes)), random.IntN(2) == 0
		if s, args := prepare(); s.killAfter(delay, group, args...) {
			s.t.Logf("killed after %v of %v; with its children: %v", delay, takes, group)
			return s
		}
	}
}

func (s site) time(args ...string) time.Duration {
	start := time.Now()
	s.run(args...)
	return time.Since(start)
}

// expectSound accepts a database that was not made yet.
func (s site) expectSound() {
	s.t.Helper()
	if output, err := s.command("check").CombinedOutput(); err != nil && !bytes.Contains(output, []byte("no whodid database here yet")) {
		s.t.Fatalf("check: %v\n%s", err, output)
	}
}

func TestKills(t *testing.T) {
	jobs := theWorld(t).jobs()
	for number, j := range jobs {
		for engine, create := range testenv.Engines {
			takes := j.prepare(t, create(t)).time(j.args...)
			for round := range 1 + (*kills-1)/len(jobs)/len(testenv.Engines) {
				t.Run(fmt.Sprint(j.name, "/", engine, "/", round), func(t *testing.T) {
					random := rand.New(rand.NewPCG(*seed, uint64(round<<16|number<<8|len(engine))))
					s := killed(random, takes, func() (site, []string) { return j.prepare(t, create(t)), j.args })
					if random.IntN(2) == 0 { // else the command itself is the first to meet what was left
						s.expectSound()
					}
					j.expectRecovery(s)
				})
			}
		}
	}
}

func TestAKilledCopyLeavesAllOrNothing(t *testing.T) {
	source := newSite(t, theWorld(t).heal.base)
	want, random := source.rows(), rand.New(rand.NewPCG(*seed, 0))
	for _, create := range []func(testing.TB) string{testenv.SQLite, testenv.Postgres} {
		takes := source.time("copy", create(t))
		for range max(*kills/20, 1) {
			var target string
			killed(random, takes, func() (site, []string) {
				target = create(t)
				return source, []string{"copy", target}
			})
			if output, err := source.command("copy", target).CombinedOutput(); err != nil && !bytes.Contains(output, []byte("not empty")) {
				t.Fatalf("%v\n%s", err, output)
			}
			newSite(t, target).expectRows(want)
		}
	}
}

func TestACloneSurvivesAKilledGit(t *testing.T) {
	repo, s := history(t, t.TempDir(), 3), newSite(t, testenv.SQLite(t))
	s.run("collect", "file://"+repo)
	clones, _ := filepath.Glob(filepath.Join(s.home, ".cache", "whodid", "*.git"))
	write(t, filepath.Join(clones[0], "refs", "heads", "main.lock"), "")
	testenv.Must(t, testenv.AddCommits(repo, testenv.Commit{Author: potter(9)}))
	s.run("collect")
	if _, rows := s.query("SELECT sha FROM commits"); len(rows) != 4 {
		t.Errorf("%d commits, want 4", len(rows))
	}

	// The repository around the cache is not taken for a damaged clone.
	git(t, s.home, "clone", "--quiet", "--bare", repo, ".git")
	git(t, s.home, "branch", "mine", "main")
	testenv.Must(t, os.Remove(filepath.Join(clones[0], "HEAD")))
	s.run("collect")
	git(t, s.home, "rev-parse", "--verify", "mine")
}

// fullAt lets no file grow beyond a size.
func fullAt(kib int) string { return fmt.Sprint("ulimit -f ", 2*kib) }

func TestFullDisk(t *testing.T) {
	w := theWorld(t)
	for j, sizes := range map[*job][]int{
		&w.collect: {0, 3000}, &w.resolutions: {200}, &w.users: {40}, &w.heal: {40},
		&w.erase: {40, 1500}, &w.setUp: {200}, &w.upgrade: {40},
	} {
		for _, size := range sizes {
			t.Run(fmt.Sprint(j.name, "/", size), func(t *testing.T) {
				s := j.prepare(t, testenv.SQLite(t))
				if said := refused(t, s.limited(fullAt(size), j.args...)); !strings.Contains(said, "disk") {
					t.Errorf("the cause is not named: %s", said)
				}
				s.expectSound()
				j.expectRecovery(s)
			})
		}
	}
	t.Run("copy", func(t *testing.T) {
		source := newSite(t, w.heal.base)
		refused(t, source.limited(fullAt(1500), "copy", "backup.db"))
		if left, _ := os.ReadDir(source.home); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	})
}

// awaitWaiter returns once somebody waits for a table.
func awaitWaiter(ctx context.Context, conn *pgx.Conn) (err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for waits := false; !waits && err == nil; time.Sleep(10 * time.Millisecond) {
		err = conn.QueryRow(ctx, "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND relation IS NOT NULL").Scan(&waits)
	}
	return err
}

// ownServer starts a durable PostgreSQL that no other test uses.
func ownServer(t *testing.T) *testenv.Server {
	testenv.Postgres(t) // skips if there is none
	server, err := testenv.StartServer(true)
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, server.Stop()) })
	return server
}

// The server's log of writes cannot grow, which ends the server. It is restarted with room.
func TestPostgresDiskFills(t *testing.T) {
	server, w := ownServer(t), theWorld(t)
	failures := func() int {
		log, err := server.Log()
		testenv.Must(t, err)
		return len(regexp.MustCompile(`could not (write|extend) .*File too large`).FindAll(log, -1))
	}
	for _, j := range []job{w.collectWhenSetUp(t), w.resolutions, w.erase} {
		t.Run(j.name, func(t *testing.T) {
			location, err := server.NewDatabase()
			testenv.Must(t, err)
			s := j.prepare(t, location)
			conn, err := pgx.Connect(t.Context(), location)
			testenv.Must(t, err)
			_, err = conn.Exec(t.Context(), "SELECT pg_switch_wal()")                                     // so that it writes from the start of a file
			testenv.Must(t, errors.Join(err, conn.Close(t.Context()), server.RestartUnder(fullAt(1100)))) // its shared memory is in files of 1 MiB
			before := failures()
			if said := refused(t, s.command(j.args...)); failures() == before {
				t.Fatalf("the disk was not the cause: %s", said)
			}
			testenv.Must(t, server.Restart())
			s.expectSound()
			j.expectRecovery(s)
		})
	}
}

func TestPostgresCrashesDuringAWrite(t *testing.T) {
	server, w := ownServer(t), theWorld(t)
	// The crash comes when a transaction that has written other tables gets to this one.
	for table, j := range map[string]job{"tally": w.collectWhenSetUp(t), "standing": w.resolutions, "heal_ledger": w.heal} {
		t.Run(j.name+"/"+table, func(t *testing.T) {
			location, err := server.NewDatabase()
			testenv.Must(t, err)
			s := j.prepare(t, location)
			conn, err := pgx.Connect(t.Context(), location)
			testenv.Must(t, err)
			defer func() { _ = conn.Close(t.Context()) }()
			_, err = conn.Exec(t.Context(), "BEGIN; LOCK "+table+" IN SHARE MODE")
			testenv.Must(t, err)
			var crash errgroup.Group
			crash.Go(func() error {
				if err := awaitWaiter(t.Context(), conn); err != nil {
					return err
				}
				return server.Restart()
			})
			if said := refused(t, s.command(j.args...)); !strings.Contains(said, "lost the connection to the database") {
				t.Errorf("it said %s", said)
			}
			testenv.Must(t, crash.Wait())
			s.expectSound()
			j.expectRecovery(s)
		})
	}
}

func TestSeveralWritersShareOneFile(t *testing.T) {
	w := theWorld(t)
	commands := [][]string{w.collect.args, {"collect", w.mbox, w.url, w.repo}, w.resolutions.args, w.users.args}
	inTurn, atOnce := newSite(t, testenv.SQLite(t)), newSite(t, testenv.SQLite(t))
	var writers errgroup.Group
	for _, args := range commands {
		inTurn.run(args...)
	}
	for _, args := range slices.Backward(commands) {
		cmd := atOnce.command(args...)
		writers.Go(func() error {
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%q: %w\n%s", args, err, output)
			}
			return nil
		})
	}
	testenv.Must(t, writers.Wait())
	atOnce.expectRows(inTurn.rows())
}
