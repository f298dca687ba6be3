package gitlab

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed"
	"github.com/whodid/whodid/internal/source/remote"
)

// user is a profile, or the short form that other records embed.
type user struct {
	ID           int64     `json:"id"`
	Username     string    `json:"username"`
	Name         string    `json:"name"`
	AvatarURL    string    `json:"avatar_url"`
	PublicEmail  string    `json:"public_email"`
	Organization string    `json:"organization"`
	Location     string    `json:"location"`
	Bot          *bool     `json:"bot"`
	CreatedAt    time.Time `json:"created_at"`
}

// GitLab numbers the usernames of its own users where the plain one is taken.
var (
	ghostUsername       = regexp.MustCompile(`^ghost\d*$`)
	placeholderUsername = regexp.MustCompile(`_placeholder_(user_\d+|[a-z0-9]+)$|^import_user_`)
	placeholderName     = regexp.MustCompile(`^Placeholder |^Import User$`)
)

// ghost stands in for the user of an event who has since been deleted.
var ghost = user{ID: 1, Username: "ghost", Name: "Ghost User"}

// key names the user. The ghost, who holds the records of all deleted users, is one with a null user.
func (u *user) key(host string) record.AccountKey {
	if u == nil || u.ID <= 0 || u.Name == ghost.Name && ghostUsername.MatchString(u.Username) {
		return record.DeletedUser(record.GitLab, host)
	}
	return record.AccountKey{System: record.GitLab, Host: host, Key: strconv.FormatInt(u.ID, 10)}
}

func (u *user) account(host string, seen time.Time) record.Account {
	account := record.Account{
		Key: u.key(host), Name: u.Name, Email: u.PublicEmail, Login: u.Username, AvatarURL: u.AvatarURL,
		Organization: u.Organization, Location: u.Location, CreatedAt: u.CreatedAt, SeenAt: seen,
	}
	if u.Name == "****" { // a token's name, hidden from those outside its project
		account.Name = ""
	}
	switch {
	case placeholderUsername.MatchString(u.Username) && placeholderName.MatchString(u.Name):
		account.Type = "placeholder"
	case u.Bot != nil && *u.Bot:
		account.Type = "Bot"
	case u.Bot != nil:
		account.Type = "User"
	}
	return account
}

// draft gathers the records of one page.
type draft struct {
	*run
	activities []record.Activity
	users      map[int64]*user
}

func (d *draft) add(activity record.Activity) { d.activities = append(d.activities, activity) }

// role records a part that somebody must have played, so that a null user is a deleted one.
func (d *draft) role(name record.RoleName, at time.Time, who *user) record.Role {
	key := who.key(d.host)
	if !key.IsDeleted() {
		d.users[who.ID] = who
	}
	return record.Role{Name: name, Account: key, At: at}
}

// roles records a part for each user that GitLab names, and none for a null one.
func (d *draft) roles(name record.RoleName, at time.Time, users ...*user) []record.Role {
	var roles []record.Role
	for _, who := range users {
		if who != nil && who.ID > 0 {
			roles = append(roles, d.role(name, at, who))
		}
	}
	return roles
}

// accounts describes the page's users that this run has not yet described, by their profiles.
func (d *draft) accounts(ctx context.Context, progress *feed.Progress) ([]record.Account, error) {
	var users []*user
	for _, id := range slices.Sorted(maps.Keys(d.users)) {
		if !d.profiled[id] {
			users = append(users, d.users[id])
		}
	}
	if _, err := progress.Complete(ctx, users, d.readProfile); err != nil {
		return nil, err
	}
	accounts := make([]record.Account, len(users))
	for i, who := range users {
		d.profiled[who.ID] = true
		accounts[i] = who.account(d.host, d.started)
	}
	return accounts, nil
}

func (r *run) readProfile(ctx context.Context, who *user) error {
	err := r.detail("profiles", func() error {
		_, err := r.get(ctx, fmt.Sprintf("users/%d", who.ID), nil, who)
		return err
	})
	if remote.HasStatus(err, http.StatusForbidden) { // a token may be kept to its project
		return nil
	}
	return err
}
