// Package record defines what whodid stores and derives: accounts, activity, evidence and
// decisions. It is the only vocabulary that sources, the store and the resolver share.
package record

import (
	"strings"
	"time"
)

// System is a kind of place that records identities.
type System string

// The systems whodid knows.
const (
	Git    System = "git"
	Mail   System = "mail"
	GitHub System = "github"
	GitLab System = "gitlab"
	Azure  System = "azure"
	Jira   System = "jira"
	Roster System = "roster"
	// DevLake is any other system, whose accounts came in a mapping file. Their key is their id there.
	DevLake System = "devlake"
)

// The hosts of the public services.
const (
	GitHubHost = "github.com"
	GitLabHost = "gitlab.com"
	AzureHost  = "dev.azure.com"
)

// Kind says who or what is behind an account. Only Human accounts have a person.
type Kind string

// The kinds of account.
const (
	Human       Kind = "human"
	Bot         Kind = "bot"
	Agent       Kind = "agent"
	Relay       Kind = "relay"
	Placeholder Kind = "placeholder"
	Deleted     Kind = "deleted"
)

// Kinds lists every Kind.
var Kinds = []Kind{Human, Bot, Agent, Relay, Placeholder, Deleted}

// IsAutomation reports whether the kind is Bot, Agent or Relay.
func (k Kind) IsAutomation() bool { return k == Bot || k == Agent || k == Relay }

// AccountKey is an account's natural key. The zero value means nobody.
type AccountKey struct {
	System System
	Host   string // lower case, with any port; empty for git, mail and the roster
	Key    string // the service's permanent id, or a name and an address joined by NUL
}

// Signature is the key of a git signature. Both values are raw bytes.
func Signature(name, email string) AccountKey {
	return AccountKey{System: Git, Key: name + "\x00" + email}
}

// Sender is the key of a mail sender.
func Sender(name, email string) AccountKey {
	return AccountKey{System: Mail, Key: strings.ReplaceAll(name, "\x00", "") + "\x00" + email}
}

// DeletedUser is the one account per host that stands for every user the service has forgotten.
func DeletedUser(system System, host string) AccountKey {
	return AccountKey{System: system, Host: host, Key: "deleted"}
}

// IsZero reports whether the key names nobody.
func (k AccountKey) IsZero() bool { return k.System == "" }

// IsSignature reports whether the account is just a name and an address.
func (k AccountKey) IsSignature() bool { return k.System == Git || k.System == Mail }

// IsDeleted reports whether the key is a DeletedUser.
func (k AccountKey) IsDeleted() bool { return k.Host != "" && k == DeletedUser(k.System, k.Host) }

// NameAndEmail splits the key of a git signature or mail sender.
func (k AccountKey) NameAndEmail() (name, email string) {
	name, email, _ = strings.Cut(k.Key, "\x00")
	return name, email
}

// Account is one sighting of a service's user. Empty fields say nothing: every value is kept with
// the times it was seen, and the latest of each field is the current one.
type Account struct {
	Key          AccountKey
	Name         string
	Email        string
	Login        string // the forge login or Jira username
	Type         string // the service's own word, such as User, Bot, Mannequin or app
	NodeID       string
	AvatarURL    string
	Organization string
	Location     string
	CreatedAt    time.Time
	SeenAt       time.Time // when the service held these values
}
