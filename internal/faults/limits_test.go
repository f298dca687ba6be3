//go:build unix

package faults_test

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
)

// caps allows a process 1.5 GiB of data and 20 seconds of processor time.
const caps = "ulimit -d 1572864; ulimit -t 20"

// expectCapped runs a command under the caps. It expects an exit status, and a pattern in what is said.
func (s site) expectCapped(status int, says string, args ...string) {
	s.t.Helper()
	cmd := s.limited(caps, args...)
	output, _ := cmd.CombinedOutput()
	s.t.Logf("took %v of processor time", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	if cmd.ProcessState.ExitCode() != status || !regexp.MustCompile(says).Match(output) {
		s.t.Fatalf("ended with %v, want status %d and %q\n%.1500s", cmd.ProcessState, status, says, output)
	}
}

func (s site) expectCount(want int, query string) {
	s.t.Helper()
	if _, rows := s.query(query); len(rows) != want {
		s.t.Errorf("%d rows, want %d: %s", len(rows), want, query)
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
	separator  = "From x Mon May  3 10:00:00 2021\n"
	letterHead = separator + "From: mira@kiln.example\nMessage-ID: <big@kiln.example>\nSubject: Glaze\n"
	nextLetter = separator + "From: bo@kiln.example\nMessage-ID: <next@kiln.example>\n\nIt cracked.\n"
	multipart  = "Content-Type: multipart/mixed; boundary=b\n\n"
)

func TestHostileMailHoldsUpNoOther(t *testing.T) {
	const cut, whole = "message big@kiln.example is past the limit of ", ""
	for name, c := range map[string]struct {
		says string
		rest func() string
	}{
		"size":  {cut + "32 MiB,", func() string { return "\n" + fill(40, "x") }},
		"lines": {cut + "500000 lines,", func() string { return "\n" + fill(8, "a\n") }},
		"decoded lines": {cut + "500000 lines,", func() string {
			return "Content-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(fill(20, "a\n")))
		}},
		"field":  {cut + "64 KiB in a header field,", func() string { return "References: " + fill(30, "<a>") }},
		"fields": {cut + "500000 lines and 1 MiB of header,", func() string { return fill(30, "Received: x\n") }},
		"parts": {cut + ".*1000 MIME parts,", func() string {
			return multipart + fill(16, "--b\nContent-Type: text/html\n\n"+strings.Repeat("x", 100)+"\n")
		}},
		"nesting":     {cut + "20 levels of MIME,", func() string { return repeated(100_000, "Content-Type: multipart/mixed; boundary=b%d.\n\n--b%[1]d.\n") }},
		"part header": {cut + "500000 lines,", func() string { return multipart + "--b\nA: b\n" + fill(8, " c\n") }},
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
			s.expectCapped(0, c.says, "collect", write(t, filepath.Join(s.home, "dev.mbox"), letterHead+c.rest()+"\n\n"+nextLetter))
			s.expectCount(1, "SELECT 1 FROM email_message WHERE sender_email = 'mira@kiln.example'")
			s.expectCount(1, "SELECT 1 FROM messages WHERE msg_text = 'It cracked.'")
		})
	}
}

func TestAnOverlongFieldCostsNoOtherField(t *testing.T) {
	s := newSite(t, testenv.SQLite(t))
	letter := strings.Replace(nextLetter, "From: ", "References: "+fill(2, "<a>")+"\nFrom: ", 1)
	s.expectCapped(0, "message next@kiln.example is past", "collect", write(t, filepath.Join(s.home, "dev.mbox"), letter))
	s.expectCount(1, "SELECT 1 FROM email_message WHERE sender_email = 'bo@kiln.example'")
}

func TestAFileThatUnpacksWithoutEndIsRefused(t *testing.T) {
	bomb := gzipped(letterHead+"\n") + strings.Repeat(gzipped(fill(1, "x")), 20_000)
	for _, packed := range []string{bomb, gzipped(bomb)} {
		s := newSite(t, testenv.SQLite(t))
		lists := t.TempDir()
		write(t, filepath.Join(lists, "dev.mbox.gz"), packed)
		write(t, filepath.Join(lists, "users.mbox"), nextLetter)
		s.expectCapped(1, "dev.mbox.gz: it unpacks to more than the limit of 200 times", "collect", lists)
		s.expectCount(1, "SELECT 1 FROM messages")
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
	newSite(t, testenv.SQLite(t)).expectCapped(1, "/pipermail/dev/.*over 64 MiB", "collect", server.URL+"/pipermail/dev/")
}

func TestAnOversizedDownloadHoldsUpNoOther(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "2021-April.txt":
			w.Header().Set("Content-Length", fmt.Sprint(17<<30))
		case "2021-May.txt":
			fmt.Fprint(w, nextLetter)
		default:
			fmt.Fprint(w, `<a href="2021-May.txt">May</a> <a href="2021-April.txt">April</a>`)
		}
	}))
	defer server.Close()
	s := newSite(t, testenv.SQLite(t))
	s.expectCapped(1, "2021-April.*over 16384 MiB", "collect", server.URL+"/pipermail/dev/")
	s.expectCount(1, "SELECT 1 FROM messages")
}

func TestEndlessFilesAreRefused(t *testing.T) {
	const resolution = `{"email": "bo@kiln.example", "github_login": "bo", "resolved_at": "2022-01-01T00:00:00Z"}` + "\n"
	for name, c := range map[string]struct{ format, start, says string }{
		"CSV row":    {"users", "id,name,email\n1,Bo,bo@kiln.example\n2,\"Mira", "after line 2: the row is larger than the limit of 1 MiB"},
		"CSV title":  {"users", "", "no header line .* in the first 50 lines and 64 KiB"},
		"JSON row":   {"resolutions", resolution + `{"email": "`, "line 2: the row is larger than the limit of 1 MiB"},
		"mailmap":    {"mailmap", "Bo <bo@kiln.example>\n", "limit of 256 MiB"},
		"decisions":  {"decisions", "", "limit of 256 MiB"},
		"gitdm":      {"gitdm", "bo@kiln.example Kiln\n", "limit of 256 MiB"},
		"SortingHat": {"sortinghat", "", "limit of 1024 MiB"},
		"rules":      {"rules", "bot login bo\n", "limit of 4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, testenv.SQLite(t))
			testenv.Must(t, os.Truncate(write(t, filepath.Join(s.home, "endless"), c.start+fill(2, "x")), 8<<30))
			s.expectCapped(1, "endless: .*"+c.says, "import", c.format, "endless")
			if _, err := os.Stat(s.location); err == nil {
				s.expectCount(0, "SELECT 1 FROM decisions UNION SELECT 1 FROM email_resolution UNION SELECT 1 FROM sources")
			}
		})
	}
}

func TestAnEndlessJiraIssueIsRefused(t *testing.T) {
	s := newSite(t, testenv.SQLite(t))
	first := jiratest.Export("https://kiln.example", &jiratest.Issue{ID: 1, Key: "KILN-1", Created: time.Now()})
	export := write(t, filepath.Join(s.home, "issues.jsonl"), first+`{"key": "KILN-2", "fields": {"summary": "`+fill(257, "x"))
	s.expectCapped(1, "issues.jsonl: after 1 issue.*limit of 256 MiB", "collect", export, write(t, filepath.Join(s.home, "dev.mbox"), nextLetter))
	s.expectCount(1, "SELECT 1 FROM messages")
	write(t, export, first)
	s.run("collect")
	s.expectCount(1, "SELECT 1 FROM issues")
}

func TestHostileCommitsHoldUpNoOther(t *testing.T) {
	const size, people = "is past the limit of 32 MiB", "reaches the limit of 10000 people"
	for name, c := range map[string]struct {
		says   string
		change func(*testenv.Commit)
	}{
		"size":     {size, func(c *testenv.Commit) { c.Message = fill(40, "x") }},
		"name":     {size, func(c *testenv.Commit) { c.Committer = fill(33, "x") + " <x@kiln.example>" }},
		"trailers": {people, func(c *testenv.Commit) { c.Message = "Fix\n\n" + repeated(300_000, "Acked-by: <%d@kiln.example>\n") }},
		"one line": {people, func(c *testenv.Commit) { c.Message = "Fix\n\nAcked-by: " + repeated(300_000, "<%d@kiln.example>,") }},
	} {
		t.Run(name, func(t *testing.T) {
			hostile := testenv.Commit{Author: potter(2)}
			c.change(&hostile)
			s, repo := newSite(t, testenv.SQLite(t)), testenv.Repository(t, testenv.Commit{Author: potter(1)}, hostile)
			s.expectCapped(0, "commit "+git(t, repo, "rev-parse", "HEAD")+" "+c.says, "collect", repo)
			s.expectCount(2, "SELECT 1 FROM commits WHERE author_email LIKE 'potter_@kiln.example'")
			s.run("check")
		})
	}
}

func TestARepositorysMailmapIsBounded(t *testing.T) {
	s, repo := newSite(t, testenv.SQLite(t)), history(t, t.TempDir(), 1)
	git(t, repo, "config", "mailmap.file", "/dev/zero")
	s.expectCapped(0, "1 person", "collect", repo)
	write(t, filepath.Join(repo, ".mailmap"), fill(17, fmt.Sprintln(potter(1))))
	s.expectCapped(1, "mailmap.*limit of 16 MiB", "collect", repo)
	git(t, repo, "config", "mailmap.blob", git(t, repo, "hash-object", "-w", ".mailmap"))
	testenv.Must(t, os.Remove(filepath.Join(repo, ".mailmap")))
	s.expectCapped(1, "limit of 16 MiB", "collect", repo)
	s.expectCapped(0, "1 person", "collect", "--no-mailmap", repo)
}
