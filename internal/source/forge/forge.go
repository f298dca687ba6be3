// Package forge is the contract between the library and the services that host repositories.
package forge

import (
	"context"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

// Site is one installation of a forge.
type Site struct {
	Scheme string // https or http
	Host   string // lower case, with any port
	OnWait func(remote.Wait)
}

// URL is the site's address, without a final slash.
func (s Site) URL() string { return s.Scheme + "://" + s.Host }

// Service speaks to one Site. It is safe for concurrent use.
type Service interface {
	// Find says what the path of a URL names. The path is unescaped, and has no outer slashes and no ".git".
	Find(ctx context.Context, path string) (Found, error)
	// Collector reads one repository's activity.
	Collector(Repository) record.Collector
	// GitCredential is what git needs to fetch a private repository from the site.
	GitCredential() remote.Credential
}

// Found is one repository, or a group with all of its repositories.
type Found struct {
	Group        string // the path of the organization, user or group, if that is what was named
	Repositories []Listed
}

// Listed is a repository on a site. Its source's location is the site's URL, a slash and the path.
type Listed struct {
	Path  string // in one spelling, however the user typed it
	Fork  bool
	NoGit bool // there is no history to fetch
}

// Repository is what a Collector is told about its source.
type Repository struct {
	Path string
	// Cursor is the stored cursor, also in a full run.
	Cursor string
	// Parents returns the refs of the issues and pull requests that earlier runs stored, by number.
	Parents func(ctx context.Context, repo string, numbers []int64) (map[int64]string, error)
}

// Question asks whose an address is.
type Question struct {
	Address string // folded
	Commit  string // a commit on the site that has the address as author, committer or co-author; may be empty
}

// Answer is a site's reply to a Question. One without an account is a miss.
type Answer struct {
	Address  string
	Account  record.Account
	Strategy string
	Commit   string // the commit that the site attributed, if any
}

// The strategies by which a site answers.
const (
	CommitLookup = "commit lookup"
	UserSearch   = "user search"
	CommitSearch = "commit search"
)

// Identifier is a Service that can tell who owns an address.
type Identifier interface {
	// CanIdentify is false if the site answers no questions, as without a token.
	CanIdentify() bool
	// Identify answers questions, whose commits are in the repository at the path. It hands over
	// answers as they come, and gives none for a question that an error left open.
	Identify(ctx context.Context, path string, questions []Question, answer func([]Answer) error) error
}
