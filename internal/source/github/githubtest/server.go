package githubtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

// Token is the only token that the server accepts.
const Token = "kiln-secret-4711"

// Server is a GitHub Enterprise Server. Change its fields only while no client runs.
type Server struct {
	URL, Host string
	*remotetest.Faults

	Users []*User
	Repos []*Repo

	ListCap        int    // the most items that a list gives by page number; 10,000 by default
	MaxNodes       int    // if set, a GraphQL query for more ids times out
	AnonymousQuota int    // what is left of it; 60 by default
	NoEmailScope   bool   // the token may not read User.email in GraphQL
	Broken         string // requests whose path or body has this text fail
	// Throttled is how many GraphQL queries are still to meet the rate limit.
	Throttled int

	t     Owner
	web   string
	mutex sync.Mutex
	log   []string
}

// Owner is a test or benchmark. It is told of queries that GitHub would refuse.
type Owner interface {
	Errorf(format string, args ...any)
	Cleanup(func())
}

// Start serves the repositories until the owner ends.
func Start(t Owner, users []*User, repos ...*Repo) *Server {
	s := &Server{t: t, Users: users, Repos: repos, ListCap: 10_000, AnonymousQuota: 60}
	s.Faults = remotetest.Wrap(s.guard(s.routes()))
	mux := http.NewServeMux()
	mux.Handle("/api/", s.Faults)
	mux.HandleFunc("/", s.git)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL, s.Host, s.web = server.URL, server.Listener.Addr().String(), server.URL
	return s
}

// TokenVariable is the variable that gives a client the token for this server.
func (s *Server) TokenVariable() string { return remote.TokenVariable(record.GitHub, s.Host) }

// AsGitHubCom returns the environment in which this server stands for github.com. It is also the
// proxy for everything else, and refuses it, so that no request can leave the machine.
func (s *Server) AsGitHubCom() map[string]string {
	s.web = "https://github.com"
	return map[string]string{
		"GITHUB_SERVER_URL": "", "GH_TOKEN": "", "GITHUB_TOKEN": Token,
		"GITHUB_API_URL": s.URL + "/api/v3", "GITHUB_GRAPHQL_URL": "",
		"HTTPS_PROXY": s.URL, "https_proxy": s.URL, "NO_PROXY": "", "no_proxy": "",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url." + s.URL + "/.insteadOf", "GIT_CONFIG_VALUE_0": "https://github.com/",
	}
}

// AsEnterprise has the server stand for itself again.
func (s *Server) AsEnterprise() { s.web = s.URL }

// Asked returns the address and body of each API request since the last call.
func (s *Server) Asked() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	log := s.log
	s.log = nil
	return log
}

func authorized(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	return password == Token || r.Header.Get("Authorization") == "Bearer "+Token
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		asked := r.URL.RequestURI() + " " + peek(r)
		s.log = append(s.log, asked)
		if !authorized(r) {
			if r.Header.Get("Authorization") != "" || r.Method == http.MethodPost {
				refuse(w, http.StatusUnauthorized, "Bad credentials")
				return
			}
			s.AnonymousQuota--
			w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(max(s.AnonymousQuota, 0)))
			w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
			if s.AnonymousQuota < 0 {
				refuse(w, http.StatusForbidden, "API rate limit exceeded")
				return
			}
		}
		if s.Broken != "" && strings.Contains(asked, s.Broken) {
			remotetest.ServerError(w, r, nil)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) repo(r *http.Request, path string) *Repo {
	at := slices.IndexFunc(s.Repos, func(repo *Repo) bool { return strings.EqualFold(repo.Path, path) })
	if at < 0 || s.Repos[at].Private && !authorized(r) {
		return nil
	}
	return s.Repos[at]
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	send(w, object{"message": message})
}

func send(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // a client may have been killed
}

// peek reads a request's body and leaves it to be read again.
func peek(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	return string(body)
}
