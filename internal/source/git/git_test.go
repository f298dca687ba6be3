package git

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// collect returns all batches of a run as one.
func collect(t *testing.T, dir, cursor string) record.Batch {
	t.Helper()
	all := record.Batch{Cursor: cursor}
	err := Collector{Location: dir}.Collect(t.Context(), cursor, func(b record.Batch) error {
		all.Activities, all.Evidence = append(all.Activities, b.Activities...), append(all.Evidence, b.Evidence...)
		all.Cursor, all.Complete = b.Cursor, b.Complete
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	output, err := testenv.Git(dir, "", args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func TestTrailers(t *testing.T) {
	for message, want := range map[string][]string{
		"Fix\n\nSigned-off-by: Bo Hale <bo@kiln.example>\nACKED-BY:Jo Penn<jo@kiln.example> # docs\r\n": {
			"signer Bo Hale|bo@kiln.example", "acker Jo Penn|jo@kiln.example"},
		"Fix\nTested-by : bo@kiln.example\nReported-by: Jo Penn":                                                   {"tester |bo@kiln.example", "reporter Jo Penn|"},
		"Fix\n\nReviewed-by: Hale, Bo <bo@kiln.example>, Jo <jo@kiln.example":                                      {"reviewer Hale, Bo|bo@kiln.example", "reviewer Jo|jo@kiln.example"},
		"Squash\n\n* one\n\nCloses: 7\nCo-authored-by: Bo <bo@kiln.example>\n\n* two":                              {"co-author Bo|bo@kiln.example"},
		"Signed-off-by: Bo <bo@kiln.example>":                                                                      nil,
		"Docs\n\nEnd each message with\nSigned-off-by: You <you@kiln.example>\n\nThanks.":                          nil,
		"Revert\n\n    Signed-off-by: Bo <bo@kiln.example>\n> Acked-by: Jo <jo@kiln.example>":                      nil,
		"Fix\n\nReported-by: https://bugs.kiln.example/7\nTested-by: running all of it twice on Monday\nAcked-by:": nil,
	} {
		var got []string
		for _, role := range appendTrailers(nil, message, signatures{}) {
			got = append(got, string(role.Name)+" "+strings.ReplaceAll(role.Account.Key, "\x00", "|"))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", message, diff)
		}
	}
}

func TestUserConfigurationDoesNotChangeWhatIsRead(t *testing.T) {
	message := "Fix\n\n" + strings.Repeat("A long line.\n", 400_000)
	dir := testenv.Repository(t, testenv.Commit{Author: "René Roy <rene@kiln.example>", Message: message})
	for _, setting := range [][2]string{{"i18n.logOutputEncoding", "ISO-8859-1"}, {"log.date", "relative"}, {"color.ui", "always"}, {"log.decorate", "full"}} {
		git(t, dir, "config", setting[0], setting[1])
	}
	t.Setenv("GIT_DIR", filepath.Join(testenv.Repository(t, testenv.Commit{Author: "Bo Hale <bo@kiln.example>"}), ".git"))
	commits := collect(t, dir, "").Activities
	if len(commits) != 1 || commits[0].Body != message || commits[0].Roles[0].Account != record.Signature("René Roy", "rene@kiln.example") {
		t.Errorf("read %d commits, or not the one that was written", len(commits))
	}
}

func TestMailmapsAreReadInGitsOrder(t *testing.T) {
	dir := testenv.Repository(t, testenv.Commit{Author: "Bo <bo@kiln.example>"})
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	refs := func() (refs []string) {
		for _, line := range collect(t, dir, "").Evidence {
			refs = append(refs, line.Ref)
		}
		return refs
	}
	write("names", "# Names <x>\n\nBo Hale <bo@kiln.example>\r\n")
	if err := os.Symlink("names", filepath.Join(dir, ".mailmap")); err != nil {
		t.Fatal(err)
	}
	if got := refs(); got != nil {
		t.Errorf("a symbolic link gave %v", got)
	}
	if err := os.Remove(filepath.Join(dir, ".mailmap")); err != nil {
		t.Fatal(err)
	}
	write(".mailmap", "B. Hale <bo@kiln.example>")
	git(t, dir, "add", "names")
	git(t, dir, "config", "mailmap.blob", ":names")
	git(t, dir, "config", "mailmap.file", "names")
	if diff := cmp.Diff([]string{".mailmap:1", ":names:3", "names:3"}, refs()); diff != "" {
		t.Error(diff)
	}
}

func TestAnInterruptedRunIsFollowedByAWholeOne(t *testing.T) {
	dir := testenv.Repository(t, testenv.Commit{Author: "Bo Hale <bo@kiln.example>"})
	cursor := collect(t, dir, "").Cursor
	if err := testenv.AddCommits(dir, slices.Repeat([]testenv.Commit{{Author: "Jo Penn <jo@kiln.example>", Branch: "topic"}}, firstBatch+1)...); err != nil {
		t.Fatal(err)
	}
	interrupted := errors.New("interrupted")
	err := Collector{Location: dir}.Collect(t.Context(), cursor, func(b record.Batch) error {
		cursor = b.Cursor
		return interrupted
	})
	if !errors.Is(err, interrupted) {
		t.Fatal(err)
	}
	git(t, dir, "branch", "-D", "topic")
	if next := collect(t, dir, cursor); !next.Complete {
		t.Error("the commits of the deleted branch would stay")
	}
}

func TestCloningNeverAsksForCredentials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="kiln"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	askpass := filepath.Join(t.TempDir(), "askpass")
	if err := os.WriteFile(askpass, []byte("#!/bin/sh\ntouch \"$0.asked\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_ASKPASS", askpass)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_, _, err := Cache{Dir: t.TempDir()}.Fetch(t.Context(), server.URL+"/glaze.git")
	if _, asked := os.Stat(askpass + ".asked"); err == nil || asked == nil {
		t.Fatalf("the clone ended with %v, and looking for a prompt with %v", err, asked)
	}
	if !strings.Contains(err.Error(), "needs a token") {
		t.Errorf("the error does not say what to do: %v", err)
	}
}

func TestACommitFromSubversionTellsNoTimeZone(t *testing.T) {
	const converted = "Fix\n\ngit-svn-id: svn://svn.kiln.example/trunk@7 0b5e55ed-0000-0000-0000-000000000000"
	noon := time.Date(2009, 5, 1, 12, 0, 0, 0, time.UTC)
	for message, known := range map[string]bool{converted: false, "Fix": true} {
		dir := testenv.Repository(t, testenv.Commit{Author: "bhale <bhale@kiln.example>", At: noon, Message: message})
		if zone := collect(t, dir, "").Activities[0].Roles[0].Zone; zone != (record.Zone{Known: known}) {
			t.Errorf("%q has the zone %+v", message, zone)
		}
	}
}

// Random branches and merges, read at random moments, must give what git itself says each merge brought in.
func TestPullLoginsAgreeWithGitInAnyBatching(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		dir := testenv.Repository(t, testenv.Commit{Author: "Root <root@kiln.example>"})
		branches, cursor := []string{"main"}, ""
		var got, want []string
		for round := range 5 {
			var commits []testenv.Commit
			for i := range 12 {
				c := testenv.Commit{Author: fmt.Sprintf("A%d <a@kiln.example>", round*12+i), Branch: branches[random.IntN(len(branches))]}
				if other := branches[random.IntN(len(branches))]; other != c.Branch && random.IntN(2) == 0 {
					c.Merge, c.Message = other, "Merge pull request #1 from "+other+"/topic\n"
				} else if random.IntN(5) == 0 {
					c.Branch = fmt.Sprint("b", len(branches))
					branches = append(branches, c.Branch)
				}
				commits = append(commits, c)
			}
			if err := testenv.AddCommits(dir, commits...); err != nil {
				t.Fatal(err)
			}
			batch := collect(t, dir, cursor)
			for _, e := range batch.Evidence {
				name, _ := e.Account.NameAndEmail()
				got = append(got, e.Ref+" "+name)
			}
			cursor = batch.Cursor
		}
		for merge := range strings.FieldsSeq(git(t, dir, "rev-list", "--merges", "--branches")) {
			for name := range strings.FieldsSeq(git(t, dir, "log", "--no-merges", "--format=%an", merge+"^1.."+merge+"^2")) {
				want = append(want, merge+" "+name)
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
			t.Errorf("seed %d, %d ties: %s", seed, len(want), diff)
		}
	}
}
