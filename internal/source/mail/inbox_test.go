package mail

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/testenv"
)

func runGit(t *testing.T, dir, input string, args ...string) {
	t.Helper()
	_, err := testenv.Git(dir, input, args...)
	testenv.Must(t, err)
}

// setHistory gives a bare repository one commit for each list of fast-import file commands. Equal
// lists give equal commits, so a longer history extends a shorter one.
func setHistory(t *testing.T, root, name string, commits ...string) {
	t.Helper()
	runGit(t, root, "", "init", "--quiet", "--bare", "--initial-branch=master", name)
	script := "reset refs/heads/master\n"
	for _, files := range commits {
		script += "commit refs/heads/master\ncommitter dev <dev@kiln.example> 1620000000 +0000\ndata 0\n" + files + "\n"
	}
	runGit(t, filepath.Join(root, name), script, "fast-import", "--quiet", "--force")
	runGit(t, filepath.Join(root, name), "", "update-server-info")
}

func blob(path, text string) string {
	return fmt.Sprintf("M 644 inline %s\ndata %d\n%s\n", path, len(text), text)
}

func posted(subject string) string  { return "deleteall\n" + blob("m", letter(subject)) }
func removed(subject string) string { return "deleteall\n" + blob("d", letter(subject)) }

func (a *archive) expectStored(want ...string) {
	a.t.Helper()
	var got []string
	for message := range maps.Values(a.messages) {
		got = append(got, message.Title)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		a.t.Fatalf("stored %q, want %q", got, want)
	}
}

func TestInboxV2(t *testing.T) {
	dir, a := t.TempDir(), newArchive(t)
	setHistory(t, dir, "git/2.git", posted("a"), posted("spam"), posted("b"))
	setHistory(t, dir, "git/10.git", removed("spam"), posted("c"))
	if !isInbox(t.Context(), dir) || !isInbox(t.Context(), filepath.Join(dir, "git/2.git")) {
		t.Error("not taken for an inbox")
	}
	a.expect(NewFiles(dir), "a", "b", "c")
	a.expect(NewFiles(dir))

	// An impostor under c's id gets a second id, and its deletion spares c.
	impostor := strings.Replace(letter("c"), "\n\n", "\nMessage-ID: <2021.abc@z>\n\nBuy!", 1)
	later := []string{removed("spam"), posted("c"), removed("a"), removed("b"), posted("b"), blob("m", impostor), "D m\n" + blob("d", impostor)}
	setHistory(t, dir, "git/10.git", later...)
	setHistory(t, dir, "git/11.git")
	a.expect(NewFiles(dir), "b")
	if a.expectStored("b", "c"); a.complete {
		t.Error("a run of only what is new claims to be complete")
	}
}

func TestPurgedInboxIsReadWhole(t *testing.T) {
	dir, a := t.TempDir(), newArchive(t)
	setHistory(t, dir, "git/0.git", posted("a"))
	setHistory(t, dir, "git/1.git", posted("secret"), posted("b"))
	a.expect(NewFiles(dir), "a", "b", "secret")
	setHistory(t, dir, "git/1.git", blob("m", ""), posted("b"))
	if a.expect(NewFiles(dir), "a", "b"); !a.complete {
		t.Error("the purged message is not withdrawn")
	}
	a.expect(NewFiles(dir))
}

func TestInboxV1(t *testing.T) {
	path := func(subject string) string {
		hash := fmt.Sprintf("%x", sha1.Sum([]byte(subject+"@kiln.example")))
		return hash[:2] + "/" + hash[2:]
	}
	root, a := t.TempDir(), newArchive(t)
	dir := filepath.Join(root, "dev.git")
	history := []string{blob(path("a"), separator+letter("a")), blob(path("b"), letter("b"))}
	setHistory(t, root, "dev.git", history...)
	a.expect(NewFiles(dir), "a", "b")
	setHistory(t, root, "dev.git", append(history, "D "+path("a")+"\n")...)
	a.expect(NewFiles(dir))
	a.expectStored("b")

	setHistory(t, root, "code.git", blob("go/main.go", "package main"))
	if !isInbox(t.Context(), dir) || isInbox(t.Context(), filepath.Join(root, "code.git")) || isInbox(t.Context(), root) {
		t.Error("an inbox is not told from code or a folder")
	}
}

func TestInboxByURL(t *testing.T) {
	served, a := t.TempDir(), newArchive(t)
	site, _ := fakeSite(t, "/dev", http.FileServer(http.Dir(served)).ServeHTTP)
	site.CacheDir = t.TempDir()
	setHistory(t, served, "dev/git/0.git", posted("a"))
	a.expect(site, "a")
	setHistory(t, served, "dev/git/1.git", posted("b"))
	a.expect(site, "b")
}
