package gitlab

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// job is what pipelines and their jobs share.
type job struct {
	stamp
	Name       string    `json:"name"`
	WebURL     string    `json:"web_url"`
	User       *user     `json:"user"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	Duration   float64   `json:"duration"`
	Queued     float64   `json:"queued_duration"`
}

// outcomes puts GitLab's statuses in DevLake's terms.
var outcomes = map[string]struct{ status, result string }{
	"success":  {"DONE", "SUCCESS"},
	"failed":   {"DONE", "FAILURE"},
	"canceled": {"DONE", "FAILURE"},

	"running":              {status: "IN_PROGRESS"},
	"pending":              {status: "IN_PROGRESS"},
	"preparing":            {status: "IN_PROGRESS"},
	"waiting_for_resource": {status: "IN_PROGRESS"},
}

func (j job) detail(d *draft, status, commit, branch string) *record.RunDetail {
	return &record.RunDetail{
		Repo: d.repoRef(), RepoURL: d.project.WebURL, Name: j.Name, Commit: commit, Branch: branch,
		Status: cmp.Or(outcomes[status].status, "OTHER"), Result: outcomes[status].result, OriginalStatus: status,
		StartedAt: j.StartedAt, FinishedAt: j.FinishedAt, Seconds: j.Duration, QueuedSeconds: j.Queued,
	}
}

type pipeline struct {
	job
	Status string `json:"status"`
	Source string `json:"source"`
	Ref    string `json:"ref"`
	Commit string `json:"sha"`
}

// complete reads the pipeline itself, because the list names no user.
func (p *pipeline) complete(ctx context.Context, r *run) error {
	return r.detail("pipelines", func() error {
		_, err := r.get(ctx, r.path("pipelines/%d", p.ID), nil, p)
		return err
	})
}

func (p *pipeline) describe(d *draft) {
	detail := p.detail(d, p.Status, p.Commit, p.Ref)
	detail.Child = p.Source == "parent_pipeline"
	d.add(record.Activity{
		Kind: record.Pipeline, Ref: d.ref("Pipeline", p.ID), At: p.CreatedAt, UpdatedAt: p.UpdatedAt,
		Title: p.Name, URL: p.WebURL, Run: detail,
		Roles: append(d.roles(record.Actor, time.Time{}, p.User), d.roles(record.TriggeringActor, time.Time{}, p.User)...),
	})
}

type deployment struct {
	stamp
	Status      string `json:"status"`
	Ref         string `json:"ref"`
	Commit      string `json:"sha"`
	User        *user  `json:"user"`
	Environment struct {
		Name string `json:"name"`
	} `json:"environment"`
	// Deployable is null for a deployment made through the API.
	Deployable struct {
		job
		Pipeline stamp `json:"pipeline"`
		Commit   struct {
			Title string `json:"title"`
		} `json:"commit"`
	} `json:"deployable"`

	approvals []approval
}

type approval struct {
	User      *user     `json:"user"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
}

// complete reads the approvals, which the list leaves out.
func (m *deployment) complete(ctx context.Context, r *run) error {
	if r.lacksApprovals.Load() {
		return nil
	}
	return r.detail("deployments", func() error {
		var whole struct {
			Approvals []approval `json:"approvals"`
			Summary   *struct {
				Rules []struct {
					Approvals []approval `json:"deployment_approvals"`
				} `json:"rules"`
			} `json:"approval_summary"`
		}
		if _, err := r.get(ctx, r.path("deployments/%d", m.ID), nil, &whole); err != nil {
			return err
		}
		if m.approvals = whole.Approvals; whole.Summary != nil {
			for _, rule := range whole.Summary.Rules {
				m.approvals = append(m.approvals, rule.Approvals...)
			}
		} else if whole.Approvals == nil {
			r.lacksApprovals.Store(true)
		}
		return nil
	})
}

func (m *deployment) describe(d *draft) {
	job := m.Deployable
	detail := job.detail(d, m.Status, m.Commit, m.Ref)
	detail.Environment, detail.Name = m.Environment.Name, cmp.Or(job.Name, m.Environment.Name)
	if job.Pipeline.ID > 0 {
		detail.Pipeline = d.ref("Pipeline", job.Pipeline.ID)
	}
	if detail.Status == "DONE" {
		detail.FinishedAt = cmp.Or(detail.FinishedAt, m.UpdatedAt)
	}
	roles := slices.Concat(
		d.roles(record.Deployer, job.StartedAt, cmp.Or(job.User, m.User)),
		d.roles(record.TriggeringActor, time.Time{}, m.User))
	for _, a := range m.approvals {
		if a.Status == "approved" {
			roles = append(roles, d.role(record.Approver, a.CreatedAt, a.User))
		}
	}
	d.add(record.Activity{
		Kind: record.Deployment, Ref: d.ref("Deployment", d.project.ID, m.ID), At: m.CreatedAt, UpdatedAt: m.UpdatedAt,
		Title: job.Commit.Title, URL: job.WebURL, Roles: roles, Run: detail,
	})
}
