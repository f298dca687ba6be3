package github

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

type pull struct {
	post
	Number      int64     `json:"number"`
	State       string    `json:"state"`
	Assignees   []*actor  `json:"assignees"`
	ClosedAt    time.Time `json:"closed_at"`
	MergedAt    time.Time `json:"merged_at"`
	MergeCommit string    `json:"merge_commit_sha"`
	Head, Base  struct{ Ref, SHA string }
}

// pullDetail is what the list of pull requests leaves out.
type pullDetail struct {
	MergedBy *actor
	Reviews  connection[review]
}

type review struct {
	post
	ID    int64 `json:"id,string"`
	State string
}

const reviewsFragment = `
fragment reviews on PullRequestReviewConnection {
  pageInfo { hasNextPage endCursor }
  nodes {
    id: fullDatabaseId node_id: id state body html_url: url
    created_at: submittedAt updated_at: updatedAt user: author { ...actor }
  }
}` + actorFragment

const pullsQuery = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequest {
  mergedBy { ...actor }
  reviews(first: 100) { ...reviews }
} } }` + reviewsFragment

const moreReviewsQuery = `query($id: ID!, $after: String!) { node(id: $id) { ... on PullRequest {
  reviews(first: 100, after: $after) { ...reviews }
} } }` + reviewsFragment

func (c *collector) pulls(ctx context.Context) error {
	return c.descend(ctx, &c.state.Pulls, "/pulls?state=all&sort=updated&direction=desc&", c.readPulls)
}

func (c *collector) readPulls(ctx context.Context, d *draft, pulls []pull) error {
	ids := make([]string, len(pulls))
	for i, pull := range pulls {
		ids[i] = pull.NodeID
	}
	details, err := c.nodes[pullDetail](ctx, pullsQuery, ids)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		activity := c.pullActivity(d, pull)
		detail, found := details[pull.NodeID]
		if found && !pull.MergedAt.IsZero() {
			activity.Roles = append(activity.Roles, d.role(record.Merger, detail.MergedBy, pull.MergedAt))
		}
		reviews, err := c.allReviews(ctx, pull.NodeID, detail.Reviews)
		if err != nil {
			return fmt.Errorf("reviews of #%d: %w", pull.Number, err)
		}
		c.addReviews(d, &activity, reviews)
		d.add(activity)
	}
	return nil
}

func (c *collector) pullActivity(d *draft, pull pull) record.Activity {
	author := d.role(record.Author, pull.User, time.Time{})
	activity := pull.activity(record.PullRequest, c.ref("PullRequest", pull.ID), author)
	activity.Roles = append(activity.Roles, d.optional(record.Assignee, time.Time{}, pull.Assignees...)...)
	c.refs[pull.Number] = activity.Ref
	activity.Pull = &record.PullDetail{
		Repo: c.repoRef(), Number: pull.Number, NodeID: pull.NodeID, Status: strings.ToUpper(pull.State),
		MergedAt: pull.MergedAt, ClosedAt: pull.ClosedAt,
		HeadCommit: pull.Head.SHA, HeadBranch: pull.Head.Ref, BaseBranch: pull.Base.Ref,
	}
	// Until the merge, merge_commit_sha names a trial merge that is in no branch.
	if !pull.MergedAt.IsZero() {
		activity.Pull.Status, activity.Pull.MergeCommit = "MERGED", pull.MergeCommit
	}
	return activity
}

func (c *collector) allReviews(ctx context.Context, pull string, page connection[review]) ([]review, error) {
	reviews := page.Nodes
	for visited := map[string]bool{}; page.PageInfo.HasNextPage; {
		after := page.PageInfo.EndCursor
		if visited[after] {
			return nil, fmt.Errorf("the page after %q came twice", after)
		}
		visited[after] = true
		var reply struct{ Node pullDetail }
		if err := c.query(ctx, 0, moreReviewsQuery, variables{"id": pull, "after": after}, &reply); err != nil {
			return nil, err
		}
		page = reply.Node.Reviews
		reviews = append(reviews, page.Nodes...)
	}
	return reviews, nil
}

// addReviews stores each review, and makes its author a reviewer of the pull request. GitHub also
// wraps every reply to a review comment in a review, which makes nobody their own reviewer.
func (c *collector) addReviews(d *draft, pull *record.Activity, reviews []review) {
	counted := map[record.AccountKey]bool{}
	if author := pull.Roles[0].Account; !author.IsDeleted() {
		counted[author] = true
	}
	for _, review := range reviews {
		if review.State == "PENDING" || review.ID == 0 {
			continue
		}
		author := d.role(record.Author, review.User, time.Time{})
		activity := review.activity(record.Review, c.ref("PrReview", review.ID), author)
		activity.Comment = &record.CommentDetail{
			Kind: record.ReviewBody, Repo: c.repoRef(), Parent: pull.Ref,
			PlatformID: review.ID, NodeID: review.NodeID, State: review.State,
		}
		d.add(activity)
		if !counted[author.Account] {
			counted[author.Account] = true
			pull.Roles = append(pull.Roles, record.Role{Name: record.Reviewer, Account: author.Account, At: review.CreatedAt})
		}
	}
}
