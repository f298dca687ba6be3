package github

import (
	"context"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// post is what issues, pull requests and comments have in common.
type post struct {
	ID        int64     `json:"id"`
	NodeID    string    `json:"node_id"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	HTMLURL   string    `json:"html_url"`
	User      *actor    `json:"user"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (p post) listedAt() time.Time { return p.UpdatedAt }

func (p post) activity(kind record.ActivityKind, ref string, author record.Role) record.Activity {
	return record.Activity{
		Kind: kind, Ref: ref, At: p.CreatedAt, UpdatedAt: p.UpdatedAt,
		Title: p.Title, Body: p.Body, URL: p.HTMLURL, Roles: []record.Role{author},
	}
}

type issue struct {
	post
	Number      int64     `json:"number"`
	State       string    `json:"state"`
	Assignees   []*actor  `json:"assignees"`
	ClosedAt    time.Time `json:"closed_at"`
	ClosedBy    *actor    `json:"closed_by"`
	PullRequest *struct{} `json:"pull_request"`
}

func (i issue) closed() bool { return i.State == "closed" }

const closersQuery = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Issue {
  timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { actor { ...actor } } } }
} } }` + actorFragment

type closeEvents struct {
	TimelineItems connection[struct{ Actor *actor }]
}

func (c *collector) issues(ctx context.Context) error {
	return c.ascend(ctx, &c.state.Issues, "/issues?state=all&", c.readIssues)
}

// readIssues leaves out pull requests, which this list shows under the ids of their issues.
func (c *collector) readIssues(ctx context.Context, d *draft, issues []issue) error {
	var closed []string
	for _, issue := range issues {
		if issue.PullRequest == nil && issue.closed() {
			closed = append(closed, issue.NodeID)
		}
	}
	events, err := c.nodes[closeEvents](ctx, closersQuery, closed)
	if err != nil {
		return err
	}
	for _, issue := range issues {
		if issue.PullRequest == nil {
			d.add(c.issueActivity(d, issue, events[issue.NodeID].TimelineItems.Nodes))
		}
	}
	return nil
}

func (c *collector) issueActivity(d *draft, issue issue, closes []struct{ Actor *actor }) record.Activity {
	activity := issue.activity(record.Issue, c.ref("Issue", issue.ID), d.role(record.Reporter, issue.User, time.Time{}))
	activity.Roles = append(activity.Roles, d.optional(record.Assignee, time.Time{}, issue.Assignees...)...)
	c.refs[issue.Number] = activity.Ref
	activity.Issue = &record.IssueDetail{
		Repo: c.repoRef(), PlatformID: issue.ID, Number: issue.Number, NodeID: issue.NodeID, Closed: issue.closed(),
	}
	if !issue.closed() {
		return activity
	}
	activity.Issue.ClosedAt = issue.ClosedAt
	if len(closes) > 0 {
		activity.Roles = append(activity.Roles, d.role(record.Closer, closes[0].Actor, issue.ClosedAt))
	} else {
		activity.Roles = append(activity.Roles, d.optional(record.Closer, issue.ClosedAt, issue.ClosedBy)...)
	}
	return activity
}
