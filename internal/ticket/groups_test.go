package ticket_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/testenv/property"
	"github.com/whodid/whodid/internal/ticket"
)

// tangledClaims draws claims that name each other in every way that Derive follows.
func tangledClaims(t *rapid.T) (c ticket.Claims) {
	number := func(limit int) int { return rapid.IntRange(1, limit).Draw(t, "number") }
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	key := func() string { return fmt.Sprint("KILN-", number(12)) }
	if number(2) == 1 {
		c.Moves = ticket.Moves{"a": "b"}
	}
	for i := range 12 {
		issue := forgeIssue(int64(i+1), oneOf("Hinge", "Glaze cracks ["+key()+"]"), oneOf("", "", "Migrated from "+key()))
		if number(2) == 1 {
			issue = jiraIssue(oneOf("a", "b"), key())
			issue.Ref, issue.Reporter = fmt.Sprint("#", i+1), ticket.Account(number(3))
			if number(4) == 1 {
				issue.FormerKeys = []string{key()}
			}
		}
		c.Issues = append(c.Issues, issue)
		c.Comments = append(c.Comments, comment(fmt.Sprint("#", number(14)), int64(i+1), 100*number(3), ticket.Account(number(3)), "One"))
		c.Pulls = append(c.Pulls, ticket.Pull{Ref: fmt.Sprint("p", i), NodeID: fmt.Sprint("PR_", i), URL: fmt.Sprint("https://github.com/kiln/glaze/pull/", 13+i)})
	}
	for i := range 24 {
		var mail ticket.Mail
		switch oneOf("reply", "notice", "mirror by node", "mirror by number") {
		case "notice":
			mail = notice(oneOf("Created", "Commented", "Resolved"), 100*number(3))
			mail.Notice.Key, mail.Notice.Host = key(), oneOf("a", "b")
		case "mirror by node":
			mail.IsMirror, mail.Mirror.NodeID = true, fmt.Sprint(oneOf("I_", "PR_"), number(12))
		case "mirror by number":
			mail.IsMirror, mail.Mirror = true, record.Mirror{Repo: "github.com/kiln/glaze", Number: int64(number(24))}
		}
		for range number(3) - 1 {
			mail.Ancestors = append(mail.Ancestors, fmt.Sprint("m", number(40)))
		}
		mail.Ref = fmt.Sprint("m", i)
		c.Mails = append(c.Mails, mail)
	}
	return c
}

func groupsOf(c ticket.Claims) *ticket.Groups {
	groups := ticket.NewGroups(c.Moves)
	for i := range c.Issues {
		groups.AddIssue(int64(i), &c.Issues[i])
	}
	for i := range c.Comments {
		groups.AddComment(int64(i), c.Comments[i].Parent)
	}
	for i := range c.Mails {
		groups.AddMail(int64(i), &c.Mails[i])
	}
	for i := range c.Pulls {
		groups.AddPull(int64(i), &c.Pulls[i])
	}
	return groups
}

func picked[T any](all []T, ids []int64) (some []T) {
	for _, id := range ids {
		some = append(some, all[id])
	}
	return some
}

func printed[T any](items []T) (lines []string) {
	for _, item := range items {
		lines = append(lines, fmt.Sprintf("%T %+v", item, item))
	}
	return lines
}

func linesOf(r ticket.Result) []string {
	return slices.Concat(printed(r.Rows), printed(r.Links), printed(r.Hidden), printed(r.Ties))
}

func TestGroupsDeriveAsTheWholeDoes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		c := tangledClaims(t)
		var got []string
		want, groups := linesOf(ticket.Derive(c)), groupsOf(c)
		if !groups.MayHoldCopies() {
			for i := range c.Comments {
				c.Comments[i].Body = ""
			}
		}
		for b := range groups.Batches(1) {
			got = append(got, linesOf(ticket.Derive(ticket.Claims{
				Moves: c.Moves, Issues: picked(c.Issues, b.Issues), Comments: picked(c.Comments, b.Comments),
				Mails: picked(c.Mails, b.Mails), Pulls: picked(c.Pulls, b.Pulls),
			}))...)
		}
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestUnrelatedClaimsAreApartOrLeftOut(t *testing.T) {
	groups := groupsOf(ticket.Claims{
		Issues:   []ticket.Issue{jiraIssue("a", "KILN-7"), forgeIssue(1, "Hinge", ""), forgeIssue(2, "Door", "")},
		Comments: []ticket.Comment{comment("pull", 1, 0, ada, ""), comment("#2", 2, 0, ada, "")},
		Mails:    []ticket.Mail{{Ref: "chat", Ancestors: []string{"hello"}}, notice("Created", 5)},
		Pulls:    []ticket.Pull{{Ref: "pull", NodeID: "PR_1"}},
	})
	equal(t, slices.Collect(groups.Batches(1)), []ticket.Batch{
		{Issues: []int64{0}, Mails: []int64{1}}, {Issues: []int64{1}}, {Issues: []int64{2}, Comments: []int64{1}},
	})
}

func TestAProjectOfSeveralBatches(t *testing.T) {
	const count = 1100
	var before, after []*jiratest.Issue
	for i := range count {
		old := jiratest.Issue{ID: i + 1, Key: fmt.Sprint("KILN-", i+1), Reporter: adaInJira, Created: at(i)}
		moved := old
		if moved.Reporter = boInJira; i == count-1 {
			old.Reporter = boInJira // only the last batch shows that the new reporter stands in for several
		}
		before, after = append(before, &old), append(after, &moved)
	}
	old, moved := jiraFeed(t, "old.kiln.example", before...), jiraFeed(t, "new.kiln.example", after...)
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := openWorld(t, newDB()).collect(old, moved)
		w.expect("SELECT count(*) FROM issues", fmt.Sprint(2*count))
		_, err := w.MoveJira(t.Context(), whodid.Curator{Name: "tess"}, "old.kiln.example", "new.kiln.example")
		testenv.Must(t, err)
		w.expect("SELECT count(*) FROM issues", fmt.Sprint(count))
		w.expect("SELECT count(*) FROM activity WHERE role = 'reporter'", fmt.Sprint(count))
		w.expect("SELECT count(*) FROM ticket_tie", "0")
		equal(t, w.broken(), nil)
	})
}
