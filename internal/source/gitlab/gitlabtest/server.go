// Package gitlabtest is a fake GitLab that pages, caps and refuses as the real one does.
package gitlabtest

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
	"sync"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

// Token is the one token that the server accepts.
const Token = "glpat-kiln"

// Object is a JSON object.
type Object = map[string]any

// Server is a fake GitLab. Change it only between requests, or in Before.
type Server struct {
	*remotetest.Faults
	Site      forge.Site
	PageSize  int
	MaxOffset int
	// Lists holds each list by its path, such as "projects/5/issues". Items are also served by id.
	Lists map[string][]Object
	// Authors holds the GraphQL form of commits by their hash.
	Authors map[string]Object
	// Refusals holds a status for paths.
	Refusals map[string]int
	Before   func(*http.Request)
	// Other serves what is not the API, such as git.
	Other http.Handler

	mutex sync.Mutex
}

// Start runs an empty server until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{
		PageSize: 100, MaxOffset: 50000, Other: http.NotFoundHandler(),
		Lists: map[string][]Object{}, Authors: map[string]Object{}, Refusals: map[string]int{},
	}
	s.Faults = remotetest.Wrap(http.HandlerFunc(s.serve))
	server := httptest.NewServer(s.Faults)
	t.Cleanup(server.Close)
	s.Site = forge.Site{Scheme: "http", Host: server.Listener.Addr().String()}
	return s
}

// Add appends to a list.
func (s *Server) Add(path string, items ...Object) { s.Lists[path] = append(s.Lists[path], items...) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.Before != nil {
		s.Before(r)
	}
	path, isREST := strings.CutPrefix(r.URL.Path, "/api/v4/")
	authorization := r.Header.Get("Authorization")
	switch {
	case !strings.HasPrefix(r.URL.Path, "/api/"):
		s.Other.ServeHTTP(w, r)
	case authorization != "" && authorization != "Bearer "+Token, authorization == "" && needsToken(path):
		refuse(w, http.StatusUnauthorized)
	case authorization == "" && strings.HasPrefix(path, "users") && !strings.HasSuffix(path, "/projects"):
		refuse(w, http.StatusForbidden)
	case s.Refusals[path] != 0:
		refuse(w, s.Refusals[path])
	case isREST:
		s.rest(w, r, path)
	default:
		s.graphQL(w, r)
	}
}

func needsToken(path string) bool {
	return strings.Contains(path, "/deployments") || strings.HasSuffix(path, "/notes") || strings.HasSuffix(path, "_events")
}

func refuse(w http.ResponseWriter, status int) {
	http.Error(w, fmt.Sprintf(`{"message":"%d %s"}`, status, http.StatusText(status)), status)
}

func (s *Server) rest(w http.ResponseWriter, r *http.Request, path string) {
	for list, items := range s.Lists {
		for _, item := range items {
			if id, ok := strings.CutPrefix(path, list+"/"); ok && (id == text(item["id"]) || strings.EqualFold(id, text(item["path_with_namespace"]))) {
				_ = json.NewEncoder(w).Encode(item)
				return
			}
		}
	}
	parts := strings.Split(path, "/")
	lists := []string{"issues", "merge_requests", "pipelines", "deployments", "notes", "resource_state_events"}
	if _, known := s.Lists[path]; !known && !slices.Contains(lists, parts[len(parts)-1]) {
		refuse(w, http.StatusNotFound)
		return
	}
	s.page(w, r, s.filter(r, path))
}

func (s *Server) filter(r *http.Request, path string) []Object {
	after := instant(r.FormValue("updated_after"))
	items := []Object{}
	for _, item := range s.Lists[path] {
		child := item["source"] == "parent_pipeline"
		matches := strings.Contains(text(item["name"]), r.FormValue("search")) || item["public_email"] == r.FormValue("search")
		if matches && !updated(item).Before(after) && child == (r.FormValue("source") == "parent_pipeline") {
			listed := maps.Clone(item)
			delete(listed, "approvals")
			delete(listed, "approval_summary")
			if strings.HasSuffix(path, "/pipelines") {
				delete(listed, "user")
			}
			items = append(items, listed)
		}
	}
	if r.FormValue("order_by") == "updated_at" {
		slices.SortStableFunc(items, func(a, b Object) int { return updated(a).Compare(updated(b)) })
	}
	if r.FormValue("sort") != "asc" {
		slices.Reverse(items)
	}
	return items
}

func (s *Server) page(w http.ResponseWriter, r *http.Request, items []Object) {
	number, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("per_page"), "20"))
	size = min(size, s.PageSize)
	start := min((number-1)*size, len(items))
	if start >= s.MaxOffset {
		refuse(w, http.StatusMethodNotAllowed)
		return
	}
	if start+size < len(items) {
		w.Header().Set("X-Next-Page", strconv.Itoa(number+1))
	}
	// Notes that the reader may not see are dropped after paging.
	shown := slices.DeleteFunc(items[start:min(start+size, len(items))], func(item Object) bool { return item["hidden"] == true })
	_ = json.NewEncoder(w).Encode(shown)
}

func (s *Server) graphQL(w http.ResponseWriter, r *http.Request) {
	var request struct{ Variables map[string]string }
	if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Variables) > 13 {
		fmt.Fprint(w, `{"errors":[{"message":"Query exceeds max complexity of 250"}]}`)
		return
	}
	trees := Object{}
	for alias, hash := range request.Variables {
		if alias != "path" {
			trees[alias] = Object{"lastCommit": s.Authors[hash]}
		}
	}
	_ = json.NewEncoder(w).Encode(Object{"data": Object{"project": Object{"repository": trees}}})
}

func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func updated(item Object) time.Time {
	return instant(text(cmp.Or(item["updated_at"], item["created_at"])))
}

func instant(value string) time.Time {
	parsed, _ := time.Parse(time.RFC3339, value)
	return parsed
}
