package record

import "time"

// EvidenceType says how to read a piece of Evidence.
type EvidenceType string

// The types of evidence.
const (
	// MailmapLine: Value is the line's text and Ref is "FILE:LINE". Detail sorts the lines.
	MailmapLine EvidenceType = "mailmap"
	// PullLogin: Account wrote commits that the merge Ref brought in from the GitHub login Value.
	PullLogin EvidenceType = "pull-login"
	// SignOff: Account wrote the commit Ref without signing it off, and Other signed it off first.
	SignOff EvidenceType = "sign-off"
	// CommittedBy: Other committed what Account wrote. The store derives it from commits.
	CommittedBy EvidenceType = "committed-by"
	// Attribution: at the time At, a forge gave the folded address Value to its user Account.
	// Detail names the strategy, and Ref any commit that was asked about.
	Attribution EvidenceType = "attribution"
	// ListAddress: Value is the folded address of a mailing list.
	ListAddress EvidenceType = "list-address"
	// CitedTicket: Account wrote the commit Ref, which cites the ticket Value that the Jira user
	// Other worked on.
	CitedTicket EvidenceType = "cited-ticket"
	// MovedReporter: the Jira users Account and Other are the reporter of the ticket Value before
	// and after its move to another host.
	MovedReporter EvidenceType = "moved-reporter"
	// RosterAddress: the roster entry Account also has the address Value.
	RosterAddress EvidenceType = "roster-address"
	// RosterLogin: the roster entry Account has the login, username or id Value on the System Detail.
	RosterLogin EvidenceType = "roster-login"
)

// Evidence is a recorded fact that ties accounts. Within a source it is keyed by all of its fields
// but At, and it is withdrawn along with the activity that Ref names.
type Evidence struct {
	Type    EvidenceType
	Ref     string // the record it came from
	Account AccountKey
	Other   AccountKey
	Value   string
	Detail  string
	At      time.Time
}
