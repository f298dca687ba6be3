package forge_test

import (
	"testing"

	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/testenv"
)

func TestAnOrganization(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		const kiln = "https://github.com/kiln"
		const sources = "SELECT substr(location, 25), project, enabled, count(*) FROM sources GROUP BY 1, 2, 3 ORDER BY 1"
		server := fake.Start(t, nil)
		add := func(path string) *fake.Repo {
			repo := commit(t, &fake.Repo{ID: int64(len(server.Repos) + 1), Path: path}, by(path[5:]+" Potter"))
			server.Repos = append(server.Repos, repo)
			return repo
		}
		add("kiln/glaze")
		add("kiln/Sandbox-1")
		add("kiln/copy").Fork = true
		u := onGitHubCom(t, newDB(), server)
		u.wantIn(u.run("collect", "--project", "pots", "--exclude", "sandbox-*", kiln),
			"Found 1 repository", "of 3 repositories, 1 skipped as forks and 1 excluded")
		if asked(server.Asked(), "/orgs/") != 1 {
			t.Error("the organization was listed twice")
		}

		add("kiln/oven")
		add("kiln/sandbox-2")
		add("kiln/broken").GitDir = ""
		u.wantIn(u.exits(1, "collect"), "Read 1 commit from "+kiln+"/oven", kiln+"/broken: git:")
		u.run("sources", "disable", "https://github.com/Kiln/Broken")
		u.run("sources", "move", kiln+"/oven", "heat")
		u.run("collect", kiln)
		u.wantRows(sources, "*,pots,1,1", "broken,pots,0,2", "glaze,pots,1,2", "oven,heat,1,2")

		u.run("collect", "--exclude", "kiln/glaze,sandbox-1", kiln)
		u.wantRows("SELECT author_name FROM commits ORDER BY 1", "oven Potter", "sandbox-2 Potter")
		u.run("collect", "--exclude", "", kiln)
		u.wantRows("SELECT count(*) FROM commits", "4")

		u.run("sources", "disable", kiln)
		u.wantRows("SELECT count(*) FROM sources WHERE enabled = 1", "0")
		u.run("check")
	})
}

func TestWrongUse(t *testing.T) {
	t.Parallel()
	u := onGitHubCom(t, testenv.SQLite(t), fake.Start(t, nil))
	u.wantIn(u.exits(2, "collect", "--exclude", "x", glazeURL), "only an organization or group")
	u.wantIn(u.exits(2, "collect", "--exclude", "[", "https://github.com/kiln"), `cannot exclude "["`)
	u.wantIn(u.exits(2, "collect", "--connection", "2"), "positive number")
	u.wantIn(u.exits(1, "collect", "https://github.com/nobody"), "404")
	u.wantIn(u.exits(1, "collect", "https://github.com"), "name a repository")
	u.wantIn(u.exits(1, "collect", "https://ann:"+fake.Token+"@github.com/kiln/glaze"), "https://github.com/kiln/glaze: a password in a URL")
	u.wantRows("SELECT count(*) FROM sources", "0")
}

func TestWhatIsOnlyGit(t *testing.T) {
	t.Parallel()
	server := fake.Start(t, nil,
		commit(t, &fake.Repo{Path: "kiln/glaze"}, by("Ann Kerr")), commit(t, &fake.Repo{Path: "kiln/glaze.wiki"}, by("Bo Hale")))
	u := onGitHubCom(t, testenv.SQLite(t), server)
	u.run("collect", "--kind", "git", glazeURL)
	u.run("collect", glazeURL+".wiki.git")
	u.wantRows("SELECT kind FROM sources", "git", "git")
	if requests := server.Asked(); len(requests) > 0 {
		t.Errorf("the API was asked %q", requests)
	}
}
