package azure

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed"
)

type build struct {
	ID           int64    `json:"id"`
	Number       string   `json:"buildNumber"`
	Status       string   `json:"status"`
	Result       string   `json:"result"`
	QueuedAt     instant  `json:"queueTime"`
	StartedAt    instant  `json:"startTime"`
	FinishedAt   instant  `json:"finishTime"`
	ChangedAt    instant  `json:"lastChangedDate"`
	Branch       string   `json:"sourceBranch"`
	Commit       string   `json:"sourceVersion"`
	RequestedFor identity `json:"requestedFor"`
	RequestedBy  identity `json:"requestedBy"`
	Definition   struct {
		Name string `json:"name"`
	} `json:"definition"`
	Repository struct {
		ID  string `json:"id"`
		URL string `json:"url"`
	} `json:"repository"`
	Links struct {
		Web struct {
			Href string `json:"href"`
		} `json:"web"`
	} `json:"_links"`
}

// builds reads all unfinished builds, and then the others by the time they finished. A re-run moves
// that time, so it is met again.
func (r *run) builds(ctx context.Context, from time.Time, progress *feed.Progress) error {
	for _, status := range []string{"postponed", "notStarted", "inProgress", "cancelling", "completed"} {
		query := url.Values{"statusFilter": {status}, "queryOrder": {"queueTimeAscending"}, "$top": {"1000"}}
		if r.repo.ID != "" {
			query.Set("repositoryId", r.repo.ID)
			query.Set("repositoryType", "TfsGit")
		}
		if status == "completed" {
			query.Set("queryOrder", "finishTimeAscending")
			query.Set("deletedFilter", "includeDeleted") // by a retention policy; the work was still done
			if !from.IsZero() {
				query.Set("minTime", timestamp(from))
			}
		}
		last := from
		err := r.pages(ctx, r.project, "build/builds", query, func(builds []build) error {
			if len(builds) == 0 {
				return nil
			}
			d := r.newDraft()
			for _, b := range builds {
				if !r.isOwn(b.Repository.ID) {
					d.addBuild(b)
				}
			}
			if status == "completed" {
				last = builds[len(builds)-1].FinishedAt.Time
			}
			return progress.Store(d.Batch, last)
		})
		if err != nil {
			return err
		}
		if last.After(from) {
			return progress.Store(record.Batch{}, last.Add(tick))
		}
	}
	return nil
}

// A build's result and status in DevLake's terms.
var (
	results  = map[string]string{"succeeded": "SUCCESS", "partiallySucceeded": "FAILURE", "failed": "FAILURE", "canceled": "FAILURE"}
	statuses = map[string]string{
		"completed": "DONE", "cancelling": "DONE",
		"inProgress": "IN_PROGRESS", "notStarted": "IN_PROGRESS", "postponed": "IN_PROGRESS",
	}
)

func (d *draft) addBuild(b build) {
	detail := &record.RunDetail{
		Repo: d.ref("Repo", b.Repository.ID), RepoURL: cmp.Or(d.repo.WebURL, b.Repository.URL), Name: b.Definition.Name,
		Result: results[b.Result], Status: cmp.Or(statuses[b.Status], "OTHER"), OriginalResult: b.Result, OriginalStatus: b.Status,
		Commit: b.Commit, Branch: b.Branch, StartedAt: b.StartedAt.Time, FinishedAt: b.FinishedAt.Time,
	}
	if !b.StartedAt.IsZero() {
		detail.QueuedSeconds = b.StartedAt.Sub(b.QueuedAt.Time).Seconds()
	}
	d.Activities = append(d.Activities, record.Activity{
		Kind: record.Pipeline, Ref: d.ref("Build", strconv.FormatInt(b.ID, 10)), At: b.QueuedAt.Time, UpdatedAt: b.ChangedAt.Time,
		Title: b.Number, URL: b.Links.Web.Href, Run: detail,
		Roles: slices.Concat(d.role(record.Actor, time.Time{}, b.RequestedFor), d.role(record.TriggeringActor, time.Time{}, b.RequestedBy)),
	})
}
