package whodid

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/testenv"
)

func exportDataset(t *testing.T, db *DB, dir string, options DatasetOptions) map[string][]byte {
	t.Helper()
	_, err := db.ExportDataset(t.Context(), dir, options)
	testenv.Must(t, err)
	entries, err := os.ReadDir(dir)
	testenv.Must(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		testenv.Must(t, err)
	}
	return files
}

// csvColumns returns some columns of each row, as sorted lines.
func csvColumns(t *testing.T, file []byte, names ...string) (lines []string) {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	testenv.Must(t, err)
	for _, row := range rows[1:] {
		var cells []string
		for _, name := range names {
			cells = append(cells, row[slices.Index(rows[0], name)])
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	slices.Sort(lines)
	return lines
}

func TestDatasetAgreesWithTheViewsAndCanBeRebuilt(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w, ctx := newJanWorld(t, newDB()), t.Context()
		chain := writeFile(t, filepath.Join(t.TempDir(), "chain.mbox"), mboxOf(
			[4]string{bo, "a@x", "Subject: A", "a"}, [4]string{janAtWork, "b@x", "In-Reply-To: <a@x>", "b"}, [4]string{bo, "c@x", "In-Reply-To: <b@x>", "c"},
			[4]string{bo, "d@x", "In-Reply-To: <e@x>", "d"}, [4]string{bo, "e@x", "In-Reply-To: <d@x>", "e"}))
		_, err := w.db.Collect(ctx, []string{chain}, CollectOptions{})
		testenv.Must(t, err)
		files := exportDataset(t, w.db, t.TempDir(), DatasetOptions{})
		mustEqual(t, "activity", csvColumns(t, files["activity.csv"], "kind", "ref", "role", "account_id", "cntrb_id", "occurred_at", "source", "organization"),
			slices.Sorted(slices.Values(testenv.Rows(t, w.db,
				"SELECT kind, ref, role, account_id, COALESCE(cntrb_id, ''), occurred_at, source, COALESCE(organization, '') FROM activity"))))
		threads := csvColumns(t, files["activity.csv"], "ref", "thread_id", "reply_to")
		for _, want := range []string{
			"mail:a@x|mail:a@x|", "mail:c@x|mail:a@x|mail:b@x", "mail:3@jira.example|jira:JiraIssue:jira.example:1|",
			"mail:4@gitbox.example|github:GithubPullRequest:1:1|", "github:GithubPrComment:1:2|github:GithubPullRequest:1:1|github:GithubPullRequest:1:1",
		} {
			if !slices.Contains(threads, want) {
				t.Errorf("no %s in\n%s", want, strings.Join(threads, "\n"))
			}
		}
		var graph bytes.Buffer
		testenv.Must(t, w.db.ExportNetwork(ctx, &graph, Period{}))
		var edges []string
		for _, m := range regexp.MustCompile(`source="(.*?)" target="(.*?)">\s*<data key="weight">(\d+)`).FindAllStringSubmatch(graph.String(), -1) {
			edges = append(edges, strings.Join(m[1:], "|"))
		}
		if mustEqual(t, "edges", csvColumns(t, files["edges.csv"], "cntrb_id", "other_cntrb_id", "weight"), edges); len(edges) == 0 {
			t.Error("there are no edges")
		}
		if names := csvColumns(t, files["accounts.csv"], "name"); slices.Contains(names, "Jan Visser") || !slices.Contains(names, "J. Visser") {
			t.Errorf("his preferred name is not what accounts show: %v", names)
		}
		head, err := testenv.Git(w.repo, "", "rev-parse", "main")
		if testenv.Must(t, err); !bytes.Contains(files["manifest.json"], []byte(`"`+strings.TrimSpace(head)+`"`)) {
			t.Errorf("the head is not in %s", files["manifest.json"])
		}

		again := &janWorld{t: t, db: open(t, newDB()), repo: w.repo, mbox: w.mbox, jira: w.jira}
		again.collect(CollectOptions{})
		_, err = again.db.Collect(ctx, []string{chain}, CollectOptions{})
		testenv.Must(t, err)
		_, err = again.db.ImportDecisions(ctx, bytes.NewReader(files["decisions.jsonl"]))
		testenv.Must(t, err)
		rebuilt := exportDataset(t, again.db, t.TempDir(), DatasetOptions{})
		for _, name := range []string{"activity.csv", "edges.csv"} {
			mustEqual(t, name+", rebuilt", []string{string(rebuilt[name])}, []string{string(files[name])})
		}
	})
}

func TestPseudonymousDatasetHoldsNothingOfTheOriginal(t *testing.T) {
	w, dir := newJanWorld(t, testenv.SQLite(t)), t.TempDir()
	options := DatasetOptions{Pseudonymize: true, Secret: "sixteen or more characters"}
	plain := exportDataset(t, w.db, dir, DatasetOptions{})
	masked := exportDataset(t, w.db, dir, options)
	raw := slices.Concat(janTraces, []string{"hale", "kiln", "fern", "example", "tess", "12:00", "@", "/tmp"},
		testenv.Rows(t, w.db, "SELECT ref FROM activity UNION SELECT id FROM accounts UNION SELECT cntrb_id FROM contributors"))
	for i := range raw {
		raw[i] = strings.ToLower(raw[i])
	}
	// Seven digits can be in a pseudonym by chance.
	if found := traces(masked, slices.DeleteFunc(raw, func(text string) bool { return text == "7654321" })); len(found) > 0 {
		t.Errorf("found %v", found)
	}
	mustEqual(t, "roles", csvColumns(t, masked["activity.csv"], "kind", "role"), csvColumns(t, plain["activity.csv"], "kind", "role"))
	for column, file := range map[string]string{"cntrb_id": "people.csv", "account_id": "accounts.csv"} {
		for _, id := range csvColumns(t, masked["activity.csv"], column) {
			if id != "" && !slices.Contains(csvColumns(t, masked[file], column), id) {
				t.Errorf("%s is not in %s", id, file)
			}
		}
	}
	if lines := strings.Split(strings.TrimSpace(string(masked["activity.csv"])), "\n")[1:]; !slices.IsSorted(lines) {
		t.Error("the order of the rows tells the time of day")
	}
	if fmt.Sprint(exportDataset(t, w.db, t.TempDir(), options)) != fmt.Sprint(masked) {
		t.Error("one secret gave two datasets")
	}
	other := exportDataset(t, w.db, t.TempDir(), DatasetOptions{Pseudonymize: true, Domains: true})
	if found := traces(other, csvColumns(t, masked["people.csv"], "cntrb_id")); len(found) > 0 {
		t.Errorf("another secret gave the same ids: %v", found)
	}
	if !slices.Contains(csvColumns(t, other["accounts.csv"], "domain"), "kiln.example") {
		t.Errorf("the domains were asked for: %s", other["accounts.csv"])
	}
}

func TestDatasetRefusesWhatWouldBeUnsafe(t *testing.T) {
	db, dir := open(t, testenv.SQLite(t)), t.TempDir()
	for _, options := range []DatasetOptions{{Pseudonymize: true, Secret: "short"}, {Secret: "sixteen or more characters"}, {Domains: true}} {
		if _, err := db.ExportDataset(t.Context(), dir, options); !errors.Is(err, ErrInvalid) {
			t.Errorf("%+v: %v", options, err)
		}
	}
	own := writeFile(t, filepath.Join(dir, "people.csv"), "mine")
	_, err := db.ExportDataset(t.Context(), dir, DatasetOptions{})
	if text, _ := os.ReadFile(own); err == nil || string(text) != "mine" {
		t.Errorf("somebody's own file became %q: %v", text, err)
	}
}
