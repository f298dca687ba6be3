package gitlab

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/feed/feedtest"
	fake "github.com/whodid/whodid/internal/source/gitlab/gitlabtest"
)

// recordings returns the recorded objects of each source, by the path at which they are served.
func recordings(t *testing.T) map[string]map[string][]fake.Object {
	devlake, ogr, perceval := map[string][]fake.Object{}, map[string][]fake.Object{}, map[string][]fake.Object{}
	for file, list := range map[string]string{
		"issues": "issues", "merge_requests_for_mr_notes_test": "merge_requests", "pipeline_details": "pipelines", "deployments": "deployments",
	} {
		devlake[list] = feedtest.Recorded[fake.Object](t, "gitlab/devlake/"+file+".jsonl")
	}
	for _, note := range feedtest.Recorded[fake.Object](t, "gitlab/devlake/merge_request_notes.jsonl") {
		list := fmt.Sprintf("merge_requests/%.0f/notes", note["noteable_iid"]) //nolint:misspell // GitLab's spelling
		devlake[list] = append(devlake[list], note)
	}
	type reply struct {
		URL, Name string
		Body      any
		Status    int
	}
	ogrList := regexp.MustCompile(`/projects/14233409/((?:issues|merge_requests)(?:/\d+/notes)?)(?:\?|/\d+$)`)
	for _, r := range feedtest.Recorded[reply](t, "gitlab/ogr-recordings/replies.jsonl") {
		if list := ogrList.FindStringSubmatch(r.URL); list != nil && r.Status == http.StatusOK {
			ogr[list[1]] = addNew(ogr[list[1]], r.Body)
		}
	}
	for _, r := range feedtest.Recorded[reply](t, "gitlab/grimoirelab/perceval-replies.jsonl") {
		if list := map[string]string{"issue_page_1": "issues", "issue_page_2": "issues", "merge_1": "merge_requests", "merge_2": "merge_requests"}[r.Name]; list != "" {
			perceval[list] = addNew(perceval[list], r.Body)
		}
	}
	return map[string]map[string][]fake.Object{"devlake": devlake, "ogr": ogr, "perceval": perceval}
}

func addNew(list []fake.Object, body any) []fake.Object {
	items, isList := body.([]any)
	if !isList {
		items = []any{body}
	}
	for _, item := range items {
		if object := item.(fake.Object); !slices.ContainsFunc(list, func(o fake.Object) bool { return o["id"] == object["id"] }) {
			delete(object, "user_notes_count") // its notes were recorded at another time
			list = append(list, object)
		}
	}
	return list
}

func TestRecordedReplies(t *testing.T) {
	for name, lists := range recordings(t) {
		server := fake.Start(t)
		server.PageSize = 7
		server.Add("projects", fake.Object{"id": 5, "path_with_namespace": "kiln/oven"})
		for list, items := range lists {
			server.Add("projects/5/"+list, items...)
		}
		got, checked := feedtest.NewSink().Collect(t, oven(t, server, fake.Token)), 0
		for list, items := range lists {
			for _, item := range items {
				checked += checkRecorded(t, got, list, item)
			}
		}
		if checked == 0 {
			t.Errorf("%s: nothing was checked", name)
		}
		t.Logf("%s: %d records checked, %d accounts", name, checked, len(got.Accounts))
	}
}

// checkRecorded compares the main actor of a recorded object with its activity's, and counts it.
func checkRecorded(t *testing.T, got *feedtest.Sink, list string, item fake.Object) int {
	entity, role, who := "MrComment", record.Author, item["author"]
	switch {
	case item["system"] == true:
		if got.Activities[fmt.Sprintf("GitlabMrComment:%.0f", item["id"])].Kind == record.Message {
			t.Errorf("the system note %.0f became a comment", item["id"])
		}
		return 0
	case list == "issues":
		entity, role = "Issue", record.Reporter
	case list == "merge_requests":
		entity = "MergeRequest"
	case list == "pipelines":
		entity, role, who = "Pipeline", record.Actor, item["user"]
	case list == "deployments":
		entity, role, who = "Deployment:5", record.TriggeringActor, item["user"]
	case strings.HasPrefix(list, "issues/"):
		entity = "IssueNote"
	}
	ref, want := fmt.Sprintf("Gitlab%s:%.0f", entity, item["id"]), fmt.Sprintf("%.0f", who.(fake.Object)["id"])
	activity := got.Activities[ref]
	if activity.At.IsZero() || !slices.ContainsFunc(activity.Roles, func(r record.Role) bool { return r.Name == role && r.Account.Key == want }) {
		t.Errorf("%s has roles %v, want %s as %s", ref, activity.Roles, want, role)
	}
	return 1
}
