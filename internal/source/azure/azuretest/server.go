// Package azuretest is a fake Azure DevOps that pages and refuses as the real one does.
package azuretest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

// Token is the one token that the server accepts.
const Token = "pat-kiln"

// Object is a JSON object.
type Object = map[string]any

// Server gives every organization the same project. Change it only between requests.
type Server struct {
	*remotetest.Faults
	*http.ServeMux
	Site                        forge.Site
	PageSize                    int
	Repositories, Builds, Pulls []Object
}

// Start runs an empty server until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{ServeMux: http.NewServeMux(), PageSize: 1000}
	s.api("GET /{org}/_apis/projects", func(http.Header, *http.Request) Object { return Object{"value": []Object{{"name": "Big Works"}}} })
	const git = "GET /{org}/{project}/_apis/git/repositories"
	s.api(git, func(http.Header, *http.Request) Object { return Object{"value": s.Repositories} })
	s.api(git+"/{repo}", func(_ http.Header, r *http.Request) Object { return find(s.Repositories, "name", r.PathValue("repo")) })
	s.api(git+"/{repo}/pullrequests", s.pulls)
	s.api(git+"/{repo}/pullrequests/{id}", func(_ http.Header, r *http.Request) Object { return find(s.Pulls, "pullRequestId", r.PathValue("id")) })
	s.api("GET /{org}/{project}/_apis/build/builds", s.builds)
	s.Faults = remotetest.Wrap(s.ServeMux)
	server := httptest.NewServer(s.Faults)
	t.Cleanup(server.Close)
	s.Site = forge.Site{Scheme: "http", Host: server.Listener.Addr().String()}
	return s
}

func (s *Server) api(pattern string, answer func(http.Header, *http.Request) Object) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if _, token, _ := r.BasicAuth(); token != Token {
			w.WriteHeader(http.StatusNonAuthoritativeInfo)
			fmt.Fprint(w, "<html>Sign in</html>")
		} else if body := answer(w.Header(), r); body == nil || r.FormValue("api-version") == "" {
			http.NotFound(w, r)
		} else {
			_ = json.NewEncoder(w).Encode(body)
		}
	})
}

func find(items []Object, field, value string) Object {
	for _, item := range items {
		if strings.EqualFold(fmt.Sprint(item[field]), value) {
			return item
		}
	}
	return nil
}

func (s *Server) builds(header http.Header, r *http.Request) Object {
	field := strings.TrimSuffix(r.FormValue("queryOrder"), "Ascending")
	builds := slices.DeleteFunc(slices.Clone(s.Builds), func(b Object) bool {
		repo := b["repository"].(Object)["id"]
		return b["status"] != r.FormValue("statusFilter") || instant(b[field]).Before(instant(r.FormValue("minTime"))) ||
			r.FormValue("repositoryId") != "" && repo != r.FormValue("repositoryId")
	})
	slices.SortStableFunc(builds, func(a, b Object) int { return instant(a[field]).Compare(instant(b[field])) })
	const prefix = "+00:00&" // a token needs escaping
	start, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("continuationToken"), prefix))
	if start+s.PageSize < len(builds) {
		header.Set("X-Ms-Continuationtoken", prefix+strconv.Itoa(start+s.PageSize))
	}
	return Object{"value": builds[start:min(start+s.PageSize, len(builds))]}
}

func (s *Server) pulls(_ http.Header, r *http.Request) Object {
	status := cmp.Or(r.FormValue("searchCriteria.status"), "active")
	field := map[bool]string{true: "closedDate", false: "creationDate"}[r.FormValue("searchCriteria.queryTimeRangeType") == "closed"]
	pulls := []Object{}
	for _, p := range slices.Backward(s.Pulls) {
		if (status == "all" || p["status"] == status) && !instant(p[field]).Before(instant(r.FormValue("searchCriteria.minTime"))) {
			listed := maps.Clone(p)
			delete(listed, "closedBy")
			listed["description"] = fmt.Sprintf("%.400s", cmp.Or(p["description"], ""))
			pulls = append(pulls, listed)
		}
	}
	skip, _ := strconv.Atoi(r.FormValue("$skip"))
	return Object{"value": pulls[min(skip, len(pulls)):min(skip+s.PageSize, len(pulls))]}
}

func instant(value any) time.Time {
	parsed, _ := time.Parse(time.RFC3339, fmt.Sprint(value))
	return parsed
}
