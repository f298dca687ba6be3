package record

import "time"

// ActivityKind is what sort of thing was done.
type ActivityKind string

// The kinds of activity. Comments and mail are both a Message.
const (
	Commit      ActivityKind = "commit"
	Issue       ActivityKind = "issue"
	PullRequest ActivityKind = "pull_request"
	Review      ActivityKind = "review"
	Message     ActivityKind = "message"
	Pipeline    ActivityKind = "pipeline"
	Deployment  ActivityKind = "deployment"
)

// RoleName is the part that an account played in an activity.
type RoleName string

// The roles.
const (
	Author          RoleName = "author"
	Committer       RoleName = "committer"
	CoAuthor        RoleName = "co-author"
	Signer          RoleName = "signer"
	Reviewer        RoleName = "reviewer"
	Acker           RoleName = "acker"
	Tester          RoleName = "tester"
	Reporter        RoleName = "reporter"
	Assignee        RoleName = "assignee"
	Closer          RoleName = "closer"
	Merger          RoleName = "merger"
	Actor           RoleName = "actor"
	TriggeringActor RoleName = "triggering-actor"
	Deployer        RoleName = "deployer"
	Approver        RoleName = "approver"
	Relayer         RoleName = "relayer" // sent a message on behalf of somebody else
)

// RoleNames lists every role.
var RoleNames = []RoleName{
	Author, Committer, CoAuthor, Signer, Reviewer, Acker, Tester,
	Reporter, Assignee, Closer, Merger, Actor, TriggeringActor, Deployer, Approver, Relayer,
}

// Role points at an account, never at a person.
type Role struct {
	Name    RoleName
	Account AccountKey
	At      time.Time // zero means the activity's own time
	Zone    Zone
	// Unnamed, without an account, says that the service names nobody. An account already stored is kept.
	Unnamed bool
}

// Zone is the offset from UTC on somebody's own clock. The zero value is unknown.
type Zone struct {
	Minutes int16
	Known   bool
}

// Activity is one thing done, as one source describes it.
//
// A Ref that a source gives again replaces what it gave before, unless UpdatedAt is older or the
// activity is a commit, which cannot change. Of the copies of a mail, the first sent and fullest
// stays. A role that comes back as a DeletedUser keeps the account stored for it. When several
// sources give one Ref, the newest copy counts, and of equals the one whose source sorts first.
type Activity struct {
	Kind ActivityKind
	// Ref is unique across all kinds and systems: a commit's hash, "mail:" and a Message-ID, or
	// DevLake's id with the host in the connection's place, as in "github:GithubIssue:github.com:77".
	Ref       string
	At        time.Time // when it was created or authored; zero if unknown
	UpdatedAt time.Time // its last edit, or a commit's commit date
	Title     string
	Body      string
	URL       string
	Roles     []Role // repeats and zero accounts are dropped

	// What is particular to the kind. At most one is set.
	Issue   *IssueDetail
	Pull    *PullDetail
	Comment *CommentDetail
	Run     *RunDetail
	Mail    *MailDetail
}
