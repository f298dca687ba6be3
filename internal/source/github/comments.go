package github

import (
	"cmp"
	"context"
	"maps"
	"path"
	"strconv"
	"time"

	"github.com/whodid/whodid/internal/record"
)

type comment struct {
	post
	IssueURL string `json:"issue_url"`
	PullURL  string `json:"pull_request_url"`
}

// parentNumber is all that a comment tells of its issue or pull request.
func (c comment) parentNumber() int64 {
	number, _ := strconv.ParseInt(path.Base(cmp.Or(c.IssueURL, c.PullURL)), 10, 64)
	return number
}

func (c *collector) comments(ctx context.Context) error {
	return c.walkComments(ctx, &c.state.Comments, "/issues/comments?", record.Conversation, "IssueComment")
}

func (c *collector) reviewComments(ctx context.Context) error {
	return c.walkComments(ctx, &c.state.ReviewComments, "/pulls/comments?", record.ReviewComment, "PrComment")
}

// walkComments reads the repository-wide list, which unlike GraphQL also shows edits.
func (c *collector) walkComments(ctx context.Context, at *ascent, path string, kind record.CommentKind, entity string) error {
	if c.parentsMissing {
		// The cursor stays, so that the run that has the parents reads these comments again.
		at = &ascent{Since: at.Since}
	}
	return c.ascend(ctx, at, path, func(ctx context.Context, d *draft, comments []comment) error {
		if err := c.findParents(ctx, comments); err != nil {
			return err
		}
		for _, comment := range comments {
			author := d.role(record.Author, comment.User, time.Time{})
			activity := comment.activity(record.Message, c.ref(entity, comment.ID), author)
			activity.Comment = &record.CommentDetail{
				Kind: kind, Repo: c.repoRef(), Parent: c.refs[comment.parentNumber()],
				PlatformID: comment.ID, NodeID: comment.NodeID,
			}
			d.add(activity)
		}
		return nil
	})
}

// findParents looks up the issues and pull requests that earlier runs stored.
func (c *collector) findParents(ctx context.Context, comments []comment) error {
	var numbers []int64
	for _, comment := range comments {
		if number := comment.parentNumber(); c.refs[number] == "" {
			numbers = append(numbers, number)
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	stored, err := c.Parents(ctx, c.repoRef(), numbers)
	maps.Copy(c.refs, stored)
	return err
}
