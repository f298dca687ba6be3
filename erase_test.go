package whodid

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

var anonymous = regexp.MustCompile(`erased-[0-9a-f-]+|[0-9a-f]+@erased\.invalid`)

func counts(t *testing.T, db *DB) (rows []string) {
	for _, query := range []string{
		"SELECT kind, role, count(*), count(DISTINCT cntrb_id), count(DISTINCT ref) FROM activity GROUP BY 1, 2 ORDER BY 1, 2",
		"SELECT accounts, activities, authored, first_at, last_at FROM person ORDER BY 1, 2, 3, 4",
		"SELECT count(*) FROM email_message m JOIN email_message p ON p.message_id_header = m.in_reply_to AND p.message_id_header = m.thread_root_id",
		"SELECT count(*), count(linked_msg_id), count(linked_pull_request_id) FROM email_message",
		"SELECT organization, count(*), count(DISTINCT cntrb_id) FROM activity WHERE organization IS NOT NULL GROUP BY 1 ORDER BY 1",
	} {
		rows = append(rows, testenv.Rows(t, db, query)...)
	}
	return rows
}

func mustEqual(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n%s\nwant:\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func everything(t *testing.T, db *DB) []string {
	return append(settled(t, db), testenv.Snapshot(t, db, "messages", "email_message", "issues", "pull_requests", "cicd_pipelines", "decisions", "email_resolution")...)
}

func TestErasedPersonIsGoneAndStaysGone(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := newJanWorld(t, newDB())
		ctx, db := t.Context(), w.db
		if found := traces(storedBytes(t, db, w.location), janTraces); len(found) != len(janTraces) {
			t.Fatalf("before the erasure, the search finds only %v", found)
		}
		var log, users, mapping bytes.Buffer
		testenv.Must(t, errors.Join(db.ExportDecisions(ctx, &log), db.ExportUsers(ctx, &users), db.ExportMapping(ctx, &mapping)))
		before := counts(t, db)

		erase(t, db, "jan@kiln.example", ErasureOptions{})
		w.mustBeGone("after the erasure")
		mustEqual(t, "counts", counts(t, db), before)
		mustEqual(t, "other people's words", testenv.Rows(t, db,
			"SELECT count(*) FROM commits WHERE message LIKE '%found on Jan 5%Cc: Marie Jan <marie.jan@fern.example>%'"), []string{"1"})
		erased := everything(t, db)

		w.collect(CollectOptions{Full: true})
		w.importFiles()
		_, err := db.Heal(ctx)
		testenv.Must(t, err)
		added, err := db.ImportDecisions(ctx, &log)
		if testenv.Must(t, err); added != 0 {
			t.Errorf("the log from before the erasure added %d entries", added)
		}
		_, err = db.ImportUsers(ctx, &users, ImportOptions{By: tess})
		testenv.Must(t, err)
		_, err = db.ImportMapping(ctx, &mapping, ImportOptions{By: tess})
		testenv.Must(t, err)
		mustEqual(t, "after reading everything again", everything(t, db), erased)

		fork := filepath.Join(t.TempDir(), "fork")
		testenv.Must(t, os.CopyFS(fork, os.DirFS(w.repo)))
		testenv.Must(t, testenv.AddCommits(fork,
			testenv.Commit{Author: "Jantje <JAN@kiln.example>", Message: "More\n\nSigned-off-by: Jantje <jan@kiln.example>"},
			testenv.Commit{Author: "dw <7654321+renamed@users.noreply.github.com>", Message: "Yet more"},
			testenv.Commit{Author: bo, Message: "As Visser and @duskwalker said\n\nCo-authored-by: Jan Visser <jan.visser@new.example>"}))
		_, err = db.Collect(ctx, []string{fork}, CollectOptions{})
		testenv.Must(t, err)
		result, err := identity.NewTable(db.store.DB()).Ingest(ctx, identity.Rows([]identity.ResolutionRow{
			{Email: "Jan@kiln.example", Login: "somebody", Source: identity.SourceManual, ResolvedAt: noon(9)},
			{Email: "new@fern.example", Login: "DuskWalker", Source: identity.SourceLive, ResolvedAt: noon(9)},
			{Email: "ida@fern.example", Login: "ida", Source: identity.SourceLive, ResolvedAt: noon(9)},
		}))
		if testenv.Must(t, err); result != (identity.Result{Added: 1, Erased: 2}) {
			t.Errorf("ingest: %+v", result)
		}
		settled(t, db)
		w.mustBeGone("after more was collected")
		mustEqual(t, "his commits", testenv.Rows(t, db, `SELECT count(*), count(DISTINCT a.cntrb_id) FROM activity a JOIN contributors c ON c.cntrb_id = a.cntrb_id
			WHERE a.kind = 'commit' AND a.role = 'author' AND c.cntrb_full_name LIKE 'erased-%'`), []string{"5|1"})
		if found := traces(storedBytes(t, db, w.location), []string{"jantje"}); len(found) > 0 {
			t.Errorf("his new name is stored: %v", found)
		}
	})
}

func collectCommits(t *testing.T, db *DB, commits ...testenv.Commit) {
	t.Helper()
	_, err := db.Collect(t.Context(), []string{testenv.Repository(t, commits...)}, CollectOptions{})
	testenv.Must(t, err)
}

func TestErasureSparesNamesakesAndOrdinaryWords(t *testing.T) {
	db := open(t, testenv.SQLite(t))
	const will, namesake = "Will Stone <1+page@users.noreply.github.com>", "Will Stone <ws@fern.example>"
	collectCommits(t, db,
		testenv.Commit{Author: will, Message: "Will this page do?\n\nReviewed-by: " + namesake + "\nSigned-off-by: " + will},
		testenv.Commit{Author: "Will Stone <team@kiln.example>", Message: "Share"},
		testenv.Commit{Author: "Ida Frost <team@kiln.example>", Message: "Ask team@kiln.example"},
		testenv.Commit{Author: namesake, Message: "Will Stone will turn the page\n\nThanks, @page and @page-two. Stone is set in stone."})
	_, err := db.Split(t.Context(), tess, "1+page@users.noreply.github.com", "ws@fern.example")
	testenv.Must(t, err)
	_, err = db.Merge(t.Context(), tess, "@page", record.Signature("Will Stone", "team@kiln.example").PublicID(""))
	testenv.Must(t, err)
	erase(t, db, "@page", ErasureOptions{})
	settled(t, db)
	var got []string
	for _, row := range testenv.Rows(t, db, "SELECT author_name, author_email, message FROM commits ORDER BY authored_date") {
		got = append(got, strings.TrimSpace(anonymous.ReplaceAllString(row, "X")))
	}
	mustEqual(t, "commits", got, []string{
		"X|X|Will this page do?\n\nReviewed-by: " + namesake + "\nSigned-off-by: X <X>",
		"X|X|Share",
		"Ida Frost|team@kiln.example|Ask team@kiln.example",
		"Will Stone|ws@fern.example|Will Stone will turn the page\n\nThanks, @X and @page-two. Stone is set in stone.",
	})
}

func TestErasureLeavesASurnameThatOthersUseAsAWord(t *testing.T) {
	db := open(t, testenv.SQLite(t))
	collectCommits(t, db, testenv.Commit{Author: "Quilla Driver <q@kiln.example>"},
		testenv.Commit{Author: bo, Message: "Driver update: the driver that Quilla Driver wrote. Thanks, Quilla"})
	erase(t, db, "q@kiln.example", ErasureOptions{})
	message := testenv.Rows(t, db, "SELECT message FROM commits WHERE author_name = 'Bo Hale'")[0]
	if got := strings.TrimSpace(anonymous.ReplaceAllString(message, "X")); got != "Driver update: the driver that X wrote. Thanks, X" {
		t.Error(got)
	}
}

func TestErasureKeepsEmployersAndNoOtherDomain(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		location, ctx := newDB(), t.Context()
		db := open(t, location)
		const ida, raj, eva = "Ida Frost <ida@laptop7.fern.example>", "Raj Mehta <raj@gmail.com>", "Eva Lind <1+glazier@users.noreply.github.com>"
		collectCommits(t, db, testenv.Commit{Author: janAtWork}, testenv.Commit{Author: "Jan Visser <jan@ownplace.example>"},
			testenv.Commit{Author: bo}, testenv.Commit{Author: ida}, testenv.Commit{Author: raj}, testenv.Commit{Author: eva})
		_, err := db.Declare(ctx, tess, Declaration{Name: "Fern", Domains: []string{"fern.example"}})
		testenv.Must(t, err)
		_, err = db.ImportGitdm(ctx, "developers.txt", strings.NewReader("rm: raj!gmail.com\n\tMoss\nglazier: eva!unseen.example\n\tReed\n"), ImportOptions{By: tess})
		testenv.Must(t, err)
		const query = "SELECT organization, count(*) FROM activity WHERE role = 'author' GROUP BY 1 ORDER BY 2, lower(organization)"
		want := []string{"Fern|1", "Moss|1", "Reed|1", "kiln.example|3"}
		mustEqual(t, "before", testenv.Rows(t, db, query), want)
		for _, who := range []string{"Jan Visser", "Bo Hale", "Ida Frost", "Raj Mehta", "Eva Lind"} {
			erase(t, db, who, ErasureOptions{})
			mustEqual(t, "without "+who, testenv.Rows(t, db, query), want)
		}
		if found := traces(storedBytes(t, db, location), []string{"ownplace", "laptop7"}); len(found) > 0 {
			t.Errorf("more than the employers' domains is left: %v", found)
		}
	})
}

func TestErasureTakesACuratorsShortLogin(t *testing.T) {
	db := open(t, testenv.SQLite(t))
	collectCommits(t, db, testenv.Commit{Author: "Jan Visser <1+jv@users.noreply.github.com>"})
	_, err := db.Exclude(t.Context(), Curator{Name: "jv"}, "build@kiln.example")
	testenv.Must(t, err)
	erase(t, db, "@jv", ErasureOptions{})
	if by := testenv.Rows(t, db, "SELECT decided_by FROM decisions WHERE action = 'exclude'")[0]; !anonymous.MatchString(by) {
		t.Errorf("decided by %q", by)
	}
}

func TestACopyKeepsTheErasedOut(t *testing.T) {
	from, to := testenv.SQLite(t), testenv.SQLite(t)
	db := open(t, from)
	collectCommits(t, db, testenv.Commit{Author: janAtWork})
	erase(t, db, "Jan Visser", ErasureOptions{})
	_, err := Copy(t.Context(), from, to)
	testenv.Must(t, err)
	w := &janWorld{t: t, db: open(t, to), location: to}
	collectCommits(t, w.db, testenv.Commit{Author: janAtWork, Message: "Another"})
	w.mustBeGone("in the copy")
}

func TestLaterPeopleKeepTheirNamesAndLaterAccountsLoseTheirs(t *testing.T) {
	location := testenv.SQLite(t)
	db := open(t, location)
	collectCommits(t, db, testenv.Commit{Author: janAtWork})
	erase(t, db, "Jan Visser", ErasureOptions{})
	collectCommits(t, db, testenv.Commit{Author: "Piet Visser <visser@fern.example>", Message: "Signed-off-by: Piet Visser <visser@fern.example>"})
	mustEqual(t, "Piet", testenv.Rows(t, db, "SELECT author_name, author_email FROM commits WHERE message LIKE '%Piet Visser <visser@%'"),
		[]string{"Piet Visser|visser@fern.example"})

	run := func(ref string) []record.Activity {
		return []record.Activity{{Kind: record.Pipeline, Ref: ref, At: noon(1), Roles: []record.Role{{Name: record.Actor, Account: janOnGitHub}}}}
	}
	feed(t, db, Source{Kind: "github", Host: record.GitHubHost, Location: "https://github.com/kiln/glaze"},
		record.Batch{Accounts: []record.Account{{Key: janOnGitHub, Login: "duskwalker"}}, Activities: run("run:1")},
		record.Batch{Evidence: []record.Evidence{{Type: record.Attribution, Account: janOnGitHub, Value: "jan@kiln.example"}}},
		record.Batch{Accounts: []record.Account{{Key: janOnGitHub, Login: "duskwalker"}}, Activities: run("run:2")})
	if rows := strings.Join(settled(t, db), "\n"); strings.Contains(rows, "duskwalker") || strings.Contains(rows, "7654321") {
		t.Errorf("the forge said that the account is his, and it is still there:\n%s", rows)
	}
	mustEqual(t, "his activities", testenv.Rows(t, db, "SELECT activities FROM person WHERE name LIKE 'erased-%'"), []string{"3"})
}

func TestImportsAfterAnErasureLeaveThePersonOut(t *testing.T) {
	location := testenv.SQLite(t)
	w := &janWorld{t: t, db: open(t, location), location: location}
	collectCommits(t, w.db, testenv.Commit{Author: janAtWork, Committer: janAtHome}, testenv.Commit{Author: "Jan Visser <duskwalker@users.noreply.github.com>"})
	erase(t, w.db, "jan@kiln.example", ErasureOptions{})
	w.importFiles()
	imported := everything(t, w.db)
	w.mustBeGone("after the imports")
	w.importFiles()
	mustEqual(t, "after the same imports again", everything(t, w.db), imported)
}

func TestErasureIsAllOrNothing(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := newJanWorld(t, newDB())
		ctx, db := t.Context(), w.db
		plan, err := db.PlanErasure(ctx, "jan@kiln.example", ErasureOptions{})
		testenv.Must(t, err)
		before := everything(t, db)
		if _, err := db.Erase(ctx, Curator{}, plan); !errors.Is(err, ErrInvalid) { // it fails after every row was changed
			t.Fatalf("an erasure by nobody: %v", err)
		}
		mustEqual(t, "after a failed erasure", everything(t, db), before)

		// This is where a kill between the commit and the rewriting of the files leaves it.
		reading, done := make(chan struct{}), make(chan struct{})
		reader := make(chan error)
		go func() {
			reader <- db.store.View(ctx, func(r store.Reader) error {
				_, err := r.Sources(ctx)
				close(reading)
				<-done
				return err
			})
		}()
		<-reading
		testenv.Must(t, db.update(ctx, func(tx *store.Tx) error { return tx.Erase(ctx, plan.plan) }))
		health, err := open(t, w.location).Check(ctx)
		if testenv.Must(t, err); health.Sound() {
			t.Error("check passes while a reader keeps the old rows")
		}
		close(done)
		testenv.Must(t, <-reader)
		settled(t, open(t, w.location))
		w.mustBeGone("after the next command")
	})
}

func TestErasureRefusesAPlanThatIsOutOfDate(t *testing.T) {
	db, ctx := open(t, testenv.SQLite(t)), t.Context()
	collectCommits(t, db, testenv.Commit{Author: janAtWork}, testenv.Commit{Author: bo})
	plan, err := db.PlanErasure(ctx, "Jan Visser", ErasureOptions{})
	testenv.Must(t, err)
	_, err = db.Merge(ctx, tess, "Jan Visser", "Bo Hale")
	testenv.Must(t, err)
	if _, err := db.Erase(ctx, tess, plan); !errors.Is(err, ErrConflict) {
		t.Errorf("got %v", err)
	}
}

func TestErasedIDsAreRandom(t *testing.T) {
	var ids []string
	for range 2 {
		db := open(t, testenv.SQLite(t))
		collectCommits(t, db, testenv.Commit{Author: "Jan Visser <7654321+duskwalker@users.noreply.github.com>"})
		erase(t, db, "Jan Visser", ErasureOptions{})
		ids = append(ids, testenv.Rows(t, db, "SELECT id FROM accounts UNION ALL SELECT cntrb_id FROM contributors")...)
	}
	if slices.Sort(ids); len(ids) != 8 || len(slices.Compact(ids)) != 8 {
		t.Errorf("two databases share ids: %v", ids)
	}
}
