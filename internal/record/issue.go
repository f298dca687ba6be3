package record

import (
	"hash/fnv"
	"math"
	"time"
)

// IssueDetail describes an issue on a forge or in Jira.
type IssueDetail struct {
	Repo       string // the repository's ref; empty in Jira
	PlatformID int64
	Number     int64
	NodeID     string
	Key        string   // Jira's current key, such as KILN-7
	FormerKeys []string // the keys it had before it was moved between Jira projects, sorted
	Closed     bool
	ClosedAt   time.Time
}

// JiraMove is the Action which declares that one Jira host's tickets moved to another. Its Value
// is the old host, a space and the new host.
const JiraMove Action = "jira-move"

// SpecHash is Aveloxis's id for a ticket key or a Message-ID: FNV-1a without the top bit, never 0.
func SpecHash(key string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(key))
	return max(int64(hash.Sum64()&math.MaxInt64), 1)
}
