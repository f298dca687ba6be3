package ticket_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	mailsource "github.com/whodid/whodid/internal/source/mail"
	"github.com/whodid/whodid/internal/testenv"
)

// scatter cuts each feed into random batches, gives some of them twice, and shuffles them all.
func scatter(random *rand.Rand, feeds []feed) []feed {
	var batches []feed
	for _, f := range feeds {
		parts := make([]feed, 1+random.IntN(5))
		pick := func() *feed { return &parts[random.IntN(len(parts))] }
		for _, i := range random.Perm(len(f.Activities)) {
			part := pick()
			part.Activities = append(part.Activities, f.Activities[i])
		}
		for _, account := range f.Accounts {
			part := pick()
			part.Accounts = append(part.Accounts, account)
		}
		pick().Evidence = f.Evidence
		for _, part := range append(parts, *pick()) {
			batches = append(batches, feed{f.source, part.Batch})
		}
	}
	random.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	return batches
}

// expectAnyOrder compares each engine's rows after scattered batches with SQLite's after one go.
func expectAnyOrder(t *testing.T, rounds int, feeds ...feed) *world {
	inOneGo := openWorld(t, testenv.SQLite(t)).collect(feeds...)
	want := inOneGo.publicRows()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		for seed := range rounds {
			random := rand.New(rand.NewPCG(uint64(seed), uint64(len(t.Name()))))
			w := openWorld(t, newDB())
			for _, batch := range scatter(random, feeds) {
				if w.put(batch); random.IntN(3) == 0 {
					w.collect()
				}
			}
			equal(t, w.collect().publicRows(), want)
			equal(t, w.broken(), nil)
		}
	})
	return inOneGo
}

func TestOrderAndBatchesNeverShow(t *testing.T) {
	forge, tracker, list := kiln(t)
	// Bursts, ties and tangled threads are where an order of arrival would show.
	random := rand.New(rand.NewPCG(1, 2))
	crowded := []*jiratest.Issue{{ID: 104, Key: "KILN-4", Created: at(0), Updated: at(60)}, {ID: 105, Key: "KILN-5", Created: at(0)}}
	for i := range 60 {
		issue, user := crowded[random.IntN(2)], []*jiratest.User{adaInJira, boInJira}[random.IntN(2)]
		action := []string{"Commented", "Commented", "Resolved", "Reopened", "Created"}[random.IntN(5)]
		list.Activities = append(list.Activities,
			notification(fmt.Sprint("m", i), user.DisplayName, action, issue.Key, 60*random.IntN(5), ""),
			letter(fmt.Sprint("a", i), "dov@fern.example", "Re: it", at(i), fmt.Sprintf("References: <m%d> <a%d>\n", random.IntN(120), random.IntN(60)), "So."))
		if i%3 == 0 {
			issue.Comments = append(issue.Comments, jiratest.Comment{ID: 100 + i, Author: user, At: at(30 * random.IntN(8))})
		}
	}
	export := jiraFeed(t, "old.kiln.example", crowded...)
	export.source.Location = "export"
	export.Activities = append(export.Activities, tracker.Activities[len(tracker.Activities)-1])
	expectAnyOrder(t, 4, forge, tracker, list, export, jiraFeed(t, "other.example", crowded[0]))
}

// No recording has both a list's notifications and Jira's replies for the same issues, so the Jira
// side here is built from Jackrabbit's notifications, and the forge side from that.
func TestOrderAndBatchesNeverShowOnJackrabbit(t *testing.T) {
	list := newFeed(record.Mail, "")
	for _, month := range []string{"201201", "201309"} {
		list = gather(t, list, mailsource.NewFiles(testenv.Corpus(t, "mail", "apache-jira-notifications", "jackrabbit-dev-"+month+".mbox")))
	}
	issues, comments := issuesBehind(list.Activities)
	forge := kilnOnGitHub()
	imported := &forge.Activities[0]
	imported.Title = issues[0].Summary + " [" + issues[0].Key + "]"
	w := expectAnyOrder(t, 1, forge, jiraFeed(t, "issues.apache.org", issues...), list)
	w.expect("SELECT count(*), count(jira_issue_id), count(CASE WHEN platform_issue_id > 0 THEN 1 END) FROM issues", fmt.Sprint(len(issues), "|", len(issues), "|1"))
	w.expect("SELECT count(DISTINCT linked_msg_id) FROM email_message", fmt.Sprint(comments))
}

// issuesBehind invents the issues that would have sent some notifications, each 37 seconds after its event.
func issuesBehind(mails []record.Activity) (issues []*jiratest.Issue, comments int) {
	byKey := map[string]*jiratest.Issue{}
	for _, mail := range slices.SortedStableFunc(slices.Values(mails), func(a, b record.Activity) int { return a.At.Compare(b.At) }) {
		notice, when := mail.Mail.Derived.Notice, mail.At.Add(-37*time.Second)
		if notice.Key == "" {
			continue
		}
		issue := byKey[notice.Key]
		if issue == nil {
			issue = &jiratest.Issue{ID: 1000 + len(byKey), Key: notice.Key, Summary: notice.Title, Created: when}
			byKey[notice.Key] = issue
		}
		user := &jiratest.User{Name: strings.ReplaceAll(strings.ToLower(notice.Actor), " ", "."), DisplayName: notice.Actor}
		switch issue.Updated = when; notice.Action {
		case "Created":
			issue.Reporter = user
		case "Commented":
			issue.Comments = append(issue.Comments, jiratest.Comment{ID: int(notice.CommentID), Author: user, At: when})
			comments++
		case "Resolved":
			issue.Resolve(user, when)
		case "Reopened":
			issue.Reopen(user, when)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		issues = append(issues, byKey[key])
	}
	return issues, comments
}
