package jira

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

const projectPattern = `[A-Z][A-Z0-9_]*`

var issueKey = regexp.MustCompile(`^` + projectPattern + `-([0-9]+)$`)

// site is one Jira.
type site struct {
	host string
	base string // what its pages' addresses start with; empty if an export does not tell
}

// builder turns issues into one batch.
type builder struct {
	batch record.Batch
	site  site
	seen  time.Time                    // when Jira held the users' names
	users map[record.Account]time.Time // when each was last seen; the keys have no SeenAt
}

// take hands the batch over and starts the next.
func (b *builder) take() record.Batch {
	batch := b.batch
	b.batch = record.Batch{}
	return batch
}

// addLastSightings tells which of a user's names is the latest. Each is otherwise given only once.
func (b *builder) addLastSightings() {
	for account, seen := range b.users {
		account.SeenAt = seen
		b.batch.Accounts = append(b.batch.Accounts, account)
	}
}

func (b *builder) add(in *issue, from site, seen time.Time) error {
	id, err := in.ID.Int64()
	key := issueKey.FindStringSubmatch(in.Key)
	if err != nil || key == nil {
		return fmt.Errorf("an issue needs a numeric id and a key such as KILN-7, but has id %q and key %.40q", in.ID, in.Key)
	}
	b.site, b.seen = from, seen
	number, _ := strconv.ParseInt(key[1], 10, 64)
	fields := &in.Fields
	activity := record.Activity{
		Kind: record.Issue, Ref: b.ref("JiraIssue", id), URL: b.link(in.Key),
		At: fields.Created.Time, UpdatedAt: fields.Updated.Time, Title: fields.Summary, Body: string(fields.Description),
		Roles: []record.Role{
			b.author(record.Reporter, fields.Reporter),
			{Name: record.Assignee, Account: b.account(fields.Assignee)},
		},
		Issue: &record.IssueDetail{PlatformID: id, Number: number, Key: in.Key, FormerKeys: in.formerKeys(), Closed: in.closed()},
	}
	for _, change := range in.Changelog.Histories {
		b.account(change.Author)
	}
	if activity.Issue.Closed {
		closing := in.closing()
		activity.Issue.ClosedAt = cmp.Or(fields.Resolved.Time, closing.Created.Time)
		activity.Roles = append(activity.Roles, record.Role{Name: record.Closer, Account: b.account(closing.Author), At: closing.Created.Time})
	}
	b.batch.Activities = append(b.batch.Activities, activity)
	return b.addComments(in, activity.Ref)
}

func (b *builder) addComments(in *issue, parent string) error {
	for _, comment := range in.Fields.Comment.Comments {
		id, err := comment.ID.Int64()
		if err != nil {
			return fmt.Errorf("a comment on %s has no numeric id", in.Key)
		}
		b.account(comment.Editor)
		b.batch.Activities = append(b.batch.Activities, record.Activity{
			Kind: record.Message, Ref: b.ref("JiraIssueComment", id), URL: b.link(in.Key + "?focusedCommentId=" + comment.ID.String()),
			At: comment.Created.Time, UpdatedAt: comment.Updated.Time, Body: string(comment.Body),
			Roles:   []record.Role{b.author(record.Author, comment.Author)},
			Comment: &record.CommentDetail{Kind: record.Conversation, Parent: parent, PlatformID: id},
		})
	}
	return nil
}

// author is a role that somebody once had, even if Jira or an export no longer names them.
func (b *builder) author(role record.RoleName, u *user) record.Role {
	account := b.account(u)
	return record.Role{Name: role, Account: account, Unnamed: account.IsZero()}
}

func (b *builder) ref(entity string, id int64) string {
	return "jira:" + entity + ":" + b.site.host + ":" + strconv.FormatInt(id, 10)
}

func (b *builder) link(page string) string {
	if b.site.base == "" {
		return ""
	}
	return b.site.base + "/browse/" + page
}

// account banks a user and returns their key. Servers older than 6.0 send no key, and made one
// from the lower-cased username when they were upgraded.
func (b *builder) account(u *user) record.AccountKey {
	if u == nil {
		return record.AccountKey{}
	}
	if u.AccountID == "unknown" { // Cloud's id for every deleted user whose record is corrupt
		return record.DeletedUser(record.Jira, b.site.host)
	}
	id := cmp.Or(u.AccountID, u.Key, strings.ToLower(u.Name), record.FoldAddress(u.Email))
	if id == "" {
		return record.AccountKey{}
	}
	account := record.Account{
		Key:  record.AccountKey{System: record.Jira, Host: b.site.host, Key: id},
		Name: u.DisplayName, Email: unmask(u.Email), Login: u.Name, Type: u.AccountType, AvatarURL: u.Avatars.Large,
	}
	if b.users == nil {
		b.users = map[record.Account]time.Time{}
	}
	last, known := b.users[account]
	if !known || b.seen.After(last) {
		b.users[account] = b.seen
	}
	if !known {
		account.SeenAt = b.seen
		b.batch.Accounts = append(b.batch.Accounts, account)
	}
	return account.Key
}

var masks = strings.NewReplacer(" at ", "@", " dot ", ".")

// unmask undoes the "masked" setting for addresses, which gives "ada at kiln dot example".
func unmask(address string) string {
	if strings.Contains(address, "@") {
		return address
	}
	return masks.Replace(address)
}

// closed also knows a custom final status, by its category or its resolution.
func (in *issue) closed() bool {
	fields := &in.Fields
	return fields.Resolution != nil || !fields.Resolved.IsZero() || fields.Status.Category.Key == "done" ||
		slices.Contains([]string{"resolved", "closed", "done"}, strings.ToLower(fields.Status.Name))
}

// closing is the change that last resolved the issue. A later step from Resolved to Closed, or
// another choice of resolution, is housekeeping. A workflow without resolutions only has its status.
func (in *issue) closing() change {
	var resolved, moved change
	for _, change := range in.Changelog.Histories {
		for _, item := range change.Items {
			switch {
			case item.Field == "resolution" && item.From == "" && item.To != "" && !change.Created.Before(resolved.Created.Time):
				resolved = change
			case item.Field == "status" && !change.Created.Before(moved.Created.Time):
				moved = change
			}
		}
	}
	if resolved.Items == nil || in.Fields.Resolution == nil && in.Fields.Resolved.IsZero() {
		return moved
	}
	return resolved
}

func (in *issue) formerKeys() []string {
	var keys []string
	for _, change := range in.Changelog.Histories {
		for _, item := range change.Items {
			if item.Field == "Key" && item.From != in.Key && issueKey.MatchString(item.From) {
				keys = append(keys, item.From)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
