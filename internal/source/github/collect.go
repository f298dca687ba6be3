package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// state is the cursor: how far each part of a repository is stored.
type state struct {
	Repo int64 `json:"repo"`
	// Detailed says that a token was used, so that closers, mergers and reviewers are stored.
	Detailed       bool            `json:"detailed,omitempty"`
	Issues         ascent          `json:"issues,omitzero"`
	Pulls          descent         `json:"pulls,omitzero"`
	Comments       ascent          `json:"comments,omitzero"`
	ReviewComments ascent          `json:"review_comments,omitzero"`
	Runs           runState        `json:"runs,omitzero"`
	Deployments    deploymentState `json:"deployments,omitzero"`
	// Profiles holds the node ids of users whose profiles are still to be read.
	Profiles []string `json:"profiles,omitempty"`
	Capped   []string `json:"capped,omitempty"` // notes on what GitHub would not list
}

type repository struct {
	ID        int64  `json:"id"`
	FullName  string `json:"full_name"`
	HTMLURL   string `json:"html_url"`
	Fork      bool   `json:"fork"`
	HasIssues bool   `json:"has_issues"`
	HasPulls  bool   `json:"has_pull_requests"` // missing, and so false, on older servers
}

// lag is how long a change may take to show in a list. Each walk overlaps the last by that much.
const lag = time.Minute

// collector reads one repository.
type collector struct {
	*Client
	forge.Repository

	repo    repository
	state   state
	emit    record.Emit
	settled time.Time // by the server's clock, every earlier change shows in this run's lists

	refs           map[int64]string // of issues and pull requests, by number
	parentsMissing bool             // this run could not store all issues and pull requests
	profiled       map[string]bool  // node ids queued for a profile in this run
	profileErr     error
}

// Collector returns a collector for one run over a repository's issues, pull requests and CI/CD.
func (c *Client) Collector(repo forge.Repository) record.Collector {
	return &collector{Client: c, Repository: repo, refs: map[int64]string{}, profiled: map[string]bool{}}
}

// A part is a list that succeeds or fails on its own.
type part struct {
	name    string
	collect func(context.Context) error
	// detailed parts store less without a token, so they must not replace what a token stored.
	detailed bool
	// parents are what comments belong to.
	parents bool
	// off says that the repository may have switched the part off, and then has no such list.
	off bool
}

func (c *collector) parts() []part {
	return []part{
		{name: "issues", collect: c.issues, detailed: true, parents: true, off: !c.repo.HasIssues},
		{name: "pull requests", collect: c.pulls, detailed: true, parents: true, off: !c.repo.HasPulls},
		{name: "comments", collect: c.comments, off: !c.repo.HasIssues && !c.repo.HasPulls},
		{name: "review comments", collect: c.reviewComments, off: !c.repo.HasPulls},
		{name: "workflow runs", collect: c.runs, off: true}, // an Enterprise Server may have no Actions
		{name: "deployments", collect: c.deployments, detailed: true},
		{name: "profiles", collect: c.remainingProfiles},
	}
}

// Collect stores what changed since the cursor. A part that fails does not stop the others.
func (c *collector) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	var storeErr error
	c.emit = func(batch record.Batch) error {
		storeErr = emit(batch)
		return storeErr
	}
	if err := c.open(ctx, cursor); err != nil {
		return c.stop(err)
	}
	var failures []error
	for _, part := range c.parts() {
		if part.detailed && c.state.Detailed && !c.authorized {
			c.parentsMissing = true
			continue
		}
		err := part.collect(ctx)
		if err == nil || part.off && errors.As(err, new(missingList)) {
			continue
		}
		err = fmt.Errorf("%s: %w", part.name, err)
		if storeErr != nil || ctx.Err() != nil || c.outOfQuota(err) {
			return errors.Join(append(failures, c.stop(err))...)
		}
		failures = append(failures, err)
		c.parentsMissing = c.parentsMissing || part.parents
	}
	return errors.Join(failures...)
}

// stop turns the end of the anonymous quota, which would mean waiting for days, into a note.
func (c *collector) stop(err error) error {
	if !c.outOfQuota(err) {
		return err
	}
	return c.note("the quota for requests without a token is used up; the next run goes on from here, and " +
		c.tokenVariable + " raises it")
}

func (c *collector) open(ctx context.Context, cursor string) error {
	page, err := c.get(ctx, c.api+"/repos/"+c.Path, &c.repo)
	switch missing := remote.HasStatus(err, http.StatusNotFound); {
	case missing && !c.authorized:
		return fmt.Errorf("%w; a private repository needs %s", err, c.tokenVariable)
	case missing:
		return fmt.Errorf("%w; check the address, and that the token for %s may read the repository", err, c.host)
	case err != nil:
		return err
	}
	if c.repo.ID <= 0 || c.repo.FullName == "" {
		return fmt.Errorf("%s did not answer with a GitHub repository", c.api)
	}
	c.settled = page.date.Add(-lag)

	// A cursor that cannot be read, or that belongs to an earlier repository of this name, starts over.
	var last state
	c.state = state{Repo: c.repo.ID}
	if json.Unmarshal([]byte(c.Cursor), &last) == nil && last.Repo == c.repo.ID {
		c.state.Detailed = last.Detailed
		if cursor != "" {
			c.state = last
		}
	}
	notes := slices.Clone(c.state.Capped)
	switch {
	case c.authorized && !c.state.Detailed:
		c.state, notes = state{Repo: c.repo.ID, Detailed: true}, nil
	case !c.authorized && c.state.Detailed:
		notes = append(notes, "issues, pull requests and deployments were collected with a token; set "+c.tokenVariable+" to refresh them")
	case !c.authorized:
		notes = append(notes, "a token in "+c.tokenVariable+" would add mergers, reviews, approvers, deployment results, "+
			"profiles and the accounts behind commit addresses")
	}
	return c.note(notes...)
}

func (c *collector) note(notes ...string) error {
	if len(notes) == 0 {
		return nil
	}
	return c.emit(record.Batch{Notes: notes})
}

// url is the address of something under the repository's current name.
func (c *collector) url(path string) string {
	return c.api + "/repos/" + c.repo.FullName + path
}

func (c *collector) ref(entity string, id int64) string {
	return c.refByKey(entity, strconv.FormatInt(id, 10))
}

func (c *collector) refByKey(entity, key string) string {
	return "github:Github" + entity + ":" + c.host + ":" + key
}

func (c *collector) repoRef() string { return c.ref("Repo", c.repo.ID) }
