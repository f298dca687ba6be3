package record

import (
	"net/url"
	"path"
	"strings"
	"time"
)

// Scope is what follows the host in the refs of a source, where the host does not make them unique.
// Azure DevOps numbers builds and pull requests within an organization, such as "/kiln".
func Scope(system System, location string) string {
	address, err := url.Parse(location)
	if system != Azure || err != nil {
		return ""
	}
	project, _, _ := strings.Cut(address.Path, "/_git/")
	return path.Dir(project)
}

// PullDetail describes a pull or merge request.
type PullDetail struct {
	Repo        string // the repository's ref, as in "github:GithubRepo:github.com:5"
	Number      int64
	NodeID      string
	Status      string // OPEN, CLOSED or MERGED
	MergedAt    time.Time
	ClosedAt    time.Time
	MergeCommit string
	HeadCommit  string
	BaseBranch  string
	HeadBranch  string
}

// CommentKind is Aveloxis's msg_kind.
type CommentKind int

// The kinds of comment. A service's ids are unique only within one kind.
const (
	Conversation  CommentKind = 1
	ReviewComment CommentKind = 2
	ReviewBody    CommentKind = 3
)

// CommentDetail describes a comment or review on a forge or in Jira.
type CommentDetail struct {
	Kind       CommentKind
	Repo       string // empty in Jira
	Parent     string // the ref of its issue or pull request
	PlatformID int64
	NodeID     string
	State      string // a review's verdict
}

// RunDetail describes a pipeline or a deployment, in DevLake's terms.
type RunDetail struct {
	Repo           string
	RepoURL        string
	Name           string
	Result         string // SUCCESS, FAILURE or empty
	Status         string // IN_PROGRESS, DONE or OTHER
	OriginalResult string
	OriginalStatus string
	Environment    string // as the service names it
	Commit         string
	Branch         string
	Pipeline       string // for a deployment, the ref of its run where the service names one
	StartedAt      time.Time
	FinishedAt     time.Time
	Seconds        float64 // the running time, where the service gives one
	QueuedSeconds  float64
	Child          bool // a pipeline that another one started
}
