//go:build unix

// Package faults_test runs the real binary through kills, full disks, hostile input and upgrades.
package faults_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/whodid/whodid/internal/cli" // so that go test sees when the binary has changed
	"github.com/whodid/whodid/internal/testenv"
)

// binary is built as for a release. The race detector would not fit under a cap on memory.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "whodid-faults")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "whodid")
	build := exec.Command("go", "build", "-o", binary, "github.com/whodid/whodid/cmd/whodid")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	status := 1
	if build.Run() == nil {
		status = testenv.Main(m)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	output, err := testenv.Git(dir, "", args...)
	testenv.Must(t, err)
	return strings.TrimSpace(output)
}

// site is a database, with a home directory for the commands that run on it.
type site struct {
	t              *testing.T
	location, home string
}

func newSite(t *testing.T, location string) site { return site{t, location, t.TempDir()} }

func (s site) isPostgres() bool { return strings.HasPrefix(s.location, "postgres") }

// command leads a process group of its own. Its deadline only keeps a fault from hanging the suite.
func (s site) command(args ...string) *exec.Cmd { return s.limited("", args...) }

// limited runs some of the shell's ulimit commands first.
func (s site) limited(limits string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Minute)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-ec", limits + "\nexec \"$@\"", "sh", binary, "--db", s.location}, args...)...)
	cmd.Dir, cmd.SysProcAttr = s.home, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "WHODID_USER=tess", "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func (s site) run(args ...string) string {
	s.t.Helper()
	var complaint bytes.Buffer
	cmd := s.command(args...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("whodid %q: %v\n%s%s", args, err, output, &complaint)
	}
	return string(output)
}

// refused expects the exit status 1, which a crash does not give, and returns all that was said.
func refused(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("ended with %v, want status 1\n%.2000s", cmd.ProcessState, output)
	}
	return string(output)
}

func (s site) query(query string) (columns []string, rows [][]string) {
	s.t.Helper()
	// SQLite stores email_resolution's times at a fixed width.
	text := strings.ReplaceAll(s.run("sql", "--format", "csv", query), ".000000Z", "Z")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	testenv.Must(s.t, err)
	return rows[0], rows[1:]
}

// publicNames lists the views, and the one public table.
func (s site) publicNames() []string {
	query := "SELECT name FROM sqlite_master WHERE type = 'view'"
	if s.isPostgres() {
		query = "SELECT viewname FROM pg_views WHERE schemaname = current_schema()"
	}
	_, rows := s.query(query)
	return slices.Sorted(slices.Values(append(slices.Concat(rows...), "email_resolution")))
}

// clockColumns say when a command ran.
var clockColumns = []string{"last_run_at", "decided_at"}

// rows checks the invariants, and returns every public row.
func (s site) rows() []string {
	s.t.Helper()
	s.run("check")
	var all []string
	for _, name := range s.publicNames() {
		columns, rows := s.query("SELECT * FROM " + name)
		for _, row := range rows {
			for i, column := range columns {
				if slices.Contains(clockColumns, column) {
					row[i] = ""
				}
			}
			all = append(all, name+": "+strings.Join(row, "|"))
		}
	}
	slices.Sort(all)
	return all
}

func (s site) expectRows(want []string) {
	s.t.Helper()
	expectSame(s.t, s.rows(), want)
}

func expectSame(t *testing.T, got, want []string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%d rows, want %d; they part at\n%q, want\n%q", len(got), len(want), got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
}

// repeated joins the texts that a format gives for 0, 1, 2, ...
func repeated(times int, format string) string {
	var text strings.Builder
	for i := range times {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}
