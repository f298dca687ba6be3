package store

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

var pullDetail = detail{
	table:   "pull",
	columns: "repo, number, node_id, status, merged_at, closed_at, merge_commit, head_commit, base_branch, head_branch",
	fill: func(r *row, f *fact) {
		if p := f.Pull; p != nil {
			r.int(f.id).text(p.Repo).int(p.Number).text(p.NodeID).text(p.Status).time(p.MergedAt).time(p.ClosedAt).
				text(p.MergeCommit).text(p.HeadCommit).text(p.BaseBranch).text(p.HeadBranch)
		}
	},
}

var commentDetail = detail{
	table:   "comment",
	columns: "msg_id, kind, repo, parent, platform_id, node_id, state",
	fill: func(r *row, f *fact) {
		if c := f.Comment; c != nil {
			r.int(f.id).int(record.Number(f.ref)).int(int64(c.Kind)).text(c.Repo).text(c.Parent).int(c.PlatformID).text(c.NodeID).text(c.State)
		}
	},
}

var runDetail = detail{
	table: "run",
	columns: `repo, repo_url, name, result, status, original_result, original_status, environment,
		commit_sha, branch, pipeline, started_at, finished_at, running_ms, queued_ms, child`,
	fill: func(r *row, f *fact) {
		if run := f.Run; run != nil {
			r.int(f.id).text(run.Repo).text(run.RepoURL).text(run.Name).text(run.Result).text(run.Status).
				text(run.OriginalResult).text(run.OriginalStatus).text(run.Environment).
				text(run.Commit).text(run.Branch).text(run.Pipeline).time(run.StartedAt).time(run.FinishedAt).
				int(int64(run.Seconds * 1000)).int(int64(run.QueuedSeconds * 1000)).flag(run.Child)
		}
	},
}

// keepRunActors puts back the roles that a pipeline or deployment has lost. Once a user is deleted,
// a service names nobody there.
func (f *fact) keepRunActors(stored []role) {
	if f.Run == nil {
		return
	}
	given := len(f.roles)
	for _, old := range stored {
		if !slices.ContainsFunc(f.roles[:given], func(r role) bool { return r.name == old.name }) {
			f.roles = append(f.roles, old)
		}
	}
	f.sortRoles()
}
