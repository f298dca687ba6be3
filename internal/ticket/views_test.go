package ticket_test

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/ticket"
)

func TestThreeProvidersMakeOneTicket(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := openKiln(t, newDB())
		w.expect(`SELECT external_key, repo_id, platform_issue_id, issue_number, jira_issue_id, issue_state, comment_count, data_source, cntrb_full_name
			FROM issues LEFT JOIN contributors ON cntrb_id = reporter_id`,
			"KILN-1|github:GithubRepo:1:5|70|1|101|closed|2|GitHub API|Moe Verr",
			fmt.Sprint("KILN-2|kiln|", ticket.SyntheticID("KILN-2"), "|2|102|open|4|JIRA API|Bo Tanaka"),
			fmt.Sprint("KILN-3|kiln|", ticket.SyntheticID("KILN-3"), "|3|NULL|closed|5|JIRA|NULL"))
		w.expect(`SELECT message_id_header, linked_external_key, linked_pull_request_id, platform_id, platform_msg_id
			FROM email_message LEFT JOIN messages m ON m.msg_id = linked_msg_id WHERE message_id_header NOT IN ('n1', 'n3', 'n6', 'n7', 'n9')`,
			"n2|KILN-1|NULL|4|11", "n4|KILN-2|NULL|4|13", "n5|KILN-2|NULL|NULL|NULL", "n8|KILN-3|NULL|NULL|NULL", "r1|KILN-3|NULL|NULL|NULL",
			"r2|KILN-3|NULL|NULL|NULL", "PR_kw1@gitbox.apache.org|NULL|github:GithubPullRequest:1:80|NULL|NULL")
		w.expect(`SELECT platform_id, msg_kind, count(DISTINCT m.msg_id), count(cntrb_id), count(issue_id)
			FROM messages m LEFT JOIN issue_message_ref r ON r.msg_id = m.msg_id GROUP BY 1, 2`,
			"1|1|2|2|2", "1|2|1|1|0", "4|1|3|3|3", "6|4|12|2|11")
		equal(t, w.broken(), nil)
	})
}

func TestActivityCreditsEachDeedOnce(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := openKiln(t, newDB())
		w.expect(`SELECT role, a.full_name, a.source, occurred_at FROM activity JOIN accounts a ON a.id = account_id WHERE role IN ('reporter', 'closer')`,
			"reporter|Ada Marlow|jira|2020-09-13T12:26:40Z", "closer|Bo Tanaka|jira|2020-09-13T12:30:00Z",
			"reporter|Bo Tanaka|jira|2020-09-13T12:43:20Z", "closer|Ada Marlow|jira|2020-09-13T12:46:40Z",
			"reporter|Cleo Varga|mail|2020-09-13T14:06:40Z", "closer|Cleo Varga|mail|2020-09-13T14:10:00Z")
		w.expect(`SELECT a.full_name, a.source, count(*) FROM activity JOIN accounts a ON a.id = account_id WHERE role = 'author' GROUP BY 1, 2`,
			"Ada Marlow|jira|2", "Bo Tanaka|jira|1", "Bo Tanaka|mail|1", "Dov Amari|github|3", "Dov Amari|mail|2")
		for account, err := range w.Accounts(t.Context(), "@mover", whodid.AccountQuery{}) {
			testenv.Must(t, err)
			equal(t, account.Totals, whodid.Totals{})
		}
		listed := 0
		for _, err := range w.Activity(t.Context(), "", whodid.ActivityQuery{}) {
			testenv.Must(t, err)
			listed++
		}
		w.expect("SELECT count(*) FROM activity", fmt.Sprint(listed))
	})
}

func TestTicketsFollowTheirSources(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := openKiln(t, newDB())
		const query = "SELECT project, external_key, data_source FROM issues"
		before := w.publicRows()
		for _, project := range []string{"annex", "kiln"} {
			_, err := w.MoveSource(t.Context(), "jira@old.kiln.example", project)
			testenv.Must(t, err)
			if project == "annex" {
				w.expect(query, "annex|KILN-1|JIRA API", "annex|KILN-2|JIRA API", "kiln|KILN-1|GitHub API", "kiln|KILN-2|JIRA", "kiln|KILN-3|JIRA")
			}
		}
		equal(t, w.publicRows(), before)
		for _, location := range []string{"jira@old.kiln.example", "mail@", "github@github.com"} {
			_, err := w.EnableSource(t.Context(), location, false)
			testenv.Must(t, err)
		}
		w.expect(query)
	})
}

func TestAChangeOfPeopleRewritesNoTicket(t *testing.T) {
	w := openKiln(t, testenv.SQLite(t))
	w.tamper("UPDATE ticket SET title = 'untouched', digest = 0")
	_, err := w.Merge(t.Context(), whodid.Curator{Name: "tess"}, "jira:JiraAccount:old.kiln.example:bo", "github:GithubAccount:1:1")
	testenv.Must(t, err)
	w.expect("SELECT issue_title, gh_login FROM issues JOIN contributors ON cntrb_id = reporter_id", "untouched|mover", "untouched|mover")
}

func TestALiveJiraOutranksAnOlderExportAndKeepsAMovedIssue(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		user := *adaInJira
		issue := &jiratest.Issue{ID: 101, Key: "KILN-1", Summary: "Glaze cracks", Reporter: &user, Created: at(0), Updated: at(0)}
		fake := &jiratest.Jira{Issues: []*jiratest.Issue{issue, {ID: 102, Key: "KILN-2", Created: at(0), Updated: at(0)}}}
		server := httptest.NewServer(fake)
		defer server.Close()
		w := openWorld(t, newDB())
		collect := func(targets ...string) {
			_, err := w.Collect(t.Context(), targets, whodid.CollectOptions{})
			testenv.Must(t, err)
		}
		collect(writeExport(t, server.URL, issue), server.URL+"/browse/KILN")
		issue.Resolve(boInJira, at(100))
		collect()
		w.expect("SELECT external_key, issue_state FROM issues", "KILN-1|closed", "KILN-2|open")

		issue.Move("OVEN-9", at(200))
		user.Name = "ada"
		collect(server.URL + "/projects/OVEN/summary")
		w.expect("SELECT external_key, jira_issue_id FROM issues", "OVEN-9|101", "KILN-2|102")
		w.expect("SELECT jira_name, jira_user_key, match_method FROM jira_identities", "ada|JIRAUSER1|minted", "amarlow|JIRAUSER1|minted", "bo|bo|minted")
		equal(t, w.broken(), nil)
	})
}

func TestEachInvariantCanFail(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := openKiln(t, newDB())
		for _, c := range []struct{ invariant, damage string }{
			{"I1", "UPDATE ticket SET key = 'KILN-2' WHERE key = 'KILN-3'"},
			{"I2", "UPDATE ticket SET platform_id = -platform_id WHERE key = 'KILN-1'"},
			{"I2", "UPDATE ticket SET platform_id = jira_id WHERE key = 'KILN-2'"},
			{"I3", "DELETE FROM ticket_link WHERE id IN (SELECT id FROM mail WHERE message_id = 'n8')"},
			{"I4", "UPDATE ticket_link SET twin_id = (SELECT max(twin_id) FROM ticket_link) WHERE id IN (SELECT id FROM mail WHERE message_id = 'n5')"},
			{"I5", "UPDATE standing SET kind = 'relay' WHERE login = 'mover'"},
			{"I6", "UPDATE standing SET cntrb_id = 'x' WHERE id IN (SELECT sender FROM mail WHERE class = 'github_mirror')"},
			{"I7", "UPDATE ticket SET closed = 0 WHERE key = 'KILN-1'"},
			{"I7", "UPDATE ticket SET state_mail_id = (SELECT id FROM mail WHERE message_id = 'n4') WHERE key = 'KILN-2'"},
		} {
			if w.tamper(c.damage); !slices.Contains(w.broken(), c.invariant) {
				t.Errorf("%s holds after %s", c.invariant, c.damage)
			}
			_, err := w.Heal(t.Context())
			testenv.Must(t, err)
			equal(t, w.broken(), nil)
		}
		health, err := w.Check(t.Context())
		testenv.Must(t, err)
		share := health.Findings[slices.IndexFunc(health.Findings, func(f whodid.Finding) bool { return f.Name == "I4" })]
		equal(t, share.Note, "2 of 3 comment notifications are linked to their comment (66.7%)")
	})
}
