package gitlabtest

import (
	"fmt"
	"maps"
	"time"
)

// The users of the sample project, in the short form that records embed.
var (
	Eli   = Object{"id": 1, "username": "eli", "name": "Eli Ward"}
	Fay   = Object{"id": 2, "username": "fay", "name": "Fay Nunn"}
	Gus   = Object{"id": 3, "username": "gus", "name": "Gus Roth"}
	Robot = Object{"id": 4, "username": "shipper", "name": "****"}
	Ghost = Object{"id": 9, "username": "ghost1", "name": "Ghost User"}
)

// At is a time on the sample project's clock.
func At(minute int) string {
	return time.Date(2024, 3, 1, 9, minute, 0, 0, time.UTC).Format("2006-01-02T15:04:05.000Z")
}

// Item is a record made and last changed at a minute, whose iid is its id less the hundreds.
func Item(id, minute int, fields Object) Object {
	return with(Object{"id": id, "iid": id % 100, "created_at": At(minute), "updated_at": At(minute), "title": fmt.Sprint("Item ", id)}, fields)
}

func with(base, fields Object) Object {
	merged := maps.Clone(base)
	maps.Copy(merged, fields)
	return merged
}

// AddKiln adds the project kiln/oven, with id 5, and one of everything that it can hold.
func (s *Server) AddKiln() *Server {
	oven := Object{"id": 5, "path_with_namespace": "Kiln/Oven", "web_url": s.Site.URL() + "/Kiln/Oven"}
	s.Add("projects", oven)
	s.Add("groups/kiln/projects", oven, Object{"id": 6, "path_with_namespace": "Kiln/sub/copy", "forked_from_project": Object{"id": 5}})
	s.Add("users", with(Eli, Object{"bot": false, "public_email": "eli@kiln.example", "organization": "Kiln"}),
		with(Fay, Object{"bot": false, "public_email": ""}), with(Robot, Object{"bot": true}))
	s.addIssues()
	s.addMergeRequests()
	s.addRuns()
	return s
}

func (s *Server) addIssues() {
	s.Add("projects/5/issues",
		Item(101, 1, Object{"state": "closed", "author": Eli, "assignees": []Object{Fay, Gus}, "closed_by": Fay, "closed_at": At(1), "user_notes_count": 2}),
		Item(102, 2, Object{"state": "closed", "author": Ghost, "user_notes_count": 0}),
		Item(103, 2, Object{"state": "opened", "author": Gus, "closed_by": Eli, "confidential": true, "description": "secret", "user_notes_count": 0}))
	s.Add("projects/5/issues/1/notes",
		Item(501, 1, Object{"author": Gus, "body": "It cracks."}),
		Item(502, 1, Object{"author": Eli, "body": "assigned to @fay", "system": true}),
		Item(503, 1, Object{"author": Fay, "body": "secret", "internal": true}))
	s.Add("projects/5/issues/2/resource_state_events",
		Item(1, 0, Object{"user": Eli, "state": "closed"}), Item(2, 1, Object{"user": Fay, "state": "reopened"}), Item(3, 2, Object{"user": Gus, "state": "closed"}))
}

func (s *Server) addMergeRequests() {
	s.Add("projects/5/merge_requests",
		Item(201, 10, Object{"state": "merged", "author": Eli, "merge_user": Fay, "merged_at": At(10), "reviewers": []Object{Fay}, "sha": "aa", "merge_commit_sha": "bb"}),
		Item(202, 11, Object{"state": "opened", "author": Gus, "merge_user": Fay, "sha": "cc"}))
	s.Add("projects/5/merge_requests/1/notes",
		Item(511, 10, Object{"author": Robot, "body": "Coverage fell."}),
		Item(512, 10, Object{"author": Gus, "body": "Too hot?", "type": "DiffNote"}),
		Item(513, 10, Object{"author": Gus, "body": "approved this merge request", "system": true}))
}

func (s *Server) addRuns() {
	s.Add("projects/5/pipelines",
		Item(301, 20, Object{"status": "success", "user": Fay, "sha": "bb", "ref": "main", "started_at": At(20), "finished_at": At(22), "duration": 90}),
		Item(302, 21, Object{"status": "running", "user": nil, "sha": "cc", "source": "parent_pipeline"}))
	production := Object{"name": "production"}
	s.Add("projects/5/deployments",
		Item(401, 30, Object{"status": "success", "sha": "bb", "ref": "main", "environment": production, "user": Fay, "approvals": []Object{},
			"deployable": Object{"name": "ship", "user": Gus, "pipeline": Object{"id": 301}, "commit": Object{"title": "Cool it", "author_name": "Eli Ward"}}}),
		Item(402, 31, Object{"status": "failed", "sha": "bb", "environment": production, "user": Robot, "deployable": nil,
			"approvals":        []Object{{"user": Eli, "status": "approved"}, {"user": Gus, "status": "rejected"}},
			"approval_summary": Object{"rules": []Object{{"deployment_approvals": []Object{{"user": Fay, "status": "approved"}}}}}}),
		Item(403, 32, Object{"status": "blocked", "sha": "cc", "environment": Object{"name": "staging"}, "user": nil, "approvals": []Object{}}))
}
