package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

// deploymentState tracks a list that is sorted by creation and cannot show what changed.
type deploymentState struct {
	List descent `json:"list,omitzero"`
	// Open holds the recent deployments that are unfinished, by node id.
	Open map[string]openDeployment `json:"open,omitempty"`
}

type openDeployment struct {
	State     string    `json:"state"`
	CreatedAt time.Time `json:"created_at"`
}

type deployment struct {
	NodeID      string    `json:"node_id"`
	SHA         string    `json:"sha"`
	Ref         string    `json:"ref"`
	Task        string    `json:"task"`
	Environment string    `json:"environment"`
	Description string    `json:"description"`
	Creator     *actor    `json:"creator"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
}

func (d deployment) listedAt() time.Time { return d.CreatedAt }

const statusesQuery = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Deployment {
  id: databaseId
  latestStatus { state createdAt logUrl }
  statuses(first: 100) { nodes { state createdAt logUrl } }
} } }`

type deploymentStatus struct {
	State     string
	CreatedAt time.Time
	LogURL    string
}

// history is a deployment's statuses. GitHub deletes all but the latest after 90 days.
type history struct {
	ID           int64
	LatestStatus deploymentStatus
	Statuses     connection[deploymentStatus]
}

var deploymentResults = map[string]string{"SUCCESS": "SUCCESS", "INACTIVE": "SUCCESS", "FAILURE": "FAILURE", "ERROR": "FAILURE"}

// outcome is the status that ended the deployment, or else the latest. INACTIVE only says that a
// later deployment took its place.
func (h history) outcome() deploymentStatus {
	outcome := h.LatestStatus
	if outcome.State != "INACTIVE" {
		return outcome
	}
	for _, status := range h.Statuses.Nodes {
		ended := status.State != "INACTIVE" && deploymentResults[status.State] != ""
		if ended && (outcome.State == "INACTIVE" || status.CreatedAt.After(outcome.CreatedAt)) {
			outcome = status
		}
	}
	return outcome
}

func (h history) has(states ...string) bool {
	return slices.ContainsFunc(h.Statuses.Nodes, func(s deploymentStatus) bool { return slices.Contains(states, s.State) })
}

// mayBeApproved is false if the statuses go back to the start and show no wait for a reviewer.
func (h history) mayBeApproved() bool { return h.has("WAITING") || !h.has("QUEUED", "IN_PROGRESS") }

var runLink = regexp.MustCompile(`^(.*)/actions/runs/([0-9]+)(?:[/?#]|$)`)

// runOf finds the run of this repository whose log the statuses link to, or 0.
func (c *collector) runOf(h history) int64 {
	for _, status := range append([]deploymentStatus{h.LatestStatus}, h.Statuses.Nodes...) {
		if link := runLink.FindStringSubmatch(status.LogURL); link != nil && strings.EqualFold(link[1], c.repo.HTMLURL) {
			id, _ := strconv.ParseInt(link[2], 10, 64)
			return id
		}
	}
	return 0
}

func (c *collector) deployments(ctx context.Context) error {
	if err := c.openDeployments(ctx); err != nil {
		return err
	}
	return c.descend(ctx, &c.state.Deployments.List, "/deployments?", c.readDeployments)
}

// openDeployments reads again those unfinished deployments whose status has changed.
func (c *collector) openDeployments(ctx context.Context) error {
	ids := slices.Sorted(maps.Keys(c.state.Deployments.Open))
	histories, err := c.nodes[history](ctx, statusesQuery, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		open := c.state.Deployments.Open
		history, found := histories[id]
		if !found {
			delete(open, id)
			continue
		}
		if history.LatestStatus.State == open[id].State {
			if c.settled.Sub(open[id].CreatedAt) > runLifetime {
				delete(open, id)
			}
			continue
		}
		var changed deployment
		if _, err := c.get(ctx, c.url(fmt.Sprintf("/deployments/%d", history.ID)), &changed); err != nil {
			return err
		}
		d := c.newDraft()
		if err := c.addDeployments(ctx, d, []deployment{changed}, histories); err != nil {
			return err
		}
		if err := c.store(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) readDeployments(ctx context.Context, d *draft, deployments []deployment) error {
	ids := make([]string, len(deployments))
	for i, deployment := range deployments {
		ids[i] = deployment.NodeID
	}
	histories, err := c.nodes[history](ctx, statusesQuery, ids)
	if err != nil {
		return err
	}
	return c.addDeployments(ctx, d, deployments, histories)
}

func (c *collector) addDeployments(ctx context.Context, d *draft, deployments []deployment, histories map[string]history) error {
	open, approvals := map[string]openDeployment{}, map[int64][]approval{}
	maps.Copy(open, c.state.Deployments.Open)
	for _, deployment := range deployments {
		history, found := histories[deployment.NodeID]
		activity := c.deploymentActivity(d, deployment, history)
		if run := c.runOf(history); run != 0 {
			activity.Run.Pipeline = c.runRef(run)
			if history.mayBeApproved() {
				approvers, err := c.approvers(ctx, approvals, run, deployment.Environment)
				if err != nil {
					return err
				}
				activity.Roles = append(activity.Roles, d.optional(record.Approver, time.Time{}, approvers...)...)
			}
		}
		// An approval cannot be taken back, but it goes when GitHub deletes the run.
		activity.Roles = append(activity.Roles, record.Role{Name: record.Approver, Unnamed: true})
		d.add(activity)
		delete(open, deployment.NodeID)
		if found && activity.Run.Result == "" && c.settled.Sub(deployment.CreatedAt) < runLifetime {
			open[deployment.NodeID] = openDeployment{history.LatestStatus.State, deployment.CreatedAt}
		}
	}
	c.state.Deployments.Open = open
	return nil
}

func (c *collector) deploymentActivity(d *draft, deployment deployment, history history) record.Activity {
	outcome := history.outcome()
	detail := &record.RunDetail{
		Repo: c.repoRef(), RepoURL: c.repo.HTMLURL, Name: deployment.Task, Environment: deployment.Environment,
		Commit: deployment.SHA, Branch: deployment.Ref, StartedAt: deployment.CreatedAt,
		Result: deploymentResults[outcome.State], Status: "IN_PROGRESS",
		OriginalResult: outcome.State, OriginalStatus: outcome.State,
	}
	switch {
	case outcome.State == "":
		detail.Status = "OTHER"
	case detail.Result != "":
		detail.Status, detail.FinishedAt = "DONE", outcome.CreatedAt
	}
	return record.Activity{
		Kind: record.Deployment, Ref: c.refByKey("Deployment", deployment.NodeID),
		At: deployment.CreatedAt, UpdatedAt: deployment.UpdatedAt,
		Title: cmp.Or(deployment.Description, deployment.Task), URL: outcome.LogURL, Run: detail,
		Roles: []record.Role{d.known(record.Deployer, deployment.Creator, time.Time{})},
	}
}

type approval struct {
	State        string
	User         *actor
	Environments []struct{ Name string }
}

// approvers lists who let a run deploy to an environment. Each run is asked about once.
func (c *collector) approvers(ctx context.Context, known map[int64][]approval, run int64, environment string) ([]*actor, error) {
	approvals, asked := known[run]
	if !asked {
		_, err := c.get(ctx, c.url(fmt.Sprintf("/actions/runs/%d/approvals", run)), &approvals)
		if err != nil && !remote.HasStatus(err, http.StatusNotFound, http.StatusGone) {
			return nil, err
		}
		known[run] = approvals
	}
	var approvers []*actor
	for _, approval := range approvals {
		for _, approved := range approval.Environments {
			if approval.State == "approved" && strings.EqualFold(approved.Name, environment) {
				approvers = append(approvers, approval.User)
			}
		}
	}
	return approvers, nil
}
