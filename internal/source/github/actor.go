package github

import (
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// actor is a user, bot, mannequin or organization as REST gives it. The GraphQL queries rename
// their fields to match.
type actor struct {
	ID        int64     `json:"id"`
	NodeID    string    `json:"node_id"`
	Login     string    `json:"login"`
	Type      string    `json:"type"`
	AvatarURL string    `json:"avatar_url"`
	Name      string    `json:"name"`
	Email     string    `json:"email"`
	Company   string    `json:"company"`
	Location  string    `json:"location"`
	CreatedAt time.Time `json:"created_at"`

	Typename string `json:"__typename"` // GraphQL only
	Member   *actor `json:"member"`     // the user behind an EnterpriseUserAccount
}

// The Actor interface has no id, so each type must be asked for its own.
const actorFragment = `
fragment actor on Actor {
  __typename login
  ... on Node { node_id: id }
  ... on User { id: databaseId }
  ... on Bot { id: databaseId }
  ... on Mannequin { id: databaseId }
  ... on Organization { id: databaseId }
  ... on EnterpriseUserAccount { member: user { __typename login node_id: id id: databaseId } }
}`

// ghost is the login of the account that stands in for deleted users on every host.
const ghost = "ghost"

// account describes the actor. Its key is zero if GitHub gave no id.
func (a *actor) account(host string) record.Account {
	switch {
	case a == nil || a.Login == ghost:
		return record.Account{Key: record.DeletedUser(record.GitHub, host)}
	case a.Member != nil:
		return a.Member.account(host)
	case a.ID <= 0:
		return record.Account{}
	}
	account := record.Account{
		Key:          record.AccountKey{System: record.GitHub, Host: host, Key: strconv.FormatInt(a.ID, 10)},
		Login:        a.Login,
		Type:         a.Type,
		NodeID:       a.NodeID,
		AvatarURL:    a.AvatarURL,
		Name:         a.Name,
		Email:        a.Email,
		Organization: a.Company,
		Location:     a.Location,
		CreatedAt:    a.CreatedAt,
		SeenAt:       time.Now(),
	}
	if a.Typename != "" {
		account.Type = a.Typename
		// GraphQL leaves out the suffix that a bot has in REST and in git.
		if a.Typename == "Bot" && !strings.HasSuffix(a.Login, "[bot]") {
			account.Login += "[bot]"
		}
	}
	return account
}
