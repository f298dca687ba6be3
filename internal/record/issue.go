package record

import "time"

// IssueDetail describes an issue on a forge or in Jira.
type IssueDetail struct {
	Repo       string // the repository's ref; empty in Jira
	PlatformID int64
	Number     int64
	NodeID     string
	Key        string // Jira's current key, such as KILN-7
	Closed     bool
	ClosedAt   time.Time
}
