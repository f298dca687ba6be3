package azure

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed"
)

const (
	pullPage  = 1000
	pullBatch = 100
	// listedDescription is the length at which a list cuts a description.
	listedDescription = 400
	// approvedWithSuggestions is the lowest vote that approves.
	approvedWithSuggestions = 5
)

type commit struct {
	ID string `json:"commitId"`
}

type pull struct {
	ID           int64    `json:"pullRequestId"`
	Status       string   `json:"status"`
	Title        string   `json:"title"`
	Description  string   `json:"description"`
	CreatedBy    identity `json:"createdBy"`
	CreatedAt    instant  `json:"creationDate"`
	ClosedBy     identity `json:"closedBy"` // it stays on a request that is active again
	ClosedAt     instant  `json:"closedDate"`
	SourceBranch string   `json:"sourceRefName"`
	TargetBranch string   `json:"targetRefName"`
	Head         commit   `json:"lastMergeSourceCommit"`
	Merge        commit   `json:"lastMergeCommit"` // only a trial until the request is completed
	Reviewers    []struct {
		identity
		Vote int `json:"vote"`
	} `json:"reviewers"`
}

// pulls reads all active pull requests, which have no time of change, and then the others in the
// order in which they were closed.
func (r *run) pulls(ctx context.Context, from time.Time, progress *feed.Progress) error {
	active, err := r.listPulls(ctx, url.Values{"searchCriteria.status": {"active"}})
	if err != nil {
		return err
	}
	query := url.Values{"searchCriteria.status": {"all"}}
	if !from.IsZero() {
		query.Set("searchCriteria.queryTimeRangeType", "closed")
		query.Set("searchCriteria.minTime", timestamp(from))
	}
	closed, err := r.listPulls(ctx, query)
	if err != nil {
		return err
	}
	closed = slices.DeleteFunc(closed, func(p *pull) bool { return p.Status == "active" || p.ClosedAt.Before(from) })
	slices.SortStableFunc(closed, func(a, b *pull) int { return a.ClosedAt.Compare(b.ClosedAt.Time) })
	if len(closed) > 0 {
		from = closed[len(closed)-1].ClosedAt.Add(tick)
	}
	for _, pulls := range [][]*pull{active, closed} {
		for batch := range slices.Chunk(pulls, pullBatch) {
			if err := r.storePulls(ctx, batch, progress); err != nil {
				return err
			}
		}
	}
	return progress.Store(record.Batch{}, from)
}

func (r *run) storePulls(ctx context.Context, pulls []*pull, progress *feed.Progress) error {
	var next time.Time // as listed: by now it may have been closed again, later than those still to come
	if last := pulls[len(pulls)-1]; last.Status != "active" {
		next = last.ClosedAt.Time
	}
	pulls, err := progress.Complete(ctx, pulls, r.completePull)
	if err != nil {
		return err
	}
	d := r.newDraft()
	for _, p := range pulls {
		d.addPull(p)
	}
	return progress.Store(d.Batch, next)
}

// listPulls reads a list that is paged by offset alone. Full pages overlap, so that nothing is skipped
// when a request leaves the list meanwhile.
func (r *run) listPulls(ctx context.Context, query url.Values) ([]*pull, error) {
	var pulls []*pull
	seen := map[int64]bool{}
	query.Set("$top", strconv.Itoa(pullPage))
	for skip, repeats := 0, 0; repeats < 3; repeats++ {
		query.Set("$skip", strconv.Itoa(skip))
		var page list[pull]
		if _, err := r.get(ctx, r.project, "git/repositories/"+r.repo.ID+"/pullrequests", query, &page); err != nil || len(page.Value) == 0 {
			return pulls, err
		}
		for _, p := range page.Value {
			if !seen[p.ID] {
				seen[p.ID], pulls, repeats = true, append(pulls, &p), 0
			}
		}
		if skip += len(page.Value); len(page.Value) == pullPage {
			skip -= pullPage / 20
		}
	}
	return nil, errors.New("the list gives the same page again and again")
}

// completePull reads what a list leaves out: who closed the request, and the end of a long description.
func (r *run) completePull(ctx context.Context, p *pull) error {
	if p.Status == "active" && len(p.Description) < listedDescription {
		return nil
	}
	var whole pull
	_, err := r.get(ctx, r.project, fmt.Sprintf("git/repositories/%s/pullrequests/%d", r.repo.ID, p.ID), nil, &whole)
	*p = whole
	return err
}

func (d *draft) addPull(p *pull) {
	detail := &record.PullDetail{
		Repo: d.ref("Repo", d.repo.ID), Number: p.ID, Status: "OPEN", HeadCommit: p.Head.ID,
		BaseBranch: strings.TrimPrefix(p.TargetBranch, "refs/heads/"), HeadBranch: strings.TrimPrefix(p.SourceBranch, "refs/heads/"),
	}
	roles := d.role(record.Author, time.Time{}, p.CreatedBy)
	switch closed := p.ClosedAt.Time; p.Status {
	case "completed":
		detail.Status, detail.ClosedAt, detail.MergedAt, detail.MergeCommit = "MERGED", closed, closed, p.Merge.ID
		roles = append(roles, d.role(record.Merger, closed, p.ClosedBy)...)
	case "abandoned":
		detail.Status, detail.ClosedAt = "CLOSED", closed
		roles = append(roles, d.role(record.Closer, closed, p.ClosedBy)...)
	}
	for _, reviewer := range p.Reviewers {
		if reviewer.accountType() == "organization" { // a team only repeats its members' votes
			continue
		}
		roles = append(roles, d.role(record.Reviewer, time.Time{}, reviewer.identity)...)
		if reviewer.Vote >= approvedWithSuggestions {
			roles = append(roles, d.role(record.Approver, time.Time{}, reviewer.identity)...)
		}
	}
	d.Activities = append(d.Activities, record.Activity{
		Kind: record.PullRequest, Ref: d.ref("PullRequest", strconv.FormatInt(p.ID, 10)), At: p.CreatedAt.Time, Title: p.Title, Body: p.Description,
		URL: fmt.Sprintf("%s/pullrequest/%d", d.repo.WebURL, p.ID), Roles: roles, Pull: detail,
	})
}
