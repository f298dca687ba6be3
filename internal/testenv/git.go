package testenv

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Commit is an invented commit. Signatures are written "Name <address>".
type Commit struct {
	Author    string
	Committer string    // the author, if empty
	At        time.Time // an hour after the commit before, if zero; its zone is kept
	Message   string
	Branch    string // main, if empty; a new one starts at main
	Merge     string // a branch to make the second parent
	Encoding  string
}

// AddCommits appends commits to a repository, which it creates if need be: bare if its name ends
// in ".git". The same commits give the same hashes anywhere.
func AddCommits(dir string, commits ...Commit) error {
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		if err := initRepository(dir); err != nil {
			return err
		}
	}
	listed, err := Git(dir, "", "for-each-ref", "--format=%(refname:short) %(objectname) %(committerdate:unix)", "refs/heads")
	if err != nil {
		return err
	}
	tips, clock := map[string]string{}, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for line := range strings.Lines(listed) {
		var branch, hash string
		var seconds int64
		if _, err := fmt.Sscan(line, &branch, &hash, &seconds); err != nil {
			return err
		}
		tips[branch], clock = hash, time.Unix(max(clock.Unix(), seconds), 0).UTC()
	}
	var stream strings.Builder
	for i, c := range commits {
		if clock = clock.Add(time.Hour); !c.At.IsZero() {
			clock = c.At
		}
		branch, message := cmp.Or(c.Branch, "main"), cmp.Or(c.Message, "Change something\n")
		date := fmt.Sprint(clock.Unix(), " ", clock.Format("-0700"))
		fmt.Fprintf(&stream, "commit refs/heads/%s\nmark :%d\nauthor %s %s\ncommitter %s %[4]s\n", branch, i+1, c.Author, date, cmp.Or(c.Committer, c.Author))
		if c.Encoding != "" {
			fmt.Fprintf(&stream, "encoding %s\n", c.Encoding)
		}
		fmt.Fprintf(&stream, "data %d\n%s\n", len(message), message)
		if parent := cmp.Or(tips[branch], tips["main"]); parent != "" {
			fmt.Fprintf(&stream, "from %s\n", parent)
		}
		if c.Merge != "" {
			fmt.Fprintf(&stream, "merge %s\n", tips[c.Merge])
		}
		tips[branch] = fmt.Sprint(":", i+1)
	}
	_, err = Git(dir, stream.String(), "fast-import", "--quiet")
	return err
}

func initRepository(dir string) error {
	args := []string{"init", "--quiet", "--template=", "--initial-branch=main", dir}
	if strings.HasSuffix(dir, ".git") {
		args = append(args, "--bare")
	}
	_, err := Git("", "", args...)
	return err
}

// Repository makes a repository with a work tree in a temporary directory.
func Repository(t testing.TB, commits ...Commit) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = AddCommits(dir, commits...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Git runs git in a directory, without the user's configuration.
func Git(dir, input string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, output)
	}
	return string(output), nil
}

// UnpackHistory makes the bare repository dir/NAME.git from a history in the corpus, unless it is
// there already, and returns its path.
func UnpackHistory(corpus, name, dir string) (string, error) {
	repo := filepath.Join(dir, name+".git")
	if _, err := os.Stat(repo); err == nil {
		return repo, nil
	}
	stream, err := exec.Command("xz", "--decompress", "--stdout", filepath.Join(corpus, "git", name+".history.xz")).Output()
	if err != nil {
		return "", fmt.Errorf("unpacking the history of %s: %w", name, err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(dir, "partial-*.git")
	if err != nil {
		return "", err
	}
	if err := initRepository(partial); err != nil {
		return "", err
	}
	if _, err := Git(partial, string(stream), "fast-import", "--quiet"); err != nil {
		return "", err
	}
	if err := os.Rename(partial, repo); err != nil && !errors.Is(err, fs.ErrExist) { // another test may have been quicker
		return "", err
	}
	return repo, os.RemoveAll(partial)
}

// HistoryDir keeps unpacked histories between runs.
var HistoryDir = filepath.Join(os.TempDir(), "whodid-histories")

// History returns a real project's repository from the corpus, or skips the test.
func History(t testing.TB, name string) string {
	t.Helper()
	repo, err := UnpackHistory(Corpus(t), name, HistoryDir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}
