package main

import (
	"fmt"
	"math"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/mail"
)

// deed is who does an activity of a community, and where.
type deed struct {
	author, maintainer record.AccountKey
	project, number    int // the number counts within its source
}

func (c *community) activity(d deed, at time.Time) record.Activity {
	a := record.Activity{
		At: at, UpdatedAt: at, Body: fmt.Sprintf("Mend crack %d in the glaze\n\nIt showed after the second firing, near the foot.\n", c.serial),
		Roles: []record.Role{{Name: record.Author, Account: d.author, Zone: record.Zone{Minutes: int16(len(d.author.Key) % 12 * 60), Known: true}}},
	}
	switch d.author.System {
	case record.Git:
		c.commit(&a, d)
	case record.Mail:
		c.message(&a, d)
	case record.Jira:
		c.jiraWork(&a, d)
	default:
		c.forgeWork(&a, d)
	}
	return a
}

func ticketKey(project, number int) string { return fmt.Sprintf("KILN%d-%d", project, number+1) }

// commit gives hashes that span their range like real ones, but in order, which is far quicker to write.
func (c *community) commit(a *record.Activity, d deed) {
	a.Kind, a.Ref = record.Commit, fmt.Sprintf("%016x%016x%08x", math.MaxUint64/uint64(c.activities)*uint64(c.serial), c.random.Uint64(), c.serial)
	if d.number%4 != 0 {
		d.maintainer = d.author
	}
	if d.number%20 == 0 {
		a.Body = ticketKey(d.project, d.number/20) + " " + a.Body
	}
	a.Roles = append(a.Roles, record.Role{Name: record.Committer, Account: d.maintainer})
}

// message makes threads of four.
func (c *community) message(a *record.Activity, d deed) {
	id := func(serial int) string { return fmt.Sprint(serial, "@kiln.example") }
	name, address := d.author.NameAndEmail()
	a.Kind, a.Ref, a.Title = record.Message, record.MailRef(id(c.serial)), fmt.Sprint("Thread ", d.number/4)
	a.Mail = &record.MailDetail{MessageID: id(c.serial), From: name + " <" + address + ">", SenderEmail: address, Sender: d.author, Archive: record.MboxArchive}
	if d.number%4 != 0 {
		a.Mail.InReplyTo, a.Mail.References = id(c.serial-1), []string{id(c.serial - d.number%4)}
	}
	mail.Derive(a)
}

// jiraWork makes tickets with three comments each.
func (c *community) jiraWork(a *record.Activity, d deed) {
	issue := fmt.Sprint("jira:JiraIssue:", jiraHost, ":", c.serial-d.number%4)
	if d.number%4 != 0 {
		a.Kind, a.Ref = record.Message, fmt.Sprint("jira:JiraIssueComment:", jiraHost, ":", c.serial)
		a.Comment = &record.CommentDetail{Kind: record.Conversation, Parent: issue, PlatformID: int64(c.serial)}
		return
	}
	a.Kind, a.Ref, a.Title = record.Issue, issue, fmt.Sprint("Crack ", c.serial)
	a.Issue = &record.IssueDetail{PlatformID: int64(c.serial), Number: int64(d.number/4 + 1), Key: ticketKey(d.project, d.number/4)}
	a.Roles = []record.Role{{Name: record.Reporter, Account: d.author}, {Name: record.Assignee, Account: d.maintainer}}
}

// forgeWork makes, of every ten, an issue and a pull request with three comments each, a pipeline and a deployment.
func (c *community) forgeWork(a *record.Activity, d deed) {
	ref := func(entity string, id int) string { return fmt.Sprint("github:Github", entity, ":github.com:", id) }
	repo, step, id := ref("Repo", d.project), d.number%10, int64(c.serial)
	switch step {
	case 0:
		a.Kind, a.Ref, a.Title = record.Issue, ref("Issue", c.serial), fmt.Sprint("Crack ", c.serial)
		a.Issue = &record.IssueDetail{Repo: repo, PlatformID: id, Number: int64(d.number + 1), Closed: true, ClosedAt: a.At}
		a.Roles = []record.Role{{Name: record.Reporter, Account: d.author}, {Name: record.Closer, Account: d.maintainer}}
	case 4:
		a.Kind, a.Ref, a.Title = record.PullRequest, ref("PullRequest", c.serial), fmt.Sprint("Mend crack ", c.serial)
		a.Pull = &record.PullDetail{Repo: repo, Number: int64(d.number + 1), Status: "MERGED", MergedAt: a.At}
		a.Roles = append(a.Roles, record.Role{Name: record.Merger, Account: d.maintainer})
	case 8, 9:
		a.Kind, a.Ref, a.Body, a.Roles[0].Name = record.Pipeline, ref("Run", c.serial), "", record.Actor
		a.Run = &record.RunDetail{Repo: repo, Name: "fire", Result: "SUCCESS", Status: "DONE", Commit: fmt.Sprintf("%040x", id), StartedAt: a.At, FinishedAt: a.At}
		if step == 9 {
			a.Kind, a.Ref, a.Roles[0].Name, a.Run.Environment = record.Deployment, ref("Deployment", c.serial), record.Deployer, "production"
		}
	default:
		parent := ref("Issue", c.serial-step)
		if step > 4 {
			parent = ref("PullRequest", c.serial-step+4)
		}
		a.Kind, a.Ref = record.Message, ref("IssueComment", c.serial)
		a.Comment = &record.CommentDetail{Kind: record.Conversation, Repo: repo, Parent: parent, PlatformID: id}
	}
}
