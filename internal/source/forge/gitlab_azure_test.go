package forge_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/source/azure/azuretest"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/gitlab/gitlabtest"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
	"github.com/whodid/whodid/internal/testenv"
)

// onSite has a token for a site, and others for the public hosts that the site would refuse.
func onSite(t *testing.T, db string, site forge.Site, token string) user {
	home := t.TempDir()
	return user{t, home, map[string]string{
		"WHODID_DB": db, "HOME": home, "PATH": os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM": "1", "GORACE": "atexit_sleep_ms=0",
		"GITLAB_TOKEN": "meant-for-gitlab.com", "AZURE_DEVOPS_EXT_PAT": "meant-for-dev.azure.com",
		remote.TokenVariable("", site.Host): token,
	}}
}

// privateHistory serves a commit each by Eli and Fay, as any repository called oven. It returns Fay's.
func privateHistory(t *testing.T, token string) (http.HandlerFunc, string) {
	dir := filepath.Join(t.TempDir(), "oven.git")
	testenv.Must(t, testenv.AddCommits(dir, by("Eli Ward"), testenv.Commit{Author: "fn <fn@moss.example>", Message: "Cool it"}))
	head, err := testenv.Git(dir, "", "rev-parse", "HEAD")
	testenv.Must(t, err)
	return func(w http.ResponseWriter, r *http.Request) {
		_, path, found := strings.Cut(strings.Replace(r.URL.Path, ".git/", "/", 1), "/oven/")
		if _, password, _ := r.BasicAuth(); !found || password != token {
			w.Header().Set("WWW-Authenticate", `Basic realm="kiln"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		testenv.ServeGit(w, r, dir, path)
	}, strings.TrimSpace(head)
}

func startGitLab(t *testing.T) *gitlabtest.Server {
	server := gitlabtest.Start(t).AddKiln()
	history, head := privateHistory(t, gitlabtest.Token)
	server.Other, server.Lists["projects/5/deployments"][0]["sha"] = history, head
	server.Authors[head] = gitlabtest.Object{
		"sha": head, "authorEmail": "fn@moss.example", "author": gitlabtest.Object{"id": "gid://gitlab/User/2", "username": "fay", "name": "Fay Nunn"},
	}
	return server
}

func startAzure(t *testing.T) *azuretest.Server {
	server := azuretest.Start(t).AddKiln()
	history, _ := privateHistory(t, azuretest.Token)
	server.Handle("/", history)
	return server
}

func TestAGitLabGroup(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		const account = "gitlab:GitlabAccount:3:"
		server := startGitLab(t)
		u := onSite(t, newDB(), server.Site, gitlabtest.Token)
		u.wantIn(u.run("collect", "--kind", "gitlab", "--connection", "3", server.Site.URL()+"/Kiln"), "Read 2 commits", "1 skipped as fork")
		u.wantRows("SELECT id, base_repo_id, pull_request_key, status, author_id, author_name, merged_by_id, merged_date, merge_commit_sha FROM pull_requests ORDER BY 1",
			"gitlab:GitlabMergeRequest:3:201,gitlab:GitlabProject:3:5,1,MERGED,"+account+"1,eli,"+account+"2,2024-03-01T09:10:00Z,bb",
			"gitlab:GitlabMergeRequest:3:202,gitlab:GitlabProject:3:5,2,OPEN,"+account+"3,gus,,,")
		u.wantRows(`SELECT id, result, status, duration_sec, is_child, c.commit_sha, p.actor_id
			FROM cicd_pipelines p JOIN cicd_pipeline_commits c ON c.pipeline_id = p.id ORDER BY 1`,
			"gitlab:GitlabPipeline:3:301,SUCCESS,DONE,90,0,bb,"+account+"2", "gitlab:GitlabPipeline:3:302,,IN_PROGRESS,,1,cc,")
		for _, view := range []string{"cicd_deployments", "cicd_deployment_commits"} {
			u.wantRows("SELECT id, result, environment, pipeline_id, COALESCE(actor_id, 'NULL'), triggering_actor_id FROM "+view+" ORDER BY 1",
				"gitlab:GitlabDeployment:3:5:401,SUCCESS,PRODUCTION,gitlab:GitlabPipeline:3:301,"+account+"3,"+account+"2",
				"gitlab:GitlabDeployment:3:5:402,FAILURE,PRODUCTION,,"+account+"4,"+account+"4",
				"gitlab:GitlabDeployment:3:5:403,,staging,,NULL,")
		}
		u.wantRows("SELECT count(*) FROM cicd_deployment_commits WHERE commit_msg LIKE 'Cool it%'", "1")
		u.wantRows("SELECT platform_id, msg_kind, platform_msg_id, data_source FROM messages ORDER BY 3",
			"2,1,501,GitLab API", "2,1,503,GitLab API", "2,1,511,GitLab API", "2,2,512,GitLab API")
		u.wantRows("SELECT user_name, kind FROM accounts WHERE kind <> 'human' ORDER BY 2", "shipper,bot", ",deleted")
		u.wantRows(`SELECT c.author_email, a.user_name FROM commits c JOIN accounts g ON g.id = c.author_id
			JOIN accounts a ON a.cntrb_id = g.cntrb_id AND a.source = 'gitlab' ORDER BY 1`, "eli@kiln.example,eli", "fn@moss.example,fay")
		// Gus comments on and approves Eli's request, which Fay merges, and all three share an issue.
		network := u.run("export", "network")
		for edge, want := range map[string]int{`"replies">1<`: 1, `"reviews">1<`: 2, `"tickets">1<`: 3} {
			if strings.Count(network, edge) != want {
				t.Errorf("want %d of %s in:\n%s", want, edge, network)
			}
		}
		u.wantIn(u.run("report", "--by", "source"), "/kiln/oven (git) ", "/kiln/oven (gitlab) ", "not recorded")

		// A deleted user keeps what we saw them do, though GitLab now names its ghost or nobody.
		server.Lists["projects/5/merge_requests"][0]["author"], server.Lists["projects/5/pipelines"][0]["user"] = gitlabtest.Ghost, nil
		server.Add("projects/5/deployments", gitlabtest.Item(404, 40, gitlabtest.Object{"status": "success", "sha": "dd", "environment": gitlabtest.Object{"name": "production"}}))
		u.run("collect", "--full")
		u.wantRows("SELECT author_name FROM pull_requests WHERE status = 'MERGED'", "eli")
		u.wantRows("SELECT actor_id FROM cicd_pipelines WHERE is_child = 0", account+"2")
		u.wantRows("SELECT commit_sha, prev_success_deployment_commit_id FROM cicd_deployment_commits WHERE prev_success_deployment_commit_id IS NOT NULL",
			"dd,gitlab:GitlabDeployment:3:5:401")
		u.run("check")
	})
}

func TestAGitLabUnderAPath(t *testing.T) {
	t.Parallel()
	server := startGitLab(t)
	proxy := httptest.NewServer(http.StripPrefix("/Code", server))
	defer proxy.Close()
	u := onSite(t, testenv.SQLite(t), forge.Site{Host: proxy.Listener.Addr().String()}, gitlabtest.Token)
	collect := []string{"collect", "--kind", "gitlab", proxy.URL + "/Code/Kiln"}
	u.wantIn(u.exits(1, collect...), "GITLAB_HOST")
	u.env["GITLAB_HOST"] = proxy.URL + "/Code/"
	u.wantIn(u.run(collect...), "Read 2 commits", "Identified 2 of 2")
	u.run("collect")
	u.wantRows("SELECT location FROM sources WHERE kind = 'git'", proxy.URL+"/Code/kiln/oven")
	u.wantRows("SELECT count(*) FROM pull_requests", "2")
}

func TestWhileGitLabsAPIFailsOnlyARealHistoryIsRemembered(t *testing.T) {
	t.Parallel()
	server := startGitLab(t)
	server.Refusals["projects/kiln/oven"], server.Refusals["projects/kiln/tools"] = http.StatusForbidden, http.StatusForbidden
	u := onSite(t, testenv.SQLite(t), server.Site, gitlabtest.Token)
	u.wantIn(u.exits(1, "collect", "--kind", "gitlab", server.Site.URL()+"/kiln/oven", server.Site.URL()+"/kiln/tools"), "Read 2 commits")
	u.wantRows("SELECT kind, location FROM sources", "git,"+server.Site.URL()+"/kiln/oven")
}

// wantRecords says of each ref whether it names one record.
func (u user) wantRecords(refs map[string]bool) {
	u.Helper()
	db := u.open()
	defer func() { _ = db.Close() }()
	for ref, want := range refs {
		if _, err := db.Record(u.Context(), ref); (err == nil) != want {
			u.Errorf("%s: got the error %v, and want it found: %v", ref, err, want)
		}
	}
}

func TestAzureOrganizations(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		const user = "azuredevops_go:AzuredevopsUser:2:"
		server := startAzure(t)
		u := onSite(t, newDB(), server.Site, azuretest.Token)
		u.wantIn(u.run("collect", "--kind", "azure", "--connection", "2", server.Site.URL()+"/Kiln"), "Read 2 commits")
		u.wantRows("SELECT id, result, queued_duration_sec, duration_sec, actor_id, triggering_actor_id FROM cicd_pipelines WHERE result = 'SUCCESS' ORDER BY 1",
			"azuredevops_go:AzuredevopsBuild:2:2,SUCCESS,60,120,"+user+azuretest.ID(1)+","+user+azuretest.ID(3),
			"azuredevops_go:AzuredevopsBuild:2:5,SUCCESS,60,120,"+user+azuretest.ID(2)+","+user+azuretest.ID(2))
		u.wantRows("SELECT id, base_repo_id, merged_by_id FROM pull_requests WHERE status = 'MERGED'",
			"azuredevops_go:AzuredevopsPullRequest:2:1,azuredevops_go:AzuredevopsRepo:2:r1,"+user+azuretest.ID(2))
		u.wantRows("SELECT source, kind FROM accounts WHERE kind <> 'human' OR email LIKE 'eli@%' ORDER BY 1, 2", "azure,bot", "azure,human", "git,human")
		u.wantRows("SELECT count(DISTINCT cntrb_id) FROM accounts WHERE email LIKE 'eli@%'", "1")

		const pull, accounts = "azuredevops_go:AzuredevopsPullRequest:", "SELECT id, cntrb_id FROM accounts WHERE source = 'azure' ORDER BY 1"
		before := u.rows(accounts)
		u.wantRecords(map[string]bool{pull + "2:1": true, pull + "2/kiln:1": true, pull + "2/fern:1": false})

		// Another organization has the same numbers for other records.
		u.run("collect", server.Site.URL()+"/Fern/Big%20Works/_git/Oven")
		u.wantRows("SELECT id FROM pull_requests WHERE status = 'MERGED' ORDER BY 1",
			"azuredevops_go:AzuredevopsPullRequest:2/fern:1", "azuredevops_go:AzuredevopsPullRequest:2/kiln:1")
		u.wantRows(accounts, before...)
		u.wantRecords(map[string]bool{
			pull + "2:1": false, pull + "2/kiln:1": true, pull + "2/fern:1": true,
			"azuredevops_go:AzuredevopsBuild:2:5": true, // only the first has it
		})
		u.run("check")
	})
}

// The collectors' own tests break every request in every way. Here the process really dies.
func TestGitLabAndAzureResumeAfterAKill(t *testing.T) {
	t.Parallel()
	gitlab, azure := startGitLab(t), startAzure(t)
	gitlab.PageSize, azure.PageSize = 2, 2
	for kind, c := range map[string]struct {
		*remotetest.Faults
		site        forge.Site
		token, path string
	}{
		"gitlab": {gitlab.Faults, gitlab.Site, gitlabtest.Token, "/kiln/oven"},
		"azure":  {azure.Faults, azure.Site, azuretest.Token, "/kiln/works/_git/oven"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			collect := []string{"collect", "--kind", kind, c.site.URL() + c.path}
			u := onSite(t, testenv.SQLite(t), c.site, c.token)
			u.run(collect...)
			want := u.publicRows()
			for n, requests := 1, c.Requests(); n <= requests; n += max(requests/4, 1) {
				u.wantRecovery(c.Faults, n, remotetest.Interrupt, collect, want)
			}
		})
	}
}
