//go:build unix

package faults_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/testenv"
)

// caps allows a process 1.5 GiB of data and 20 seconds of processor time.
const caps = "ulimit -d 1572864; ulimit -t 20"

// expectCapped runs a command under the caps, and expects its exit status and some of what it says.
func (s site) expectCapped(status int, says string, args ...string) {
	s.t.Helper()
	cmd := s.limited(caps, args...)
	output, _ := cmd.CombinedOutput()
	s.t.Logf("took %v of processor time", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	if cmd.ProcessState.ExitCode() != status || !bytes.Contains(output, []byte(says)) {
		s.t.Fatalf("ended with %v, want status %d and %q\n%.1500s", cmd.ProcessState, status, says, output)
	}
}

func fill(mib int, text string) string { return strings.Repeat(text, mib<<20/len(text)) }

func gzipped(text string) string {
	var packed strings.Builder
	out := gzip.NewWriter(&packed)
	_, _ = out.Write([]byte(text))
	_ = out.Close()
	return packed.String()
}

const (
	letterHead = "From x Mon May  3 10:00:00 2021\nFrom: mira@kiln.example\nSubject: Glaze\n"
	multipart  = "Content-Type: multipart/mixed; boundary=b\n\n"
)

func TestHostileMailHoldsUpNoOther(t *testing.T) {
	const cut, whole = "past a limit", ""
	for name, c := range map[string]struct {
		says string
		rest func() string
	}{
		"size":  {cut, func() string { return "\n" + fill(40, "x") }},
		"lines": {cut, func() string { return "\n" + fill(8, "a\n") }},
		"decoded lines": {cut, func() string {
			return "Content-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(fill(20, "a\n")))
		}},
		"field":  {cut, func() string { return "References: " + fill(30, "<a>") }},
		"fields": {cut, func() string { return fill(30, "Received: x\n") }},
		"parts": {cut, func() string {
			return multipart + fill(16, "--b\nContent-Type: text/html\n\n"+strings.Repeat("x", 100)+"\n")
		}},
		"nesting":     {cut, func() string { return repeated(100_000, "Content-Type: multipart/mixed; boundary=b%d.\n\n--b%[1]d.\n") }},
		"part header": {cut, func() string { return multipart + "--b\nA: b\n" + fill(8, " c\n") }},
		"enclosures":  {whole, func() string { return fill(4, "Content-Type: message/rfc822\n\n") }},
		"blank HTML":  {whole, func() string { return "Content-Type: text/html\n\n" + fill(4, "<p> ") }},
		"separators":  {whole, func() string { return "\n" + fill(2, "From x\nA: b\n") }},
		"attributions": {whole, func() string {
			return "\n" + fill(2, "x") + ",\n" + "see inline " + fill(2, "x") + "\n" + fill(2, "On 3 May 2021, a wrote:\nText\n")
		}},
		"footers": {whole, func() string {
			return "\n" + strings.Repeat(">\n", 200_000) + strings.Repeat("a\nb\nintended recipient\n\n", 70_000)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, testenv.SQLite(t))
			s.expectCapped(0, c.says, "collect", write(t, filepath.Join(s.home, "dev.mbox"), letterHead+c.rest()+"\n\n"+letterHead+"\nIt cracked.\n"))
			if _, rows := s.query("SELECT 1 FROM messages"); len(rows) != 2 {
				t.Errorf("%d messages, want 2", len(rows))
			}
		})
	}
}

func TestAFileThatUnpacksWithoutEndIsRefused(t *testing.T) {
	bomb := gzipped(letterHead+"\n") + strings.Repeat(gzipped(fill(1, "x")), 20_000)
	for _, packed := range []string{bomb, gzipped(bomb)} {
		s := newSite(t, testenv.SQLite(t))
		s.expectCapped(1, "gunzip it first", "collect", write(t, filepath.Join(s.home, "dev.mbox.gz"), packed))
	}
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	packed := []byte(gzipped(fill(1, " ")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for err := error(nil); err == nil; {
			_, err = w.Write(packed)
		}
	}))
	defer server.Close()
	newSite(t, testenv.SQLite(t)).expectCapped(1, "64 MiB", "collect", server.URL+"/pipermail/dev/")
}

func TestEndlessFilesAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ format, start, says string }{
		"CSV row":    {"users", "id,name,email\n1,\"Mira", "after line 1: the row is larger than the limit of 1 MiB"},
		"JSON row":   {"resolutions", `{"email": "`, "line 1: the row is larger than the limit of 1 MiB"},
		"mailmap":    {"mailmap", "", "limit of 256 MiB"},
		"decisions":  {"decisions", "", "limit of 256 MiB"},
		"rules":      {"rules", "", "limit of 4 MiB"},
		"Jira issue": {"", `{"key": "KILN-1", "fields": {"summary": "`, "limit of 256 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, testenv.SQLite(t))
			text, args := c.start+fill(2, "x"), []string{"import", c.format, "file"}
			if c.format == "" { // JSON cannot go on with the NULs of a sparse file
				text, args = c.start+fill(257, "x"), []string{"collect", "--kind=jira", "file"}
			}
			testenv.Must(t, os.Truncate(write(t, filepath.Join(s.home, "file"), text), 8<<30))
			s.expectCapped(1, c.says, args...)
		})
	}
}

func TestHostileCommitsHoldUpNoOther(t *testing.T) {
	for name, message := range map[string]func() string{
		"size":     func() string { return fill(40, "x") },
		"trailers": func() string { return "Fix\n\n" + repeated(300_000, "Acked-by: <%d@kiln.example>\n") },
		"one line": func() string { return "Fix\n\nAcked-by: " + repeated(300_000, "<%d@kiln.example>,") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, testenv.SQLite(t))
			s.expectCapped(0, "past the limit", "collect", testenv.Repository(t, testenv.Commit{Author: potter(1)}, testenv.Commit{Author: potter(2), Message: message()}))
			if _, rows := s.query("SELECT 1 FROM commits"); len(rows) != 2 {
				t.Errorf("%d commits, want 2", len(rows))
			}
		})
	}
}

func TestARepositorysMailmapIsBounded(t *testing.T) {
	s, repo := newSite(t, testenv.SQLite(t)), history(t, t.TempDir(), 1)
	git(t, repo, "config", "mailmap.file", "/dev/zero")
	s.expectCapped(0, "1 person", "collect", repo)
	write(t, filepath.Join(repo, ".mailmap"), fill(17, fmt.Sprintln(potter(1))))
	s.expectCapped(1, "limit of 16 MiB", "collect", repo)
	git(t, repo, "config", "mailmap.blob", git(t, repo, "hash-object", "-w", ".mailmap"))
	testenv.Must(t, os.Remove(filepath.Join(repo, ".mailmap")))
	s.expectCapped(1, "limit of 16 MiB", "collect", repo)
	s.expectCapped(0, "1 person", "collect", "--no-mailmap", repo)
}
