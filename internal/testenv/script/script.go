// Package script runs command scenarios, which are testscript files, on both databases.
package script

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/cli"
	"github.com/whodid/whodid/internal/testenv"
)

type runner struct{ *testing.M }

func (r runner) Run() int { return testenv.Main(r.M) }

// Main is a package's TestMain. It puts the whodid command on the path, for scenarios and exec alike.
func Main(m *testing.M) {
	testscript.Main(runner{m}, map[string]func(){"whodid": func() { os.Exit(cli.Main()) }})
}

// Commands are the commands that a test adds to its scenarios.
type Commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// Run runs each scenario in a directory on each engine, and then checks the database's invariants.
// $WHODID_DB and $OTHER_DB are new databases, and [postgres] tells the engine. Besides the given
// commands there are these:
//
//	commits REPO FILE   add the commits that FILE describes; see parseCommits
//	status N ARG...     run whodid, and expect the exit status N
//	setenv NAME         put the last line of the last output in a variable
func Run(t *testing.T, dir string, commands Commands) {
	for engine, create := range testenv.Engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			create(t) // skips the whole engine if it is missing
			all := Commands{"commits": commits, "status": status, "setenv": setenv}
			maps.Copy(all, commands)
			testscript.Run(t, testscript.Params{
				Dir: dir, Cmds: all, RequireUniqueNames: true, UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "" && engine == "sqlite",
				Condition: func(condition string) (bool, error) {
					if testenv.Engines[condition] == nil {
						return false, fmt.Errorf("unknown condition %q", condition)
					}
					return condition == engine, nil
				},
				Setup: func(env *testscript.Env) error { return setUp(env, engine) },
			})
		})
	}
}

func setUp(env *testscript.Env, engine string) (err error) {
	for name, location := range map[string]string{"WHODID_DB": "/whodid.db", "OTHER_DB": "/other.db"} {
		if location = env.WorkDir + location; engine == "postgres" {
			if location, err = testenv.NewPostgres(); err != nil {
				return err
			}
		}
		env.Setenv(name, location)
	}
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("WHODID_USER", "tess")
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	location := env.Getenv("WHODID_DB")
	env.Defer(func() {
		db, err := whodid.Open(context.Background(), location, whodid.Options{MustExist: true})
		if err != nil {
			return // the scenario made none, or broke it on purpose
		}
		defer func() { _ = db.Close() }()
		if health, err := db.Check(context.Background()); err != nil || !health.Sound() {
			env.T().Fatal(fmt.Sprintf("after the scenario: %v %+v", err, health.Findings))
		}
	})
	return nil
}

func commits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: commits REPO FILE")
	}
	parsed, err := parseCommits(ts.ReadFile(args[1]))
	ts.Check(err)
	ts.Check(testenv.AddCommits(ts.MkAbs(args[0]), parsed...))
}

// parseCommits reads a commit a line: its author, and then any of " | times=N", committer=, at=
// (RFC 3339), branch=, merge=, encoding= and message=. Go's escapes work everywhere.
func parseCommits(text string) ([]testenv.Commit, error) {
	var all []testenv.Commit
	for line := range strings.Lines(text) {
		line, err := strconv.Unquote(`"` + strings.ReplaceAll(strings.TrimSpace(line), `"`, `\"`) + `"`)
		if err != nil {
			return nil, err
		}
		parts := strings.Split(line, " | ")
		c, times := testenv.Commit{Author: parts[0]}, min(len(line), 1)
		fields := map[string]*string{"committer": &c.Committer, "branch": &c.Branch, "merge": &c.Merge, "encoding": &c.Encoding, "message": &c.Message}
		for _, part := range parts[1:] {
			switch key, value, _ := strings.Cut(part, "="); {
			case key == "times":
				times, err = strconv.Atoi(value)
			case key == "at":
				c.At, err = time.Parse(time.RFC3339, value)
			case fields[key] != nil:
				*fields[key] = value
			default:
				err = fmt.Errorf("unknown part %q", part)
			}
			if err != nil {
				return nil, err
			}
		}
		for range times {
			all, c.At = append(all, c), time.Time{}
		}
	}
	return all, nil
}

func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 1 {
		ts.Fatalf("usage: status N ARG...")
	}
	got := "exit status 0"
	if err := ts.Exec("whodid", args[1:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("whodid ended with %s, want %s", got, args[0])
	}
}

func setenv(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: setenv NAME")
	}
	lines := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	ts.Setenv(args[0], strings.TrimSpace(lines[len(lines)-1]))
}
