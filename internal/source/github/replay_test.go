package github_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// recorded is the part of a recorded object that the test checks the collector against.
type recorded struct {
	ID                   int64
	NodeID               string `json:"node_id"`
	URL                  string
	User, Actor, Creator *struct{ ID int64 }
	PullRequest          *struct{} `json:"pull_request"`
}

// list tells by its own address which list an object belongs to.
func (r recorded) list() string {
	names := strings.Split(r.URL, "/")
	at := slices.Index(names, "repos")
	if at < 0 || len(names) < at+5 {
		return ""
	}
	return "/" + strings.Join(names[at+3:len(names)-1], "/")
}

var entities = map[string]string{
	"/issues": "Issue:", "/pulls": "PullRequest:", "/issues/comments": "IssueComment:", "/pulls/comments": "PrComment:",
	"/actions/runs": "Run:5:", "/deployments": "Deployment:",
}

// objects finds the objects in a recording, however its project wrapped them.
func objects(raw json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) == nil {
		return items
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		return nil
	}
	if fields["id"] != nil {
		return []json.RawMessage{raw}
	}
	return slices.Concat(unwrap(fields["body"]), unwrap(fields["data"]), unwrap(fields["workflow_runs"]))
}

func unwrap(raw json.RawMessage) []json.RawMessage {
	if raw == nil {
		return nil
	}
	return objects(raw)
}

func readRecording(t *testing.T, path string) (found []json.RawMessage) {
	file, err := os.Open(path)
	testenv.Must(t, err)
	defer func() { _ = file.Close() }()
	var reader io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if reader, err = gzip.NewReader(file); err != nil {
			t.Fatal(err)
		}
	}
	for decoder := json.NewDecoder(reader); decoder.More(); {
		var line json.RawMessage
		if err := decoder.Decode(&line); err != nil {
			t.Fatal(path, err)
		}
		found = append(found, objects(line)...)
	}
	return found
}

// replay serves recorded objects as the lists of one repository.
func replay(t *testing.T, lists map[string][]json.RawMessage) *sink {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := strings.TrimPrefix(r.URL.Path, "/api/v3/repos/kiln/glaze")
		items, _ := json.Marshal(lists[path])
		switch path {
		case "":
			fmt.Fprint(w, `{"id": 5, "full_name": "kiln/glaze"}`)
		case "/actions/runs":
			fmt.Fprintf(w, `{"workflow_runs": %s}`, items)
		default:
			fmt.Fprintf(w, "%s", items)
		}
	}))
	defer server.Close()
	return newSink(server.Listener.Addr().String()).collect(t)
}

func TestRecordedReplies(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Corpus(t, "github", "*", "*.jsonl*"))
	checked := map[string]int{}
	for _, path := range paths {
		lists, want := map[string][]json.RawMessage{}, map[string]recorded{}
		for _, raw := range readRecording(t, path) {
			var object recorded
			if json.Unmarshal(raw, &object) != nil || entities[object.list()] == "" {
				continue
			}
			lists[object.list()] = append(lists[object.list()], raw)
			if object.list() == "/deployments" {
				want[entities[object.list()]+object.NodeID] = object
			} else if object.PullRequest == nil {
				want[fmt.Sprint(entities[object.list()], object.ID)] = object
			}
		}
		got := replay(t, lists)
		if len(got.activities) != len(want) {
			t.Errorf("%s: got %d activities, want %d", path, len(got.activities), len(want))
		}
		for ref, object := range want {
			checkRecorded(t, got.get(ref), object)
			checked[object.list()]++
		}
	}
	if t.Log(checked); len(checked) != len(entities) {
		t.Errorf("recordings cover only %v", checked)
	}
}

func checkRecorded(t *testing.T, activity record.Activity, object recorded) {
	want, got := "", ""
	for _, who := range []*struct{ ID int64 }{object.User, object.Actor, object.Creator} {
		if who != nil && who.ID != 0 && who.ID != 10137 {
			want = fmt.Sprint(who.ID)
		}
	}
	if len(activity.Roles) > 0 && !activity.Roles[0].Account.IsDeleted() {
		got = activity.Roles[0].Account.Key
	}
	if got != want || activity.At.IsZero() {
		t.Errorf("%s: done by %q at %v, want by %q", object.URL, got, activity.At, want)
	}
}
