package ticket_test

import (
	"context"
	"fmt"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/jira"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	mailsource "github.com/whodid/whodid/internal/source/mail"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// world is a real database. Tests put facts in as a source would, and read the public views.
type world struct {
	*whodid.DB
	t        *testing.T
	location string
	store    *store.Store
}

func openWorld(t *testing.T, location string) *world {
	t.Helper()
	db, err := whodid.Open(t.Context(), location, whodid.Options{})
	testenv.Must(t, err)
	raw, err := store.Open(t.Context(), location, false)
	testenv.Must(t, err)
	t.Cleanup(func() {
		testenv.Must(t, db.Close())
		testenv.Must(t, raw.Close())
	})
	return &world{db, t, location, raw}
}

// feed is all that one source gives.
type feed struct {
	source store.Source
	record.Batch
}

func newFeed(system record.System, host string) feed {
	return feed{source: store.Source{Kind: string(system), Host: host, Location: fmt.Sprint(system, "@", host), Project: "kiln", Enabled: true}}
}

func (w *world) put(feeds ...feed) {
	w.t.Helper()
	ctx := w.t.Context()
	testenv.Must(w.t, w.store.Update(ctx, func(tx *store.Tx) error {
		for _, f := range feeds {
			source, err := tx.PutSource(ctx, f.source)
			if err == nil {
				err = store.NewWriter(source).Write(ctx, tx, f.Batch)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}))
}

func (w *world) collect(feeds ...feed) *world {
	w.t.Helper()
	w.put(feeds...)
	testenv.Must(w.t, w.Resolve(w.t.Context()))
	return w
}

// tamper changes private tables behind whodid's back.
func (w *world) tamper(statement string) {
	w.t.Helper()
	_, err := w.store.DB().ExecContext(w.t.Context(), statement)
	testenv.Must(w.t, err)
}

func (w *world) expect(query string, want ...string) {
	w.t.Helper()
	got := testenv.Rows(w.t, w, query)
	slices.Sort(got)
	slices.Sort(want)
	equal(w.t, got, want)
}

func (w *world) publicRows() []string {
	w.t.Helper()
	return testenv.Snapshot(w.t, w, append([]string{"issues", "messages", "email_message", "issue_message_ref", "jira_identities"}, testenv.PeopleViews...)...)
}

// broken names the invariants that do not hold.
func (w *world) broken() []string {
	w.t.Helper()
	health, err := w.Check(w.t.Context())
	testenv.Must(w.t, err)
	var names []string
	for _, finding := range health.Findings {
		if len(finding.Offenders) > 0 {
			names = append(names, finding.Name)
		}
	}
	return names
}

func gather(t *testing.T, f feed, collector record.Collector) feed {
	t.Helper()
	testenv.Must(t, collector.Collect(context.Background(), "", func(batch record.Batch) error {
		f.Accounts, f.Activities = append(f.Accounts, batch.Accounts...), append(f.Activities, batch.Activities...)
		f.Evidence = append(f.Evidence, batch.Evidence...)
		return nil
	}))
	return f
}

func writeExport(t *testing.T, base string, issues ...*jiratest.Issue) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "issues.jsonl")
	testenv.Must(t, os.WriteFile(path, []byte(jiratest.Export(base, issues...)), 0o600))
	return path
}

func jiraFeed(t *testing.T, host string, issues ...*jiratest.Issue) feed {
	t.Helper()
	return gather(t, newFeed(record.Jira, host), jira.Export{Path: writeExport(t, "https://"+host, issues...)})
}

func letter(id, from, subject string, sent time.Time, headers, body string) record.Activity {
	raw := fmt.Sprintf("Message-ID: <%s>\nFrom: %s\nSubject: %s\nDate: %s\n%s\n%s\n", id, from, subject, sent.Format(time.RFC1123Z), headers, body)
	return mailsource.Parse([]byte(raw), mailsource.Origin{Archive: "mbox", List: "dev@kiln.example"})
}

func notification(id, actor, action, key string, seconds int, link string) record.Activity {
	relay := mail.Address{Name: actor + " (JIRA)", Address: "jira@kiln.example"}
	return letter(id, relay.String(), fmt.Sprintf("[jira] [%s] (%s) Glaze cracks", action, key), at(seconds), "",
		"[ https://old.kiln.example/browse/"+key+link+" ]")
}

var (
	adaInJira = &jiratest.User{Key: "JIRAUSER1", Name: "amarlow", DisplayName: "Ada Marlow"}
	boInJira  = &jiratest.User{Key: "bo", Name: "bo", DisplayName: "Bo Tanaka"}
)

// kiln is a project whose KILN-1 went from Jira to GitHub, whose KILN-2 stayed in Jira and was
// reopened by mail, and whose KILN-3 is known by mail alone.
func kiln(t *testing.T) (forge, tracker, list feed) {
	first := &jiratest.Issue{ID: 101, Key: "KILN-1", Summary: "Glaze cracks", Reporter: adaInJira, Created: at(0), Comments: []jiratest.Comment{
		{ID: 11, Author: boInJira, At: at(100), Body: "Cool it slower."},
	}}
	first.Resolve(boInJira, at(200))
	second := &jiratest.Issue{ID: 102, Key: "KILN-2", Summary: "Door sticks", Reporter: boInJira, Created: at(1000), Comments: []jiratest.Comment{
		{ID: 12, Author: adaInJira, At: at(1100), Body: "Oil it."}, {ID: 13, Author: adaInJira, At: at(1110), Body: "Twice."},
	}}
	stale := *second
	second.Resolve(adaInJira, at(1200))
	tracker = jiraFeed(t, "old.kiln.example", first, second)
	tracker.Activities = append(tracker.Activities, jiraFeed(t, "old.kiln.example", &stale).Activities[0])

	list = newFeed(record.Mail, "")
	list.Activities = []record.Activity{
		notification("n1", "Ada Marlow", "Created", "KILN-1", 10, ""),
		notification("n2", "Bo Tanaka", "Commented", "KILN-1", 130, "?focusedCommentId=11"),
		notification("n3", "Bo Tanaka", "Reopened", "KILN-1", 99_000, ""),
		notification("n4", "Ada Marlow", "Commented", "KILN-2", 1130, ""),
		notification("n5", "Bo Tanaka", "Commented", "KILN-2", 1131, ""),
		notification("n6", "Bo Tanaka", "Reopened", "KILN-2", 5000, ""),
		notification("n7", "Cleo Varga", "Created", "KILN-3", 6000, ""),
		notification("n8", "Cleo Varga", "Work logged", "KILN-3", 6100, ""),
		notification("n9", "Cleo Varga", "Resolved", "KILN-3", 6200, ""),
		letter("r1", "Dov Amari <dov@fern.example>", "Re: it", at(6300), "In-Reply-To: <n7>\n", "Me too.\n\n> Glaze cracks"),
		letter("r2", "Dov Amari <dov@fern.example>", "Re: it", at(6400), "In-Reply-To: <r1>\n", "Still."),
		letter("PR_kw1@gitbox.apache.org", `"dov (via GitHub)" <git@apache.org>`, "[PR] Oil the door [glaze]", at(95_000), "",
			"dov opened a new pull request, #2:\nURL: https://github.com/kiln/glaze/pull/2"),
	}
	return kilnOnGitHub(), tracker, list
}

func kilnOnGitHub() feed {
	const repo, issue = "github:GithubRepo:github.com:5", "github:GithubIssue:github.com:70"
	mover := record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: "1"}
	dov := record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: "2"}
	remark := func(entity string, kind record.CommentKind, id int64, by record.AccountKey, seconds int, parent string) record.Activity {
		return record.Activity{
			Kind: record.Message, Ref: fmt.Sprint("github:", entity, ":github.com:", id), At: at(seconds), Body: entity,
			Roles:   []record.Role{{Name: record.Author, Account: by}},
			Comment: &record.CommentDetail{Kind: kind, Repo: repo, Parent: parent, PlatformID: id},
		}
	}
	forge := newFeed(record.GitHub, record.GitHubHost)
	forge.Accounts = []record.Account{{Key: mover, Login: "mover", Name: "Moe Verr"}, {Key: dov, Login: "dov", Name: "Dov Amari"}}
	forge.Activities = []record.Activity{
		{
			Kind: record.Issue, Ref: issue, At: at(90_000), UpdatedAt: at(91_000), Title: "Glaze cracks [KILN-1]",
			Roles: []record.Role{{Name: record.Reporter, Account: mover}, {Name: record.Closer, Account: mover}},
			Issue: &record.IssueDetail{Repo: repo, PlatformID: 70, Number: 1, Closed: true, ClosedAt: at(90_000)},
		},
		{
			Kind: record.PullRequest, Ref: "github:GithubPullRequest:github.com:80", At: at(95_000),
			Roles: []record.Role{{Name: record.Author, Account: dov}}, Pull: &record.PullDetail{Repo: repo, Number: 2, NodeID: "PR_kw1"},
		},
		remark("GithubIssueComment", record.Conversation, 11, mover, 100, issue),
		remark("GithubIssueComment", record.Conversation, 12, dov, 91_000, issue),
		remark("GithubPrComment", record.ReviewComment, 12, dov, 96_000, "github:GithubPullRequest:github.com:80"),
	}
	return forge
}

func openKiln(t *testing.T, location string) *world {
	t.Helper()
	return openWorld(t, location).collect(kiln(t))
}
