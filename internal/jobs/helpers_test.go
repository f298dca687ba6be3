//go:build unix

package jobs_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/testenv/script"
)

func TestMain(m *testing.M) { script.Main(m) }

// eventually waits for something that must happen. Its limit only keeps a fault from hanging the suite.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// tracker is a Jira that knows each process by its token, and can hold up a project's later pages.
type tracker struct {
	t    *testing.T
	url  string
	mu   sync.Mutex
	jira jiratest.Jira
	// By project:
	broken  map[string]bool
	pages   map[string]int           // how many more it serves before its gate
	gates   map[string]chan struct{} // closed to let requests through
	holders map[string][]string      // the processes that wait at its gate
	asked   map[string]int
}

func newTracker(t *testing.T) *tracker {
	j := &tracker{
		t: t, jira: jiratest.Jira{PageLimit: 5}, broken: map[string]bool{}, pages: map[string]int{},
		gates: map[string]chan struct{}{}, holders: map[string][]string{}, asked: map[string]int{},
	}
	server := httptest.NewServer(j)
	t.Cleanup(server.Close)
	j.url = server.URL
	return j
}

func (j *tracker) project(key string) string { return j.url + "/projects/" + key }

func (j *tracker) with(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
}

// file adds issues to a project, a day apart and by many people.
func (j *tracker) file(project string, count int) {
	j.with(func() {
		for range count {
			n := len(j.jira.Issues) + 1
			at, name := time.Date(2021, 1, n, 0, 0, 0, 0, time.UTC), fmt.Sprint("potter", n%23)
			j.jira.Issues = append(j.jira.Issues, &jiratest.Issue{
				ID: n, Key: fmt.Sprint(project, "-", n), Summary: "A crack", Status: "Open", Category: "new", Created: at, Updated: at,
				Reporter: &jiratest.User{Key: name, Name: name, DisplayName: name, Email: name + "@kiln.example"},
			})
		}
	})
}

// stall holds up a project after some more pages, until the function that it returns is called.
func (j *tracker) stall(project string, pages int) (open func()) {
	gate := make(chan struct{})
	j.with(func() { j.gates[project], j.pages[project] = gate, pages })
	return func() { close(gate) }
}

func (j *tracker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var broken bool
	if _, query, ok := strings.Cut(r.FormValue("jql"), `project = "`); ok {
		project, _, _ := strings.Cut(query, `"`)
		j.wait(r, project)
		j.with(func() { broken = j.broken[project] })
	}
	if broken {
		http.Error(w, "no", http.StatusBadRequest)
		return
	}
	j.with(func() {
		j.jira.Token = r.Header.Get("Authorization")
		j.jira.ServeHTTP(w, r)
	})
}

func (j *tracker) wait(r *http.Request, project string) {
	process := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	var gate chan struct{}
	j.with(func() {
		j.asked[project]++
		if j.pages[project]--; j.pages[project] < 0 && j.gates[project] != nil {
			gate, j.holders[project] = j.gates[project], append(j.holders[project], process)
		}
	})
	if gate == nil {
		return
	}
	select {
	case <-gate:
	case <-r.Context().Done():
	}
	j.with(func() {
		at := slices.Index(j.holders[project], process)
		j.holders[project] = slices.Delete(j.holders[project], at, at+1)
	})
}

func (j *tracker) requests(project string) (n int) {
	j.with(func() { n = j.asked[project] })
	return n
}

// holder waits until a process other than some is held up in a project, which must then be the only one.
func (j *tracker) holder(project string, otherThan ...string) (process string) {
	j.t.Helper()
	eventually(j.t, "somebody collects "+project, func() bool {
		var all []string
		j.with(func() { all = slices.Clone(j.holders[project]) })
		all = slices.DeleteFunc(all, func(p string) bool { return slices.Contains(otherThan, p) })
		if len(all) > 1 {
			j.t.Fatalf("%s is being collected by all of %q", project, all)
		}
		process = strings.Join(all, "")
		return process != ""
	})
	return process
}

// site is a database and the tracker that its processes may call.
type site struct {
	*tracker
	location string
}

func (s site) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command("whodid", append([]string{"--db", s.location}, args...)...)
	cmd.Env = append(os.Environ(), "WHODID_USER=tess", "GORACE=atexit_sleep_ms=0",
		remote.TokenVariable(record.Jira, strings.TrimPrefix(s.url, "http://"))+"="+name)
	return cmd
}

func (s site) run(args ...string) string {
	s.t.Helper()
	output, err := s.command("cli", args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("whodid %q: %v: %s", args, err, output)
	}
	return string(output)
}

// dump is everything public that collecting gives.
func (s site) dump() string {
	var all strings.Builder
	for _, query := range []string{
		"SELECT * FROM accounts ORDER BY id", "SELECT * FROM contributors ORDER BY cntrb_id", "SELECT * FROM links ORDER BY account_id",
		"SELECT * FROM activity ORDER BY ref, role, account_id", "SELECT * FROM suggestions ORDER BY 1, 2",
	} {
		all.WriteString(s.run("sql", "--format", "csv", query))
	}
	return all.String()
}

// process is a whodid that runs in the background.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	mu     sync.Mutex
	output bytes.Buffer
}

func (s site) start(name string, args ...string) *process {
	p := &process{t: s.t, cmd: s.command(name, args...)}
	p.cmd.Stdout, p.cmd.Stderr = p, p
	testenv.Must(s.t, p.cmd.Start())
	s.t.Cleanup(func() {
		if p.kill(); s.t.Failed() {
			s.t.Logf("%s said:\n%s", name, p.said())
		}
	})
	return p
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *process) await(text string, times int) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("it says %q %d times", text, times), func() bool { return strings.Count(p.said(), text) >= times })
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// terminate expects a clean exit.
func (p *process) terminate() {
	p.t.Helper()
	testenv.Must(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	testenv.Must(p.t, p.cmd.Wait())
}
