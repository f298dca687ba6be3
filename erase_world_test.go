package whodid

import (
	"bytes"
	"database/sql"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

const (
	janAtWork = "Jan Visser <jan@kiln.example>"
	janAtHome = "Jan Vissér <jv1984@moss.example>"
	bo        = "Bo Hale <bo@kiln.example>"
)

var (
	janOnGitHub = record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: "7654321"}
	boOnGitHub  = record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: "8"}
	// janTraces is what must be nowhere after his erasure, in lower case.
	janTraces = []string{
		"visser", "vissér", "jan@kiln", "jan at kiln", "jan%40kiln", "jv1984", "duskwalker", "7654321", "jannie", "oldjan", "johannes v", "emp-4711",
		"utrecht", "unseen", "netherlands", "nightowl", "aaaaaaaa1111", "bbbbbbbb2222", "cccccccc3333", janOnGitHub.UUID().String(), record.Signature("Jan Visser", "jan@kiln.example").UUID().String(),
	}
)

const janInSortingHat = `{"blacklist": ["jv1984@moss.example"], "organizations": {}, "uidentities": {"aaaaaaaa11111111111111111111111111111111": {
	"uuid": "aaaaaaaa11111111111111111111111111111111",
	"profile": {"name": "Jan Visser", "email": "jan@kiln.example", "country": {"alpha3": "NLD", "code": "NL", "name": "Netherlands"}},
	"enrollments": [{"organization": "Kiln", "start": "2010-01-01T00:00:00", "end": "2015-01-01T00:00:00"}],
	"identities": [
		{"id": "bbbbbbbb22222222222222222222222222222222", "source": "git", "name": "Jan Visser", "email": "jan@kiln.example"},
		{"id": "cccccccc33333333333333333333333333333333", "source": "slack", "username": "nightowl"}]}}}`

// janWorld has Jan Visser in git, mail, GitHub, Jira and every kind of import and decision.
type janWorld struct {
	t                *testing.T
	db               *DB
	location         string
	repo, mbox, jira string
}

func noon(day int) time.Time { return time.Date(2024, 3, day, 12, 0, 0, 0, time.UTC) }

func mboxOf(messages ...[4]string) string {
	var mbox strings.Builder
	for i, m := range messages {
		fmt.Fprintf(&mbox, "From x Fri Mar  1 12:00:00 2024\nFrom: %s\nDate: %s\nMessage-ID: <%s>\nList-Post: <mailto:dev@kiln.example>\n%s\n\n%s\n\n",
			m[0], noon(i+1).Format(time.RFC1123Z), m[1], m[2], m[3])
	}
	return mbox.String()
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func newJanWorld(t *testing.T, location string) *janWorld {
	w, dir := &janWorld{t: t, db: open(t, location), location: location}, t.TempDir()
	w.repo = testenv.Repository(t,
		testenv.Commit{Author: janAtWork, Message: "KILN-1 Fire the kiln\n\nSigned-off-by: " + janAtWork},
		testenv.Commit{Author: janAtHome, Committer: janAtWork, Message: "Cool it"},
		testenv.Commit{Author: "duskwalker <7654321+duskwalker@users.noreply.github.com>", Branch: "glaze", Message: "Glaze"},
		testenv.Commit{Author: bo, Merge: "glaze", Message: "Merge pull request #1 from duskwalker/glaze"},
		testenv.Commit{Author: bo, Message: "Mend what VISSER, Jan found on Jan 5\n\nReviewed-by: " + janAtWork +
			"\nLink: https://lore.example/r/20240301120000.123-1-jan%40kiln.example\nCc: Marie Jan <marie.jan@fern.example>"})
	writeFile(t, filepath.Join(w.repo, ".mailmap"), janAtWork+" <jv1984@moss.example>\n"+janAtWork+" Jannie <oldjan@gone.example>\n"+bo+" <hale@fern.example>\n")
	const patch = "20240301120000.123-1-jan@kiln.example"
	w.mbox = writeFile(t, filepath.Join(dir, "dev.mbox"), mboxOf(
		[4]string{"jan at kiln.example (Jan Visser)", patch, "Subject: [PATCH] Fire", "From: =?UTF-8?q?Jan=20Viss=C3=A9r?= <jv1984@moss.example>\n\nPlease.\n-- \nJan"},
		[4]string{bo, "2@kiln.example", "Subject: Re: Jan Visser's patch\nIn-Reply-To: <" + patch + ">\nReferences: <" + patch + ">",
			"Jan Visser <jan at kiln.example> wrote:\n> Please.\n\nAsk Jan\nVisser, or Jannie <oldjan@gone.example>."},
		[4]string{`"Jan Visser (Jira)" <jira@apache.org>`, "3@jira.example", "Subject: [jira] [Commented] (KILN-1) Too hot",
			"[ https://jira.example/browse/KILN-1?focusedCommentId=11 ]\n\nJan Visser commented on KILN-1:\n\nIt is."},
		[4]string{"GitBox <git@apache.org>", "4@gitbox.example", "Subject: [GitHub] [glaze] duskwalker opened a new pull request #1: Glaze",
			"duskwalker opened a new pull request #1: Glaze\nURL: https://github.com/kiln/glaze/pull/1"}))
	jan, hale := &jiratest.User{Key: "jvisser", Name: "jvisser", DisplayName: "Jan Visser", Email: "jan@kiln.example"}, &jiratest.User{Key: "bo", Name: "bo", DisplayName: "Bo Hale"}
	w.jira = writeFile(t, filepath.Join(dir, "kiln.json"), jiratest.Export("https://jira.example", &jiratest.Issue{
		ID: 1, Key: "KILN-1", Summary: "Too hot for jvisser", Status: "Open", Category: "new", Reporter: jan, Created: noon(1), Updated: noon(4),
		Comments: []jiratest.Comment{{ID: 11, Author: jan, At: noon(3), Body: "It is."}, {ID: 12, Author: hale, At: noon(4), Body: "[~jvisser] thanks"}},
	}))
	w.collect(CollectOptions{})
	w.importFiles()
	ctx := t.Context()
	for _, decide := range []func() (Decision, error){
		func() (Decision, error) {
			return w.db.Merge(ctx, Curator{Name: "Jan Visser", Reason: "Jan Visser said so"}, "jan@kiln.example", "@duskwalker")
		},
		func() (Decision, error) { return w.db.Split(ctx, tess, "jv1984@moss.example", "bo@kiln.example") },
		func() (Decision, error) { return w.db.Exclude(ctx, tess, "jvisser") },
		func() (Decision, error) { return w.db.Undo(ctx, tess, 0) },
		func() (Decision, error) { return w.db.Prefer(ctx, tess, "jan@kiln.example", "Johannes Vee", "") },
		func() (Decision, error) { return w.db.Prefer(ctx, tess, "jan@kiln.example", "J. Visser", "") },
		func() (Decision, error) {
			return w.db.Affiliate(ctx, tess, "@duskwalker", Employment{Organization: "Fern"})
		},
	} {
		_, err := decide()
		testenv.Must(t, err)
	}
	_, err := w.db.CreateToken(ctx, "jvisser", ReadOnly)
	testenv.Must(t, err)
	return w
}

func (w *janWorld) collect(options CollectOptions) {
	_, err := w.db.Collect(w.t.Context(), []string{w.repo, w.mbox, w.jira}, options)
	testenv.Must(w.t, err)
	const repo, pull = "github:GithubRepo:github.com:5", "github:GithubPullRequest:github.com:1"
	source := Source{Kind: "github", Host: record.GitHubHost, Location: "https://github.com/kiln/glaze", Options: "{}"}
	feed(w.t, w.db, source, record.Batch{
		Accounts: []record.Account{
			{Key: janOnGitHub, Login: "duskwalker", Name: "Jan Visser", Location: "Utrecht", AvatarURL: "https://avatars.example/u/7654321", SeenAt: noon(1)},
			{Key: boOnGitHub, Login: "bohale", Name: "Bo Hale", SeenAt: noon(1)},
		},
		Activities: []record.Activity{
			{Kind: record.PullRequest, Ref: pull, At: noon(1), Title: "Glaze", URL: "https://github.com/kiln/glaze/pull/1", Body: "See https://github.com/duskwalker/notes",
				Roles: []record.Role{{Name: record.Author, Account: janOnGitHub}}, Pull: &record.PullDetail{Repo: repo, Number: 1, HeadBranch: "duskwalker-patch-1"}},
			{Kind: record.Message, Ref: "github:GithubPrComment:github.com:2", At: noon(2), Body: "@duskwalker thanks",
				Roles: []record.Role{{Name: record.Author, Account: boOnGitHub}}, Comment: &record.CommentDetail{Kind: record.Conversation, Repo: repo, Parent: pull, PlatformID: 2}},
			{Kind: record.Pipeline, Ref: "github:GithubRun:github.com:3", At: noon(2), Title: "Merge from duskwalker/glaze",
				Roles: []record.Role{{Name: record.Actor, Account: janOnGitHub}}, Run: &record.RunDetail{Repo: repo, Branch: "duskwalker/glaze"}},
		},
		Evidence: []record.Evidence{{Type: record.Attribution, Account: janOnGitHub, Value: "jv1984@moss.example", Detail: "commit", At: noon(1)}},
		Cursor:   `{"next":"duskwalker"}`,
	})
	testenv.Must(w.t, w.db.store.Update(w.t.Context(), func(tx *store.Tx) error {
		source, _, err := tx.FindSource(w.t.Context(), source.Kind, source.Location)
		testenv.Must(w.t, err)
		return tx.FinishRun(w.t.Context(), source.ID, noon(5), "no answer for jan@kiln.example", []string{"@duskwalker has no profile"})
	}))
	testenv.Must(w.t, w.db.Resolve(w.t.Context()))
}

func (w *janWorld) importFiles() {
	ctx, options := w.t.Context(), ImportOptions{By: tess}
	_, err := w.db.ImportUsers(ctx, strings.NewReader("Id,Name,Email,TeamIds\nemp-4711,Jan Visser,jan@kiln.example,\nemp-2,Bo Hale,bo@kiln.example,\n"), options)
	testenv.Must(w.t, err)
	_, err = w.db.ImportMapping(ctx, strings.NewReader("Id,Email,FullName,UserName,AvatarUrl,Organization,CreatedDate,Status,UserId\n"+
		"gitlab:GitlabAccount:1:97654321,,Jan Visser,jvisser,https://avatars.example/jvisser,,,,emp-4711\n"), options)
	testenv.Must(w.t, err)
	_, err = w.db.ImportResolutions(ctx, strings.NewReader("email,login,resolved_at\njan@kiln.example,duskwalker,2024-01-01\n"+
		"jannie@elsewhere.example,duskwalker,2024-01-01\nbo@kiln.example,bohale,2024-01-01\n"), options)
	testenv.Must(w.t, err)
	_, err = w.db.ImportMailmap(ctx, "people.map", strings.NewReader(janAtWork+" <jannie@elsewhere.example>\n"+bo+" <b@moss.example>\n"), options)
	testenv.Must(w.t, err)
	_, err = w.db.ImportSortingHat(ctx, "hat.json", strings.NewReader(janInSortingHat), options)
	testenv.Must(w.t, err)
	_, err = w.db.ImportGitdm(ctx, "developers_affiliations.txt", strings.NewReader("duskwalker: jan!kiln.example, unseen!moss.example\n\tMoss until 2020-01-01\n"), options)
	testenv.Must(w.t, err)
	testenv.Must(w.t, w.db.ImportRules(ctx, strings.NewReader("human email jan@kiln.example\n")))
}

func erase(t *testing.T, db *DB, who string, options ErasureOptions) {
	t.Helper()
	plan, err := db.PlanErasure(t.Context(), who, options)
	testenv.Must(t, err)
	_, err = db.Erase(t.Context(), tess, plan)
	testenv.Must(t, err)
}

// storedBytes is all that a database keeps, by file or table, whichever tables there are: SQLite's
// files, or each of PostgreSQL's tables and indexes as a file, and the rows as text, since files compress.
func storedBytes(t *testing.T, db *DB, location string) map[string][]byte {
	t.Helper()
	stored := map[string][]byte{}
	if !store.IsPostgres(location) {
		files, err := filepath.Glob(location + "*")
		testenv.Must(t, err)
		for _, file := range files {
			stored[filepath.Base(file)], err = os.ReadFile(file)
			testenv.Must(t, err)
		}
		return stored
	}
	_, err := db.store.DB().ExecContext(t.Context(), "CHECKPOINT")
	testenv.Must(t, err)
	for _, line := range testenv.Rows(t, db, `SELECT c.relname, c.relkind, encode(pg_read_binary_file(pg_relation_filepath(c.oid)), 'hex') FROM pg_class c
		WHERE c.relkind IN ('r', 'i', 't') AND EXISTS (
			SELECT 1 FROM pg_class own WHERE own.relnamespace = current_schema()::text::regnamespace AND c.oid IN (own.oid, own.reltoastrelid))`) {
		cells := strings.Split(line, "|")
		stored[cells[0]], err = hex.DecodeString(cells[2])
		testenv.Must(t, err)
		if cells[1] == "r" {
			var rows sql.NullString
			testenv.Must(t, db.store.DB().QueryRowContext(t.Context(), "SELECT string_agg(t::text, ' ') FROM "+cells[0]+" t").Scan(&rows))
			stored[cells[0]+" as text"] = []byte(rows.String)
		}
	}
	stored["statistics"] = []byte(strings.Join(testenv.Rows(t, db, "SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats WHERE schemaname = current_schema()"), " "))
	stored["functions"] = []byte(strings.Join(testenv.Rows(t, db, "SELECT prosrc FROM pg_proc WHERE pronamespace = current_schema()::text::regnamespace"), " "))
	return stored
}

// traces returns, for each of some texts that is found, where that is.
func traces(stored map[string][]byte, texts []string) map[string]string {
	found := map[string]string{}
	for name, content := range stored {
		content = bytes.ToLower(content)
		for _, text := range texts {
			if at := bytes.Index(content, []byte(text)); at >= 0 {
				found[text] += fmt.Sprintf("\n%s: %q", name, content[max(0, at-40):min(len(content), at+40)])
			}
		}
	}
	return found
}

func (w *janWorld) mustBeGone(when string) {
	w.t.Helper()
	for text, where := range traces(storedBytes(w.t, w.db, w.location), janTraces) {
		w.t.Errorf("%s, %q is in%s", when, text, where)
	}
}
