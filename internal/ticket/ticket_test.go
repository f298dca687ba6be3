package ticket_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv/property"
	"github.com/whodid/whodid/internal/ticket"
)

const (
	ada ticket.Account = iota + 1
	bo
	importer
	relay
)

func at(seconds int) time.Time { return time.Unix(1_600_000_000+int64(seconds), 0) }

func jiraIssue(host, key string) ticket.Issue {
	return ticket.Issue{
		PlatformID: 900, Key: key, System: record.Jira, Host: host, Ref: host + "/" + key,
		Title: "Glaze cracks when cooling", CreatedAt: at(0), UpdatedAt: at(1000), Reporter: ada,
	}
}

func forgeIssue(number int64, title, body string) ticket.Issue {
	return ticket.Issue{
		PlatformID: 50 + number, Number: number, NodeID: fmt.Sprint("I_", number),
		System: record.GitHub, Host: record.GitHubHost, Ref: fmt.Sprint("#", number), Title: title,
		URL:       fmt.Sprint("https://github.com/Kiln/glaze/issues/", number),
		CreatedAt: at(90_000), UpdatedAt: at(90_000), Reporter: importer, MigratedFrom: ticket.MigratedFrom(body),
	}
}

func notice(action string, seconds int) ticket.Mail {
	return ticket.Mail{
		Ref: fmt.Sprint(action, seconds), At: at(seconds), Sender: relay,
		Notice: record.Notice{Key: "KILN-7", Action: action, Title: "Glaze cracks", Actor: "Ada Marlow"},
	}
}

func comment(parent string, id int64, seconds int, author ticket.Account, body string) ticket.Comment {
	name := map[ticket.Account]string{ada: "Ada Marlow", bo: "Bo Tanaka"}[author]
	return ticket.Comment{Ref: fmt.Sprint("c", id), Parent: parent, ID: id, At: at(seconds), Author: author, AuthorName: name, Body: body}
}

func onlyRow(t *testing.T, result ticket.Result) ticket.Row {
	t.Helper()
	if len(result.Rows) != 1 {
		t.Fatalf("got the rows %+v, want one", result.Rows)
	}
	return result.Rows[0]
}

func hidden(result ticket.Result) []string {
	var roles []string
	for _, h := range result.Hidden {
		roles = append(roles, h.Ref+" "+string(h.Role))
	}
	slices.Sort(roles)
	return roles
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSyntheticIDsAreTheSpecs(t *testing.T) {
	for key, want := range map[string]int64{
		"KAFKA-1": -7701685121367090703, "KAFKA-123": -5259053741591434876, "HBASE-28000": -7560149509786455293,
		"ARROW-1": -7146718273277143616, "LUCENE-10000": -8904988593770127065, "kafka-123": -7418380578878281372,
	} {
		equal(t, ticket.SyntheticID(key), want)
	}
}

func TestACitedKeyIsAWholeWord(t *testing.T) {
	wholeWord := regexp.MustCompile(`\b[A-Z][A-Z0-9_]+-[0-9]+\b`)
	pieces := rapid.SampledFrom([]string{"KILN-7", "OVEN", "A", "-", "-12", "3", "_", "x", " ", "\n", "é", "\xff"})
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "pieces"), "")
		want := slices.Compact(slices.Sorted(slices.Values(wholeWord.FindAllString(text, -1))))
		if got := ticket.Cited(text); !slices.Equal(got, want) {
			t.Fatalf("%q cites %q, want %q", text, got, want)
		}
	})
}

func TestMailAndJiraGiveTheSameIDs(t *testing.T) {
	mails := []ticket.Mail{notice("Work logged", -50), notice("Created", 20)}
	mailed := onlyRow(t, ticket.Derive(ticket.Claims{Mails: mails}))
	both := onlyRow(t, ticket.Derive(ticket.Claims{Mails: mails, Issues: []ticket.Issue{jiraIssue("a", "KILN-7")}}))
	equal(t, []int64{both.ID, both.PlatformID, both.Number, both.JiraID}, []int64{mailed.ID, ticket.SyntheticID("KILN-7"), 7, 900})
	equal(t, []string{mailed.Source, mailed.Title, both.Source, both.Title}, []string{"JIRA", "Glaze cracks", "JIRA API", "Glaze cracks when cooling"})
	equal(t, []time.Time{mailed.CreatedAt, both.CreatedAt}, []time.Time{at(20), at(0)})
}

func TestState(t *testing.T) {
	open, resolved := jiraIssue("a", "KILN-7"), jiraIssue("a", "KILN-7")
	resolved.Closed, resolved.ClosedAt, resolved.Closer = true, at(900), bo
	for name, c := range map[string]struct {
		jira     []ticket.Issue
		mails    []ticket.Mail
		closedAt time.Time
		closer   ticket.Account
	}{
		"resolved by mail":        {nil, []ticket.Mail{notice("Resolved", 60), notice("Created", 0), notice("Commented", 70)}, at(60), 0},
		"an older event, retried": {nil, []ticket.Mail{notice("Reopened", 90), notice("Closed", 60)}, time.Time{}, 0},
		"a tie when open":         {nil, []ticket.Mail{notice("Reopened", 60), notice("Resolved", 60)}, time.Time{}, 0},
		"a tie when closed":       {nil, []ticket.Mail{notice("Resolved", 5), notice("Reopened", 60), notice("Resolved", 60)}, at(60), 0},
		"a tie after Jira":        {[]ticket.Issue{resolved}, []ticket.Mail{notice("Reopened", 1020), notice("Resolved", 1020)}, at(900), bo},
		"as old as Jira":          {[]ticket.Issue{resolved}, []ticket.Mail{notice("Reopened", 1000)}, at(900), bo},
		"newer than Jira":         {[]ticket.Issue{resolved}, []ticket.Mail{notice("Reopened", 1001)}, time.Time{}, 0},
		"Jira's echo":             {[]ticket.Issue{resolved}, []ticket.Mail{notice("Resolved", 1030)}, at(900), bo},
		"a stale snapshot":        {[]ticket.Issue{open}, []ticket.Mail{notice("Resolved", 5000)}, at(5000), 0},
		"a fresh snapshot":        {[]ticket.Issue{open}, []ticket.Mail{notice("Resolved", 500)}, time.Time{}, 0},
	} {
		row := onlyRow(t, ticket.Derive(ticket.Claims{Issues: c.jira, Mails: c.mails}))
		if row.Closed == c.closedAt.IsZero() || !row.ClosedAt.Equal(c.closedAt) || row.Closer != c.closer {
			t.Errorf("%s: got %+v", name, row)
		}
	}
}

func TestNotificationsFindTheirComments(t *testing.T) {
	by := func(id int64, seconds int, author ticket.Account) ticket.Comment {
		return comment("a/KILN-7", id, seconds, author, "")
	}
	naming := func(id int64, seconds int) ticket.Mail {
		mail := notice("Commented", seconds)
		mail.Notice.CommentID = id
		return mail
	}
	for name, c := range map[string]struct {
		comments []ticket.Comment
		mails    []ticket.Mail
		twins    []string // for each mail
		count    int
	}{
		"by id, however late": {[]ticket.Comment{by(1, 0, ada), by(2, 9000, ada)}, []ticket.Mail{naming(1, 9000)}, []string{"c1"}, 2},
		"a deleted comment":   {[]ticket.Comment{by(2, 0, ada)}, []ticket.Mail{naming(1, 5)}, []string{""}, 2},
		"sent twice":          {[]ticket.Comment{by(1, 0, ada), by(2, 6, ada)}, []ticket.Mail{naming(1, 5), naming(1, 6)}, []string{"c1", ""}, 2},
		"at two minutes":      {[]ticket.Comment{by(1, 0, ada)}, []ticket.Mail{naming(0, 120)}, []string{"c1"}, 1},
		"past two minutes":    {[]ticket.Comment{by(1, 0, ada)}, []ticket.Mail{naming(0, 121)}, []string{""}, 2},
		"the nearest":         {[]ticket.Comment{by(1, 0, ada), by(2, 90, ada), by(3, 200, ada)}, []ticket.Mail{naming(0, 100)}, []string{"c2"}, 3},
		"the author's":        {[]ticket.Comment{by(1, 0, ada), by(2, 30, bo)}, []ticket.Mail{naming(0, 31)}, []string{"c1"}, 2},
		"anonymous":           {[]ticket.Comment{by(1, 0, 0)}, []ticket.Mail{naming(0, 31)}, []string{"c1"}, 1},
		"one claim each":      {[]ticket.Comment{by(1, 0, ada)}, []ticket.Mail{naming(0, 5), naming(0, 9)}, []string{"c1", ""}, 2},
		"a burst":             {[]ticket.Comment{by(1, 0, ada), by(2, 100, ada)}, []ticket.Mail{naming(0, 110), naming(0, 210)}, []string{"c1", "c2"}, 2},
		"not a comment":       {[]ticket.Comment{by(1, 0, ada)}, []ticket.Mail{notice("Comment Edited", 5)}, []string{""}, 2},
	} {
		result := ticket.Derive(ticket.Claims{Issues: []ticket.Issue{jiraIssue("a", "KILN-7")}, Comments: c.comments, Mails: c.mails})
		var twins []string
		for _, link := range result.Links[len(c.comments):] {
			twins = append(twins, link.Twin)
		}
		if count := onlyRow(t, result).Comments; !slices.Equal(twins, c.twins) || count != c.count {
			t.Errorf("%s: got the twins %q and %d comments", name, twins, count)
		}
	}
}

func TestWhichForgeIssuesAbsorbATicket(t *testing.T) {
	for _, c := range []struct {
		title, body string
		absorbs     bool
	}{
		{"Glaze cracks when cooling [KILN-7]", "", true},
		{"[KILN-7] Glaze cracks", "", true},
		{"Renamed", "Text\n\n---\nMigrated from [KILN-7](https://kiln.example/browse/KILN-7) by Ada", true},
		{"Renamed", "<sub>**Note**: *This issue was originally created as [KILN-7](https://kiln.example).*</sub>", true},
		{"Renamed", "Imported from Jira [KILN-7](https://kiln.example). More there.", true},
		{"Renamed", "**[Ada](https://kiln.example)** opened **[KILN-7](https://kiln.example)** and commented", true},
		{"Follow-up to [KILN-7]", "", false},
		{"Read [UTF-8] labels", "It broke when we migrated from KILN-7.\n> Migrated from KILN-7", false},
	} {
		issues := []ticket.Issue{jiraIssue("a", "KILN-7"), forgeIssue(1, c.title, c.body)}
		if rows := ticket.Derive(ticket.Claims{Issues: issues}).Rows; (len(rows) == 1) != c.absorbs {
			t.Errorf("%q, %q: got %+v", c.title, c.body, rows)
		}
	}
}

func TestAMigratedIssueIsUnalteredAndCountsOnce(t *testing.T) {
	original, copied := jiraIssue("a", "KILN-7"), forgeIssue(1, "Glaze cracks [KILN-7]", "")
	original.Closed, original.ClosedAt, original.Closer = true, at(900), bo
	copied.Closed, copied.ClosedAt, copied.Closer = true, at(90_000), importer
	comments := []ticket.Comment{
		comment(original.Ref, 1, 100, ada, "One"), comment(original.Ref, 2, 200, bo, "Two"), comment(original.Ref, 3, 300, bo, "*Three*"),
		comment("#1", 11, 90_001, importer, "Ada ([migrated](https://a/browse/KILN-7?focusedCommentId=1))\n\nUno"),
		comment("#1", 12, 200, importer, "Dos"), comment("#1", 13, 90_002, importer, "**Bo** commented\n\n**Three**"),
		comment("#1", 14, 95_000, bo, "See https://a/browse/KILN-7?focusedCommentId=2"),
	}
	want := onlyRow(t, ticket.Derive(ticket.Claims{Issues: []ticket.Issue{copied}, Comments: slices.Clone(comments)}))
	result := ticket.Derive(ticket.Claims{
		Issues: []ticket.Issue{original, copied}, Comments: comments, Mails: []ticket.Mail{notice("Created", 5), notice("Reopened", 99_000)},
	})
	got := onlyRow(t, result)
	want.Key, want.Keys, want.JiraID, want.JiraUpdatedAt, want.Workers = "KILN-7", []string{"KILN-7"}, 900, at(1000), got.Workers
	equal(t, got, want)
	equal(t, hidden(result), []string{"#1 closer", "#1 reporter", "Created5 reporter", "c11 author", "c12 author", "c13 author"})
}

func TestNotificationsOutrankAnImporter(t *testing.T) {
	result := ticket.Derive(ticket.Claims{
		Issues:   []ticket.Issue{forgeIssue(2, "", "Migrated from KILN-7"), forgeIssue(1, "", "Migrated from KILN-7")},
		Comments: []ticket.Comment{comment("#1", 11, 100, importer, "")},
		Mails:    []ticket.Mail{notice("Created", 5), notice("Commented", 130)},
	})
	equal(t, hidden(result), []string{"#1 reporter", "#2 reporter", "c11 author"})
	equal(t, []string{result.Rows[0].Lead, result.Rows[0].Key, result.Rows[1].Key}, []string{"#1", "KILN-7", ""})
}

func TestMailUnderAFormerKeyJoinsTheMovedIssue(t *testing.T) {
	moved := jiraIssue("a", "OVEN-2")
	moved.FormerKeys = []string{"KILN-7"}
	row := onlyRow(t, ticket.Derive(ticket.Claims{Issues: []ticket.Issue{moved}, Mails: []ticket.Mail{notice("Created", 5)}}))
	equal(t, row.Keys, []string{"OVEN-2", "KILN-7"})
}

func TestTwoHostsShareKeysOnlyAfterAMove(t *testing.T) {
	old, moved := jiraIssue("a", "KILN-7"), jiraIssue("b", "KILN-7")
	moved.Reporter, moved.PlatformID = bo, 10_001
	mail := notice("Commented", 110)
	mail.Notice.Host, mail.Notice.CommentID = "b", 77
	claims := ticket.Claims{
		Issues: []ticket.Issue{moved, old}, Mails: []ticket.Mail{mail},
		Comments: []ticket.Comment{comment(old.Ref, 1, 100, ada, "One"), comment(moved.Ref, 77, 100, bo, "One")},
	}
	apart := ticket.Derive(claims)
	equal(t, []string{apart.Rows[0].Key, apart.Rows[1].Key}, []string{"KILN-7", "KILN-7@b"})
	equal(t, apart.Links[2], ticket.Link{Ref: mail.Ref, Issue: apart.Rows[1].ID, Twin: "c77", Bridged: true})
	equal(t, apart.Ties, nil)

	claims.Moves = ticket.Moves{"a": "b"}
	joined := ticket.Derive(claims)
	row := onlyRow(t, joined)
	equal(t, []int64{row.JiraID, int64(row.Comments)}, []int64{10_001, 1})
	equal(t, hidden(joined), []string{"Commented110 author", "b/KILN-7 reporter", "c77 author"})
	equal(t, joined.Ties, []ticket.Tie{{Old: ada, New: bo, Key: "KILN-7", Ref: "b/KILN-7"}})
}

func TestWhoeverRanAMigrationIsTiedToNobody(t *testing.T) {
	issues := []ticket.Issue{jiraIssue("a", "KILN-1"), jiraIssue("a", "KILN-2"), jiraIssue("b", "KILN-1"), jiraIssue("b", "KILN-2")}
	issues[1].Reporter, issues[2].Reporter, issues[3].Reporter = bo, importer, importer
	result := ticket.Derive(ticket.Claims{Issues: issues, Moves: ticket.Moves{"a": "b"}})
	equal(t, len(ticket.WithoutStandIns(result.Ties)), 0)
	equal(t, []ticket.Account{result.Rows[0].Reporter, result.Rows[1].Reporter}, []ticket.Account{ada, bo})
}

func TestRepliesAndMirrors(t *testing.T) {
	reply := func(ref string, ancestors ...string) ticket.Mail { return ticket.Mail{Ref: ref, Ancestors: ancestors} }
	mirror := func(ref string, of record.Mirror) ticket.Mail {
		return ticket.Mail{Ref: ref, IsMirror: true, Mirror: of}
	}
	created, first, second := notice("Created", 5), notice("Updated", 6), notice("Updated", 7)
	created.Ancestors, first.Ancestors, second.Ancestors, second.Notice.Key = []string{"unsent"}, []string{"mixed"}, []string{"mixed"}, "KILN-8"
	result := ticket.Derive(ticket.Claims{
		Issues: []ticket.Issue{forgeIssue(1, "Hinge", "")},
		Pulls:  []ticket.Pull{{Ref: "pull", NodeID: "PR_a-b", URL: "https://github.com/kiln/glaze/pull/2"}},
		Mails: []ticket.Mail{
			reply("a grandchild", "child"), reply("child", created.Ref), reply("sibling", "unsent", "lost"), created, first, second,
			reply("undecided", "mixed"), reply("nearest", "mixed", second.Ref), reply("circle", "round"), reply("round", "circle"),
			mirror("by node", record.Mirror{NodeID: "PR_a-b"}), mirror("by number", record.Mirror{NodeID: "I_9", Repo: "github.com/kiln/glaze", Number: 1}),
			mirror("elsewhere", record.Mirror{Repo: "github.com/kiln/other", Number: 1}), reply("to a mirror", "by number"),
		},
	})
	got := map[string]string{}
	for _, link := range result.Links {
		if got[link.Ref] = link.Pull; link.Issue != 0 {
			row := result.Rows[slices.IndexFunc(result.Rows, func(r ticket.Row) bool { return r.ID == link.Issue })]
			got[link.Ref] = fmt.Sprint(row.Number)
		}
	}
	equal(t, got, map[string]string{
		created.Ref: "7", first.Ref: "7", second.Ref: "8", "child": "7", "a grandchild": "7", "sibling": "7", "nearest": "8",
		"by node": "pull", "by number": "1", "to a mirror": "1",
	})
}
