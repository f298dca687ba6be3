package mail

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

var (
	ticketLink  = regexp.MustCompile(`https?://([^/\s@]+)/(?:\S*/)?browse/([A-Z][A-Z0-9_]+-\d+)(\S*)`)
	commentLink = regexp.MustCompile(`(?:focusedCommentId=|#comment-|#action_)(\d+)`)
	// noticeLine is the heading of a notification, as in "Ann Kerr commented on KILN-7:".
	noticeLine = regexp.MustCompile(`(?m)^(\S.{0,80}?) (commented on|edited comment on|created|resolved|closed|reopened|updated|(?:re)?assigned) ([A-Z][A-Z0-9_]+-\d+)\b`)
	// noticeSender is a display name such as "Ann Kerr (Jira)".
	noticeSender = regexp.MustCompile(`(?i)^(.+?) ?\((?:\w+ )?jira\)$`)

	noticeActions = map[string]string{
		"commented on": "Commented", "edited comment on": "Comment Edited", "created": "Created", "resolved": "Resolved",
		"closed": "Closed", "reopened": "Reopened", "updated": "Updated", "assigned": "Assigned", "reassigned": "Assigned",
	}
	// relayedRoles gives the role for a Jira action or a mirror's verb. Any other makes an Actor.
	relayedRoles = map[string]record.RoleName{
		"Created": record.Reporter, "Commented": record.Author, "Resolved": record.Closer, "Closed": record.Closer,
		"opened": record.Author, "commented": record.Author, "closed": record.Closer, "merged": record.Merger,
	}
)

// head is the start of a body, where a relay says what happened. Users' own text follows.
func head(body string) string { return body[:min(len(body), 1500)] }

// readNotice reads a Jira notification, and the role of the person whom it names.
func readNotice(a *record.Activity, subject verdict) (record.Notice, record.Role) {
	notice := record.Notice{Key: subject.group("key"), Action: subject.group("action"), Title: subject.group("title")}
	for _, link := range ticketLink.FindAllStringSubmatch(head(a.Body), -1) {
		if link[2] != notice.Key {
			continue
		}
		notice.Host = strings.ToLower(link[1])
		if id := commentLink.FindStringSubmatch(link[3]); id != nil {
			notice.CommentID, _ = strconv.ParseInt(id[1], 10, 64)
		}
		break
	}
	name, _ := a.Mail.Sender.NameAndEmail()
	if person := noticeSender.FindStringSubmatch(name); person != nil {
		notice.Actor = record.Text(strings.TrimSuffix(person[1], " ("+notice.Action+")"))
	}
	if notice.Actor == "" || notice.Action == "" {
		if line := noticeLine.FindStringSubmatch(head(a.Body)); line != nil && line[3] == notice.Key && line[1][0] != '>' {
			notice.Actor, notice.Action = cmp.Or(notice.Actor, line[1]), cmp.Or(notice.Action, noticeActions[line[2]])
		}
	}
	if notice.Actor == "" || strings.EqualFold(notice.Actor, "anonymous") {
		notice.Actor = ""
		return notice, record.Role{}
	}
	return notice, record.Role{Name: cmp.Or(relayedRoles[notice.Action], record.Actor), Account: record.NamedPerson(notice.Actor)}
}

const loginPattern = `([A-Za-z0-9][\w-]*(?:\[bot\])?)`

var (
	// gitboxID holds a GitHub node id, which can have hyphens of its own, and in replies a UUID.
	gitboxID = regexp.MustCompile(`^((?:PR|I)_[\w-]+?)(?:-[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})?@(?i:gitbox\.apache\.org)$`)
	itemLink = regexp.MustCompile(`https?://(github\.com/[\w.-]+/[\w.-]+)/(pull|issues)/(\d+)(?:#[\w-]+)?`)
	// githubID is the Message-ID of GitHub's own notifications.
	githubID     = regexp.MustCompile(`^([\w.-]+/[\w.-]+)/(pull|issues?)/(\d+)(?:/\S*)?@github\.com$`)
	repoTag      = regexp.MustCompile(`\[([a-z0-9._-]+)\]$`)
	mirrorLine   = regexp.MustCompile(`\A\s*(?:Git[Hh]ub user ` + loginPattern + ` (\w+)|` + loginPattern + ` (\w+ed) .*#\d+)`)
	mirrorSender = regexp.MustCompile(`^` + loginPattern + ` \(via GitHub\)$`)
)

// readMirror reads a mirror of GitHub activity, and the role of the user whom it names.
func readMirror(a *record.Activity) (record.Mirror, record.Role) {
	mirror := mirroredItem(a)
	var verb string
	name, _ := a.Mail.Sender.NameAndEmail()
	if line := mirrorLine.FindStringSubmatch(head(a.Body)); line != nil && !githubID.MatchString(a.Mail.MessageID) {
		mirror.Login, verb = line[1]+line[3], line[2]+line[4]
	} else if user := mirrorSender.FindStringSubmatch(name); user != nil {
		mirror.Login = user[1]
	} else {
		return mirror, record.Role{}
	}
	return mirror, record.Role{Name: cmp.Or(relayedRoles[verb], record.Actor), Account: record.NamedLogin(mirror.Login)}
}

func mirroredItem(a *record.Activity) (mirror record.Mirror) {
	point := func(repo, kind, number string) {
		mirror.Repo, mirror.Kind = strings.ToLower(repo), record.Issue
		mirror.Number, _ = strconv.ParseInt(number, 10, 64)
		if kind == "pull" {
			mirror.Kind = record.PullRequest
		}
	}
	if id := githubID.FindStringSubmatch(a.Mail.MessageID); id != nil {
		point(record.GitHubHost+"/"+id[1], id[2], id[3])
	} else if link := itemLink.FindStringSubmatch(head(a.Body)); link != nil {
		mirror.URL = link[0]
		point(link[1], link[2], link[3])
	} else if tag := repoTag.FindStringSubmatch(a.Title); tag != nil && strings.HasSuffix(a.Mail.SenderEmail, "apache.org") {
		mirror.Repo = "github.com/apache/" + tag[1]
	}
	if id := gitboxID.FindStringSubmatch(a.Mail.MessageID); id != nil {
		mirror.NodeID, mirror.Kind = id[1], record.Issue
		if strings.HasPrefix(id[1], "PR_") {
			mirror.Kind = record.PullRequest
		}
	}
	return mirror
}
