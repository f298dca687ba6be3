package forge_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid"
	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/testenv/script"
)

// These tests run the whodid binary against the fake GitHub.
func TestMain(m *testing.M) { script.Main(m) }

// user is somebody with a database, a home directory and an environment.
type user struct {
	*testing.T
	home string
	env  map[string]string
}

// onGitHubCom has the server stand for github.com.
func onGitHubCom(t *testing.T, db string, server *fake.Server) user {
	u := user{t, t.TempDir(), server.AsGitHubCom()}
	maps.Copy(u.env, map[string]string{
		"WHODID_DB": db, "HOME": u.home, "PATH": os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM": "1", "GORACE": "atexit_sleep_ms=0",
	})
	return u
}

// onEnterprise uses the server under its own address.
func onEnterprise(t *testing.T, db string, server *fake.Server) user {
	u := onGitHubCom(t, db, server)
	server.AsEnterprise()
	u.env["GITHUB_TOKEN"], u.env[server.TokenVariable()] = "meant-for-github.com", fake.Token
	return u
}

func (u user) command(ctx context.Context, args ...string) *exec.Cmd {
	remotetest.HandOver()
	cmd := exec.CommandContext(ctx, "whodid", args...)
	cmd.Dir = u.home
	for name, value := range u.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// exits runs whodid and returns all that it printed.
func (u user) exits(status int, args ...string) string {
	u.Helper()
	cmd := u.command(u.Context(), args...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		u.Fatalf("whodid %q ended with %v, want status %d:\n%s", args, err, status, output)
	}
	return string(output)
}

func (u user) run(args ...string) string {
	u.Helper()
	return u.exits(0, args...)
}

func (u user) open() *whodid.DB {
	db, err := whodid.Open(u.Context(), u.env["WHODID_DB"], whodid.Options{MustExist: true})
	testenv.Must(u, err)
	return db
}

func (u user) rows(query string) []string {
	u.Helper()
	return strings.Split(strings.TrimSpace(u.run("sql", "--format", "csv", query)), "\n")[1:]
}

func (u user) wantRows(query string, want ...string) {
	u.Helper()
	if diff := cmp.Diff(strings.Join(want, "\n"), strings.Join(u.rows(query), "\n")); diff != "" {
		u.Errorf("%s:\n%s", query, diff)
	}
}

func (u user) wantIn(output string, texts ...string) {
	u.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			u.Errorf("%q is not in:\n%s", text, output)
		}
	}
}

// wantNoToken searches the database, the clones and git's own files.
func (u user) wantNoToken(dirs ...string) {
	for _, dir := range append(dirs, u.home) {
		err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			if bytes.Contains(content, []byte(fake.Token)) {
				u.Errorf("%s has the token", path)
			}
			return err
		})
		testenv.Must(u, err)
	}
}

func commit(t *testing.T, repo *fake.Repo, commits ...testenv.Commit) *fake.Repo {
	t.Helper()
	if repo.GitDir == "" {
		repo.GitDir = filepath.Join(t.TempDir(), "repo.git")
	}
	testenv.Must(t, repo.AddCommits(commits...))
	return repo
}

func by(name string) testenv.Commit {
	return testenv.Commit{Author: fmt.Sprintf("%s <%s@kiln.example>", name, strings.ToLower(strings.Fields(name)[0]))}
}

// asked counts the requests that mention a text.
func asked(requests []string, text string) (n int) {
	for _, request := range requests {
		if strings.Contains(request, text) {
			n++
		}
	}
	return n
}
