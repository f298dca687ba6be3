package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// openWithLists returns a database that has collected a message from each list, and the mbox.
func openWithLists(t *testing.T, location string, lists []string) (*whodid.DB, string) {
	t.Helper()
	var mbox strings.Builder
	for i, list := range lists {
		fmt.Fprintf(&mbox, "From x Mon May  3 09:00:00 2021\nList-Post: <mailto:%s>\nMessage-ID: <%d>\n\n", list, i)
	}
	path := filepath.Join(t.TempDir(), "lists.mbox")
	if err := os.WriteFile(path, []byte(mbox.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	db, err := whodid.Open(t.Context(), location, whodid.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if _, err := db.Collect(t.Context(), []string{path}, whodid.CollectOptions{}); err != nil {
		t.Fatal(err)
	}
	return db, path
}

// automationAmong asks SQL which of the addresses are automation.
func automationAmong(t *testing.T, db *whodid.DB, addresses ...string) []bool {
	t.Helper()
	rows := make([]string, len(addresses))
	for i, address := range addresses {
		rows[i] = fmt.Sprintf("(%d, '%s')", i, strings.ReplaceAll(address, "'", "''"))
	}
	query := "WITH given (n, address) AS (VALUES " + strings.Join(rows, ", ") + ") SELECT is_automation_email(address) FROM given ORDER BY n"
	answers := testenv.Rows(t, db, query)
	verdicts := make([]bool, len(addresses))
	for i, answer := range answers {
		verdicts[i] = answer == "1"
	}
	return verdicts
}

func TestAutomationFunctionAgreesWithTheRules(t *testing.T) {
	const userRules = "bot email *@öfen.example\nhuman email jira@kiln.example\nrelay email o'100%_$1\\*@kiln.example\n"
	rules, err := automation.Load(userRules)
	if err != nil {
		t.Fatal(err)
	}
	lists := []string{"dev@kiln.example", "glasür@kiln.example"}
	addresses := append([]string{"", "ann@kiln.example", "dev@fern.example", " DEV@kiln.example", "GLASÜR@kiln.example"}, lists...)
	nearMiss := strings.NewReplacer("_", "x", "%", "x", `\`, "")
	for _, rule := range rules.EmailRules() {
		for _, filler := range []string{"", "x", "kiln.example"} {
			address := strings.ReplaceAll(rule.Pattern, "*", filler)
			addresses = append(addresses, address, "\u00a0"+strings.ToUpper(address)+"\t", "x"+address, address+"x", nearMiss.Replace(address))
		}
	}
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db, mbox := openWithLists(t, newDB(), lists)
		if got := automationAmong(t, db, "jira@kiln.example", "ci@öfen.example", "ann@öfen.example"); !slices.Equal(got, []bool{true, true, false}) {
			t.Errorf("the built-in rules give %v", got)
		}
		if err := db.ImportRules(t.Context(), strings.NewReader(userRules)); err != nil {
			t.Fatal(err)
		}
		for i, got := range automationAmong(t, db, addresses...) {
			if address := addresses[i]; got != (rules.IsAutomationEmail(address) || slices.Contains(lists, record.FoldAddress(address))) {
				t.Errorf("%q gives %v", address, got)
			}
		}
		if null := testenv.Rows(t, db, "SELECT IS_AUTOMATION_EMAIL(NULL)"); null[0] != "0" {
			t.Errorf("NULL gives %q", null)
		}
		if _, err := db.EnableSource(t.Context(), mbox, false); err != nil || automationAmong(t, db, lists[0])[0] {
			t.Errorf("a disabled source still names a list, or error %v", err)
		}
	})
}

func TestAutomationFunctionIsParallelSafeAndIndexed(t *testing.T) {
	url, lists := testenv.Postgres(t), make([]string, 800)
	for i := range lists {
		lists[i] = fmt.Sprintf("list%d@kiln.example", i)
	}
	openWithLists(t, url, lists)
	db, err := sql.Open("pgx", url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	tx, err := db.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tx.Rollback()
	const calls = 20
	var found, rowsRead int
	var parallel string
	for _, step := range []struct {
		query string
		into  any
	}{
		{fmt.Sprintf("SELECT count(*) FROM generate_series(1, %d) n WHERE is_automation_email('list' || n * 60 || '@kiln.example')", calls), &found},
		{"SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'evidence'", &rowsRead},
		{"SELECT proparallel::text FROM pg_proc WHERE proname = 'is_automation_email'", &parallel},
	} {
		if err := tx.QueryRowContext(t.Context(), step.query).Scan(step.into); err != nil {
			t.Fatal(err)
		}
	}
	if found != 13 || rowsRead > calls || parallel != "s" {
		t.Errorf("found %d lists by reading %d rows; parallel %q", found, rowsRead, parallel)
	}
}
