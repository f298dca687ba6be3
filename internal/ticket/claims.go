// Package ticket derives one issue per ticket from what forges, Jira and mail say about it.
// It does no I/O, and the order of its input never shows in its output.
package ticket

import (
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Version names these rules. Raise it with any change to what Derive returns: stored tickets are
// then derived again.
const Version = "tk-v1"

// Account is the caller's handle for an account. Zero is nobody.
type Account int64

// Claims is what one project's sources say: all of it, or a Batch of its Groups.
type Claims struct {
	Project  string
	Issues   []Issue
	Pulls    []Pull
	Comments []Comment // those on issues
	Mails    []Mail
	Moves    Moves
}

// Issue is a forge's or Jira's latest description of an issue.
type Issue struct {
	record.IssueDetail
	Ref, Host, Title, URL      string
	System                     record.System
	CreatedAt, UpdatedAt       time.Time
	Reporter, Assignee, Closer Account
	MigratedFrom               string // what MigratedFrom makes of a forge issue's body
}

func (i *Issue) onForge() bool { return i.System != record.Jira }

// Pull is a pull request that mirror mail can point at.
type Pull struct {
	Ref, NodeID, URL string
}

// Comment is a comment on a forge or in Jira.
type Comment struct {
	Ref, Parent string
	ID          int64
	At          time.Time
	Author      Account
	AuthorName  string
	Body        string // its start is enough
	gist        gist   // set only where it may be or have a copy
}

// Mail is a message to a list.
type Mail struct {
	Ref       string
	At        time.Time
	Ancestors []string // the refs of what it answers, oldest first
	Sender    Account
	IsMirror  bool
	Notice    record.Notice
	Mirror    record.Mirror
}

// Result is what follows from Claims.
type Result struct {
	Rows   []Row
	Links  []Link
	Hidden []Hidden
	Ties   []Tie // all of a project's go through WithoutStandIns
}

// The data_source of rows that no forge describes.
const (
	FromJira = "JIRA API"
	FromMail = "JIRA"
)

// Row is one issue.
type Row struct {
	ID                             int64
	Lead                           string // the ref of its best description, which has its body and link
	Source                         string
	Key                            string
	Keys                           []string // every key that a commit may cite it by
	PlatformID, Number, JiraID     int64
	Title                          string
	Closed                         bool
	CreatedAt, UpdatedAt, ClosedAt time.Time
	JiraUpdatedAt                  time.Time
	StateMail                      string // the ref of the mail that set its state
	Reporter, Closer               Account
	Comments                       int
	Workers                        []Worker
}

// Worker is a Jira user who had a part in a ticket.
type Worker struct {
	Account Account
	Role    record.RoleName
}

// Link places a comment or a mail.
type Link struct {
	Ref     string
	Issue   int64  // a Row's ID; 0 for the mirror of a pull request
	Pull    string // the ref of the pull request that it mirrors
	Twin    string // the ref of the comment that this notification announces
	Bridged bool   // it is one of the issue's messages, as all but mirrors are
}

// Hidden is a role that a better record repeats, and which would otherwise count twice.
type Hidden struct {
	Ref  string
	Role record.RoleName
}

// Tie says that Old and New reported one ticket, before and after its move to another host.
type Tie struct {
	Old, New Account
	Key, Ref string
}

// Moves maps a Jira host to the host that its tickets moved to.
type Moves map[string]string

// Destination follows a host's moves to their end, and counts them. A circle leads nowhere.
func (m Moves) Destination(host string) (destination string, steps int) {
	for destination = host; m[destination] != ""; steps++ {
		if steps == len(m) {
			return host, 0
		}
		destination = m[destination]
	}
	return destination, steps
}
