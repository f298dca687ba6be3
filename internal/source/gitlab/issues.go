package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// topic is what issues and merge requests share.
type topic struct {
	stamp
	IID          int64     `json:"iid"`
	Title        string    `json:"title"`
	Description  string    `json:"description"`
	WebURL       string    `json:"web_url"`
	State        string    `json:"state"`
	Confidential bool      `json:"confidential"`
	Author       *user     `json:"author"`
	Assignees    []*user   `json:"assignees"`
	ClosedBy     *user     `json:"closed_by"`
	ClosedAt     time.Time `json:"closed_at"`
	Comments     *int      `json:"user_notes_count"`

	notes []note // oldest first
}

type note struct {
	stamp
	Type         string `json:"type"`
	Body         string `json:"body"`
	Author       *user  `json:"author"`
	System       bool   `json:"system"`
	Internal     bool   `json:"internal"`
	Confidential bool   `json:"confidential"` // the older name of Internal
}

func (t *topic) readNotes(ctx context.Context, r *run, list string) error {
	return r.detail("notes", func() (err error) {
		query := url.Values{"order_by": {"created_at"}, "sort": {"asc"}}
		t.notes, err = r.all[note](ctx, r.path("%s/%d/notes", list, t.IID), query)
		return err
	})
}

// lastChange finds who last brought the topic into its state, where the topic itself does not say:
// in the state events, or before GitLab 13.2 in a system note. It returns nil if neither tells.
func (t *topic) lastChange(ctx context.Context, r *run, list string) (who *user, at time.Time, err error) {
	type event struct {
		stamp
		User  *user  `json:"user"`
		State string `json:"state"`
	}
	var events []event
	err = r.detail("events", func() (err error) {
		events, err = r.all[event](ctx, r.path("%s/%d/resource_state_events", list, t.IID), url.Values{})
		return err
	})
	for _, n := range t.notes {
		if words := strings.Fields(strings.TrimPrefix(n.Body, "Status changed to ")); n.System && len(words) > 0 {
			events = append(events, event{n.stamp, n.Author, words[0]})
		}
	}
	for _, e := range events {
		if e.State == t.State && !e.CreatedAt.Before(at) {
			who, at = cmp.Or(e.User, &ghost), e.CreatedAt
		}
	}
	return who, at, err
}

func (t *topic) findCloser(ctx context.Context, r *run, list string) error {
	if t.State != "closed" || t.ClosedBy != nil {
		return nil
	}
	who, at, err := t.lastChange(ctx, r, list)
	t.ClosedBy, t.ClosedAt = who, cmp.Or(t.ClosedAt, at)
	return err
}

// activity describes the topic. Who did what is kept of a confidential one, but not its text.
func (t *topic) activity(d *draft, kind record.ActivityKind, ref string, opener record.RoleName) record.Activity {
	activity := record.Activity{
		Kind: kind, Ref: ref, At: t.CreatedAt, UpdatedAt: t.UpdatedAt, URL: t.WebURL,
		Roles: append(d.roles(record.Assignee, time.Time{}, t.Assignees...), d.role(opener, time.Time{}, t.Author)),
	}
	if !t.Confidential {
		activity.Title, activity.Body = t.Title, t.Description
	}
	if t.State == "closed" {
		activity.Roles = append(activity.Roles, d.roles(record.Closer, t.ClosedAt, t.ClosedBy)...)
	}
	return activity
}

func (t *topic) addComments(d *draft, parent, entity string) {
	for _, n := range t.notes {
		if n.System {
			continue
		}
		kind := record.Conversation
		if strings.HasSuffix(n.Type, "DiffNote") {
			kind = record.ReviewComment
		}
		comment := t.noteActivity(d, n, parent, entity, kind)
		if !t.Confidential && !n.Internal && !n.Confidential {
			comment.Body = n.Body
		}
		d.add(comment)
	}
}

func (t *topic) noteActivity(d *draft, n note, parent, entity string, kind record.CommentKind) record.Activity {
	return record.Activity{
		Kind: record.Message, Ref: d.ref(entity, n.ID), At: n.CreatedAt, UpdatedAt: n.UpdatedAt,
		URL: fmt.Sprintf("%s#note_%d", t.WebURL, n.ID), Roles: []record.Role{d.role(record.Author, time.Time{}, n.Author)},
		Comment: &record.CommentDetail{
			Kind: kind, Repo: d.repoRef(), Parent: parent, PlatformID: n.ID, NodeID: nodeID(cmp.Or(n.Type, "Note"), n.ID),
		},
	}
}

// nodeID is a record's id in GitLab's GraphQL API.
func nodeID(model string, id int64) string { return fmt.Sprintf("gid://gitlab/%s/%d", model, id) }

type issue struct{ topic }

func (i *issue) complete(ctx context.Context, r *run) error {
	// The count leaves out system notes, which may name the closer.
	if i.Comments == nil || *i.Comments > 0 || i.State == "closed" && i.ClosedBy == nil {
		if err := i.readNotes(ctx, r, "issues"); err != nil {
			return err
		}
	}
	return i.findCloser(ctx, r, "issues")
}

func (i *issue) describe(d *draft) {
	activity := i.activity(d, record.Issue, d.ref("Issue", i.ID), record.Reporter)
	activity.Issue = &record.IssueDetail{Repo: d.repoRef(), PlatformID: i.ID, Number: i.IID, NodeID: nodeID("Issue", i.ID)}
	if i.State == "closed" {
		activity.Issue.Closed, activity.Issue.ClosedAt = true, i.ClosedAt
	}
	d.add(activity)
	i.addComments(d, activity.Ref, "IssueNote")
}

type mergeRequest struct {
	topic
	MergeUser    *user     `json:"merge_user"` // on an open request, who set it to merge later
	MergedBy     *user     `json:"merged_by"`  // the only one before GitLab 14.7
	MergedAt     time.Time `json:"merged_at"`
	Reviewers    []*user   `json:"reviewers"`
	Head         string    `json:"sha"`
	MergeCommit  string    `json:"merge_commit_sha"`
	SquashCommit string    `json:"squash_commit_sha"`
	SourceBranch string    `json:"source_branch"`
	TargetBranch string    `json:"target_branch"`
}

func (m *mergeRequest) complete(ctx context.Context, r *run) error {
	if err := m.readNotes(ctx, r, "merge_requests"); err != nil {
		return err
	}
	if m.MergedBy = cmp.Or(m.MergedBy, m.MergeUser); m.State == "merged" && m.MergedBy == nil {
		who, at, err := m.lastChange(ctx, r, "merge_requests")
		m.MergedBy, m.MergedAt = who, cmp.Or(m.MergedAt, at)
		return err
	}
	return m.findCloser(ctx, r, "merge_requests")
}

func (m *mergeRequest) describe(d *draft) {
	activity := m.activity(d, record.PullRequest, d.ref("MergeRequest", m.ID), record.Author)
	pull := &record.PullDetail{
		Repo: d.repoRef(), Number: m.IID, NodeID: nodeID("MergeRequest", m.ID), Status: "OPEN",
		HeadCommit: m.Head, BaseBranch: m.TargetBranch, HeadBranch: m.SourceBranch,
	}
	switch m.State {
	case "merged":
		// A fast-forward makes no commit of its own.
		pull.Status, pull.MergedAt, pull.MergeCommit = "MERGED", m.MergedAt, cmp.Or(m.MergeCommit, m.SquashCommit, m.Head)
		activity.Roles = append(activity.Roles, d.roles(record.Merger, m.MergedAt, m.MergedBy)...)
	case "closed":
		pull.Status, pull.ClosedAt = "CLOSED", m.ClosedAt
	}
	reviews, roles := m.reviews(d, activity.Ref)
	activity.Pull, activity.Roles = pull, append(activity.Roles, roles...)
	d.add(activity)
	d.activities = append(d.activities, reviews...)
	m.addComments(d, activity.Ref, "MrComment")
}

// verdicts are the system notes that record a review.
var verdicts = map[string]string{
	"approved this merge request": "APPROVED",
	"requested changes":           "CHANGES_REQUESTED",
}

// reviews returns a review for each verdict, and as reviewers those who gave one or are named as such.
func (m *mergeRequest) reviews(d *draft, parent string) (reviews []record.Activity, roles []record.Role) {
	addReviewer := func(role record.Role) {
		if !slices.ContainsFunc(roles, func(r record.Role) bool { return r.Account == role.Account }) {
			roles = append(roles, role)
		}
	}
	for _, n := range m.notes {
		if verdict := verdicts[n.Body]; n.System && verdict != "" {
			review := m.noteActivity(d, n, parent, "MrComment", record.ReviewBody)
			review.Kind, review.Comment.State = record.Review, verdict
			reviews = append(reviews, review)
			addReviewer(d.role(record.Reviewer, n.CreatedAt, n.Author))
		}
	}
	for _, role := range d.roles(record.Reviewer, time.Time{}, m.Reviewers...) {
		addReviewer(role)
	}
	return reviews, roles
}
