package forge_test

import (
	"context"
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
	testenv.Must(t, os.WriteFile(filepath.Join(u.home, ".gitconfig"), []byte("[credential]\nhelper = store\n"), 0o600))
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

// The collector's own tests try a 500 and a cut at every request, so one of each is enough here.
func TestAFaultOrKillAtAnyRequestEndsInTheSameDatabase(t *testing.T) {
	t.Parallel()
	server, _ := busy(t, 110, 130)
	u := onGitHubCom(t, testenv.SQLite(t), server)
	collect := []string{"collect", glazeURL}
	u.run(collect...)
	want, requests := u.publicRows(), server.Requests()
	for n := 1; n <= requests; n++ {
		u.wantRecovery(server.Faults, n, remotetest.Interrupt, collect, want)
	}
	u.wantRecovery(server.Faults, requests/3, func(func()) remotetest.Fault { return remotetest.ServerError }, collect, want)
	u.wantRecovery(server.Faults, requests*2/3, func(func()) remotetest.Fault { return remotetest.Cut }, collect, want)
}

// wantRecovery breaks a first run from its nth request on, and expects the next to end with some rows.
func (u user) wantRecovery(server *remotetest.Faults, n int, fault func(kill func()) remotetest.Fault, collect, want []string) {
	u.Helper()
	u.env["WHODID_DB"] = testenv.SQLite(u.T)
	ctx, kill := context.WithCancel(u.Context())
	defer kill()
	server.From(n, fault(kill))
	if u.command(ctx, collect...).Run() == nil {
		u.Errorf("a fault at request %d went unreported", n)
	}
	server.Heal()
	u.run(collect...)
	if got := u.publicRows(); !slices.Equal(want, got) {
		u.Fatalf("after a fault at request %d: %s", n, cmp.Diff(want, got))
	}
}
