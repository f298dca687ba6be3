package azuretest

import (
	"fmt"
	"maps"
	"strings"
	"time"
)

// ID is the id of the sample's nth identity.
func ID(n int) string { return fmt.Sprintf("c1a70000-1111-4222-8333-%012d", n) }

// At is a time on the sample project's clock.
func At(minute int) string {
	return time.Date(2024, 3, 1, 9, minute, 0, 123456700, time.UTC).Format(time.RFC3339Nano)
}

// AddKiln adds the repository Oven, a fork, and builds and pull requests in every state.
func (s *Server) AddKiln() *Server {
	eli := Object{"id": ID(1), "displayName": "Eli Ward", "uniqueName": "eli@kiln.example", "descriptor": "aad.ZWxp"}
	fay := Object{"id": ID(2), "displayName": "Fay Nunn", "uniqueName": `KILN\fay`}
	system := Object{"id": ID(3), "displayName": "Microsoft.VisualStudio.Services.TFS", "uniqueName": "tfs@tenant", "descriptor": "s2s.dGZz"}
	team := Object{"id": ID(4), "displayName": `[Big Works]\Team`, "isContainer": true}
	voted := func(who Object, vote int) Object {
		reviewer := maps.Clone(who)
		reviewer["vote"] = vote
		return reviewer
	}
	oven, elsewhere := Object{"id": "r1", "type": "TfsGit"}, Object{"id": "kiln/glaze", "type": "GitHub"}
	s.Repositories = []Object{
		{"id": "r1", "name": "Oven", "webUrl": s.Site.URL() + "/kiln/Big%20Works/_git/Oven"},
		{"id": "r2", "name": "Copy", "isFork": true}, {"id": "r3", "name": "Old", "isDisabled": true},
	}
	for i, fields := range []Object{
		{"status": "inProgress", "requestedFor": fay, "requestedBy": fay, "finishTime": "0001-01-01T00:00:00"},
		{"result": "succeeded", "requestedFor": eli, "requestedBy": system},
		{"result": "failed"},
		{"result": "canceled", "requestedFor": eli, "requestedBy": fay},
		{"result": "succeeded", "requestedFor": fay, "requestedBy": fay, "repository": elsewhere},
	} {
		build := Object{
			"id": i + 1, "status": "completed", "repository": oven, "definition": Object{"name": "Fire"}, "sourceVersion": "bb",
			"queueTime": At(i), "startTime": At(i + 1), "finishTime": At(i + 3), "lastChangedDate": At(i + 3),
		}
		maps.Copy(build, fields)
		s.Builds = append(s.Builds, build)
	}
	s.Pulls = []Object{
		{"pullRequestId": 1, "status": "completed", "createdBy": eli, "creationDate": At(1), "closedBy": fay, "closedDate": At(9),
			"lastMergeCommit": Object{"commitId": "bb"}, "reviewers": []Object{voted(fay, 10), voted(team, 10)}},
		{"pullRequestId": 2, "status": "abandoned", "createdBy": fay, "creationDate": At(2), "closedBy": eli, "closedDate": At(3)},
		{"pullRequestId": 3, "status": "active", "createdBy": fay, "creationDate": At(3), "closedBy": eli, "description": strings.Repeat("é", 500),
			"lastMergeCommit": Object{"commitId": "cc"}, "reviewers": []Object{voted(eli, -5)}},
	}
	return s
}
