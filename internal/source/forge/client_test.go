package forge_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
	"github.com/whodid/whodid/internal/testenv"
)

func busy(t *testing.T, items, comments int) (*fake.Server, *fake.Repo) {
	repo, users := fake.Busy("kiln/glaze", items, comments, 8)
	repo.Runs = []*fake.Run{{ID: 1, Actor: users[0], Conclusion: "success", Created: day(1)}}
	repo.Deployments = []*fake.Deployment{{ID: 1, Run: 1, Creator: users[1], Created: day(1), Statuses: []string{"SUCCESS"}}}
	return fake.Start(t, users, commit(t, repo, by("potter1"), by("potter2"), by("Zoe Stranger"))), repo
}

func TestAPrivateRepository(t *testing.T) {
	t.Parallel()
	server, repo := busy(t, 2, 0)
	repo.Private = true
	db := testenv.SQLite(t)
	u := onEnterprise(t, db, server)
	// Git logs each process that it starts, and this helper would store any password that works.
	u.env["GIT_TRACE"] = filepath.Join(u.home, "trace")
	if err := os.WriteFile(filepath.Join(u.home, ".gitconfig"), []byte("[credential]\nhelper = store\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.wantIn(u.run("collect", "--kind", "github", server.URL+"/kiln/glaze"), "Read 3 commits")
	commit(t, repo, by("Ann Kerr"))
	u.wantIn(u.run("collect"), "Read 1 commit")
	u.wantNoToken(filepath.Dir(db))

	delete(u.env, server.TokenVariable())
	u.wantIn(u.exits(1, "collect"), "a private repository needs "+server.TokenVariable())
}

func TestTheTokenStaysOnItsHost(t *testing.T) {
	t.Parallel()
	server, repo := busy(t, 2, 0)
	target, _ := url.Parse(server.URL)
	var fetches atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("the token followed to %s", r.URL)
		}
		if r.Method == http.MethodPost {
			w.Header().Set("WWW-Authenticate", `Basic realm="elsewhere"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if strings.HasSuffix(r.URL.Path, "/info/refs") {
			fetches.Add(1)
			r.URL.Path = "/kiln/glaze/info/refs"
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer elsewhere.Close()
	server.Repos = append(server.Repos,
		&fake.Repo{ID: 6, Path: "kiln/moved", MovedTo: elsewhere.URL}, &fake.Repo{ID: 7, Path: "kiln/private", Private: true, MovedTo: elsewhere.URL})
	server.From(1, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		server.Heal()
		http.Redirect(w, r, elsewhere.URL+"/api/v3/repos/"+repo.Path, http.StatusMovedPermanently)
	})
	u := onEnterprise(t, testenv.SQLite(t), server)
	output := u.exits(1, "collect", "--kind", "github", server.URL+"/kiln/moved", server.URL+"/kiln/private")
	if u.wantIn(output, "Read 5 records"); fetches.Load() != 2 {
		t.Errorf("git did not follow the redirect:\n%s", output)
	}
}

func TestWithoutAToken(t *testing.T) {
	t.Parallel()
	server, _ := busy(t, 4, 6)
	server.AnonymousQuota = 0
	u := onGitHubCom(t, testenv.SQLite(t), server)
	u.env["GITHUB_TOKEN"] = ""
	u.wantIn(u.run("collect", glazeURL), "Read 3 commits", "is used up")
	server.AnonymousQuota = 60
	u.wantIn(u.run("collect"), "Read 12 records", "a token in GITHUB_TOKEN would add")
	u.env["GH_TOKEN"] = fake.Token
	u.wantIn(u.run("collect"), "Read 14 records", "Identified 2 of 3")

	u.env["GH_TOKEN"] = "expired"
	u.wantIn(u.exits(1, "collect"), "Bad credentials")
}

func TestARateLimitIsShownAndWaitedFor(t *testing.T) {
	t.Parallel()
	server, _ := busy(t, 4, 6)
	server.Throttled = 1
	server.At(2, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "1")
		http.Error(w, `{"message": "You have exceeded a secondary rate limit."}`, http.StatusForbidden)
	})
	u := onGitHubCom(t, testenv.SQLite(t), server)
	u.wantIn(u.run("collect", glazeURL), "rate limit reached, waiting 1s", "rate limit reached, waiting 0s", "Read 14 records")
}

func (u user) publicRows() []string {
	db := u.open()
	defer func() { _ = db.Close() }()
	return slices.Concat(
		testenv.Snapshot(u.T, db, testenv.PeopleViews...),
		testenv.Snapshot(u.T, db, "issues", "messages", "issue_message_ref", "pull_requests", "cicd_pipelines", "cicd_deployments"),
		testenv.Rows(u.T, db, resolutions),
		testenv.Rows(u.T, db, "SELECT location, kind, last_error, notes FROM sources ORDER BY kind"),
	)
}

// The collector's own tests try every fault at every request. Here a 500 and a cut take turns.
func TestAFaultOrKillAtAnyRequestEndsInTheSameDatabase(t *testing.T) {
	for _, kills := range []bool{true, false} {
		t.Run(fmt.Sprint("kill=", kills), func(t *testing.T) {
			t.Parallel()
			server, _ := busy(t, 110, 130)
			u := onGitHubCom(t, testenv.SQLite(t), server)
			u.run("collect", glazeURL)
			want := u.publicRows()
			for n := range server.Requests() {
				u.env["WHODID_DB"] = testenv.SQLite(t)
				ctx, kill := context.WithCancel(t.Context())
				fault := []remotetest.Fault{remotetest.ServerError, remotetest.Cut}[n%2]
				if kills {
					fault = remotetest.Interrupt(kill)
				}
				server.From(n+1, fault)
				if err := u.command(ctx, "collect", glazeURL).Run(); err == nil {
					t.Errorf("a fault at request %d went unreported", n+1)
				}
				kill()
				server.Heal()
				u.run("collect")
				if got := u.publicRows(); !slices.Equal(want, got) {
					t.Fatalf("after a fault at request %d: %s", n+1, cmp.Diff(want, got))
				}
			}
		})
	}
}
