package record

import "strings"

// MailDetail describes a message sent to a mailing list. Its Activity is a Message whose Title is
// the decoded subject and whose Body is the raw text.
//
// The sender has the role Author, unless the message is a Notice or a Mirror. Then it has the role
// Relayer, and the person whom the message names has the role that fits the action.
type MailDetail struct {
	// What the archive gave. With Title and Body, it is all that Derived is made from.
	MessageID     string     // without angle brackets; made from the content if the message has none
	From          string     // the From header, decoded
	SenderEmail   string     // the address in From as it was sent, before any rewriting is undone
	Sender        AccountKey // who sent it, after rewriting is undone; zero without a From
	Archive       string     // the format it came in, such as MboxArchive
	ListAddress   string     // folded; empty if neither the message nor its archive tells
	ListID        string     // the List-Id header
	InReplyTo     string     // a Message-ID
	References    []string   // Message-IDs, oldest first
	PatchAttached bool

	Derived MailDerived
}

// The formats that mail comes in.
const (
	MboxArchive       = "mbox"
	MaildirArchive    = "maildir" // any file of one message
	InboxArchive      = "public-inbox"
	PonyMailArchive   = "ponymail"
	PipermailArchive  = "pipermail"
	HyperKittyArchive = "hyperkitty"
)

// MailDerived is what rules make of a message. A new version of the rules makes it again.
type MailDerived struct {
	Class       MailClass
	ClassSource string // the field that decided: subject, sender, list_id, body, message_id or default
	ClassRule   string // the version of the rules behind Class, HasPatch, Notice and Mirror
	HasPatch    bool
	Notice      Notice
	Mirror      Mirror
	CleanText   string // the body without quotes, attribution lines, signatures and list footers
	CleanRule   string // the version of the rules behind CleanText
}

// MailRef is the Ref of the message with a Message-ID.
func MailRef(messageID string) string { return "mail:" + messageID }

// ThreadRoot is the Message-ID that starts the thread, as far as this message tells. It is empty
// for a message that answers nothing.
func (m *MailDetail) ThreadRoot() string {
	if len(m.References) > 0 {
		return m.References[0]
	}
	return m.InReplyTo
}

// MailClass is Aveloxis's msg_class.
type MailClass string

// The classes of mail.
const (
	IssueEvent      MailClass = "issue_event"
	GitHubMirror    MailClass = "github_mirror"
	CommitNotify    MailClass = "commit_notify"
	PatchSubmission MailClass = "patch_submission"
	PatchReview     MailClass = "review"
	Vote            MailClass = "vote"
	Announce        MailClass = "announce"
	VoteResult      MailClass = "result"
	Support         MailClass = "support"
	Discuss         MailClass = "discuss"
)

// IsMirror reports whether mail of this class repeats what a forge or a repository holds.
func (c MailClass) IsMirror() bool { return c == GitHubMirror || c == CommitNotify }

// Notice is what a Jira notification says. Key is empty in any other mail, replies to one included.
type Notice struct {
	Key       string // such as KILN-7
	Action    string // as the subject spells it: Created, Commented, Resolved, Work logged, ...
	Title     string
	Host      string // of the ticket's link in the body, in lower case; empty without one
	CommentID int64  // from that link; 0 without one
	Actor     string // the display name of whoever acted; empty if it names nobody
}

// Mirror is the GitHub item that a mirror mail points at. Any field can be empty.
type Mirror struct {
	NodeID string       // from a GitBox Message-ID, as in PR_kwDOAbc
	Repo   string       // as in github.com/kiln/glaze, in lower case
	Kind   ActivityKind // PullRequest or Issue; empty if the mail does not tell
	Number int64
	URL    string // the link in the body, with any comment anchor
	Login  string // of whoever acted
}

// NamedPerson is the key of somebody whom a relay names by display name alone.
func NamedPerson(name string) AccountKey { return Sender(name, "") }

// NamedLogin is the key of somebody whom a relay names by github.com login alone.
func NamedLogin(login string) AccountKey { return Sender("@"+login, "") }

// NamedLogin returns the github.com login of a key that NamedLogin made.
func (k AccountKey) NamedLogin() (login string, ok bool) {
	name, email := k.NameAndEmail()
	if login, ok = strings.CutPrefix(name, "@"); !ok || k.System != Mail || email != "" {
		return "", false
	}
	return login, true
}
