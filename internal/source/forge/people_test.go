package forge_test

import (
	"testing"
	"time"

	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/testenv"
)

const glazeURL = "https://github.com/kiln/glaze"

var day = fake.Day

const whoDidWhat = `SELECT v.kind, v.role, a.kind, COALESCE(c.cntrb_login, '') FROM activity v JOIN accounts a ON a.id = v.account_id
	LEFT JOIN contributors c ON c.cntrb_id = v.cntrb_id WHERE v.role <> 'committer' ORDER BY v.occurred_at, 1, 2, 3, 4`

func TestOneURLGivesTheWholePicture(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		pia := &fake.User{ID: 808, Login: "plund", Addresses: []string{"pia@kiln.example"}}
		emre := &fake.User{ID: 515, Login: "esol", Addresses: []string{"emre@kiln.example", "e@fern.example", "sol@moss.example"}}
		ivy, fay, gus := &fake.User{ID: 4242, Login: "ivy-new"}, &fake.User{ID: 3_000_000_000, Login: "fay"}, &fake.User{ID: 7, Login: "gus"}
		bot, ida := &fake.User{ID: 8, Login: "kiln-ci", Type: "Bot"}, &fake.User{ID: 9, Login: "ida", Type: "Mannequin"}
		agent := &fake.User{ID: 198982749, Login: "copilot-swe-agent", Type: "Bot"}
		repo := commit(t, &fake.Repo{ID: 5, Path: "Kiln/Glaze"},
			by("Pia Lund"), by("Emre Sol"), testenv.Commit{Author: "E <e@fern.example>"}, testenv.Commit{Author: "sol <SOL@moss.example>"},
			testenv.Commit{Author: "Ivy Marsh <4242+ivy-old@users.noreply.github.com>"},
			testenv.Commit{Author: "Zoe Stranger <zoe@fern.example>", Committer: "Pia Lund <pia@kiln.example>"},
		)
		for i, author := range []*fake.User{pia, ivy, bot, ida, nil, agent} {
			n := int64(i + 1)
			repo.Issues = append(repo.Issues, &fake.Issue{ID: n, Number: n, Author: author, Created: day(i), Pull: &fake.Pull{ID: 80 + n}})
		}
		repo.Runs = []*fake.Run{{ID: 31, Actor: fay, TriggeringActor: gus, Conclusion: "success", Created: day(8),
			Approvals: []fake.Approval{{User: pia, Environment: "production", State: "approved"}}}}
		repo.Deployments = []*fake.Deployment{
			{ID: 41, Run: 31, Creator: bot, Environment: "production", Created: day(9), Statuses: []string{"WAITING", "SUCCESS"}},
		}
		server := fake.Start(t, []*fake.User{pia, emre, ivy, fay, gus, bot, ida, agent}, repo)
		u := onGitHubCom(t, newDB(), server)

		u.wantIn(u.run("collect", "http://www.github.com/Kiln/Glaze.git/"), "Read 6 commits from "+glazeURL, "Identified 4 of 5 addresses")
		u.wantRows(whoDidWhat,
			"commit,author,human,plund", "commit,author,human,esol", "commit,author,human,esol", "commit,author,human,esol",
			"commit,author,human,ivy-new", "commit,author,human,",
			"pull_request,author,human,plund", "pull_request,author,human,ivy-new", "pull_request,author,bot,",
			"pull_request,author,placeholder,", "pull_request,author,deleted,", "pull_request,author,agent,",
			"pipeline,actor,human,fay", "pipeline,triggering-actor,human,gus", "deployment,approver,human,plund", "deployment,deployer,bot,")
		u.wantRows("SELECT ref, account_id, cntrb_id FROM activity WHERE kind = 'pull_request' ORDER BY ref LIMIT 1",
			"github:GithubPullRequest:1:81,github:GithubAccount:1:808,01000003-2800-0000-0000-000000000000")
		u.wantRows("SELECT email, login, source FROM email_resolution ORDER BY email",
			"e@fern.example,esol,live", "emre@kiln.example,esol,live", "pia@kiln.example,plund,live", "sol@moss.example,esol,live")
		u.wantIn(u.run("why", "pia@kiln.example"), "commit lookup")
		if requests := server.Asked(); asked(requests, "object(oid") != 1 || asked(requests, "noreply") != 0 {
			t.Errorf("the addresses were not asked about in one query: %q", requests)
		}

		u.run("collect")
		if requests := server.Asked(); len(requests) > 10 || asked(requests, "graphql") > 0 {
			t.Errorf("a refresh asked %q", requests)
		}
		u.run("check")
	})
}

func TestRenamesAndDeletions(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		first := &fake.User{ID: 11, Login: "skylark", Addresses: []string{"jo@kiln.example"}}
		rui, tam := &fake.User{ID: 12, Login: "rui"}, &fake.User{ID: 13, Login: "tam"}
		issue := &fake.Issue{ID: 1, Number: 1, Author: first, Created: day(1), Comments: []*fake.Comment{
			{ID: 1, Author: rui, Created: day(2)}, {ID: 2, Author: tam, Created: day(3)},
		}}
		server := fake.Start(t, []*fake.User{first, rui, tam}, commit(t, &fake.Repo{ID: 5, Path: "kiln/glaze", Issues: []*fake.Issue{issue}}, by("Jo Moreau")))
		u := onGitHubCom(t, newDB(), server)
		u.run("collect", glazeURL)

		time.Sleep(time.Second) // logins are dated to the second
		second := &fake.User{ID: 99, Login: "skylark"}
		first.Login, server.Users = "jmoreau", append(server.Users, second)
		rui.Deleted, tam.Deleted, tam.AsNobody = true, true, true
		issue.Comments = append(issue.Comments, &fake.Comment{ID: 3, Author: second, Created: day(4)}, &fake.Comment{ID: 4, Author: rui, Created: day(5)})
		u.run("collect", "--full")
		u.wantRows(whoDidWhat, "commit,author,human,jmoreau", "issue,reporter,human,jmoreau",
			"message,author,human,rui", "message,author,human,tam", "message,author,human,skylark", "message,author,deleted,")
		u.wantRows("SELECT count(*) FROM users", "4")
		u.run("check")
	})
}

func TestOneIdOnTwoHostsIsTwoPeople(t *testing.T) {
	t.Parallel()
	kestrel := &fake.User{ID: 77, Login: "kestrel", Addresses: []string{"kes@kiln.example"}}
	issues := []*fake.Issue{{ID: 1, Number: 1, Author: kestrel, Created: day(1)}}
	public := fake.Start(t, []*fake.User{kestrel}, commit(t, &fake.Repo{ID: 5, Path: "kiln/glaze", Issues: issues}, by("Ann Kerr")))
	private := fake.Start(t, []*fake.User{kestrel}, commit(t, &fake.Repo{ID: 5, Path: "kiln/glaze", Issues: issues}, by("Kes Trel")))
	u := onGitHubCom(t, testenv.SQLite(t), public)
	u.env[private.TokenVariable()] = fake.Token
	u.run("collect", glazeURL)
	u.wantIn(u.exits(1, "collect", "--kind", "github", "--connection", "1", private.URL+"/kiln/glaze"), "already stands for github.com")
	u.run("collect", "--kind", "github", "--connection", "2", private.URL+"/kiln/glaze")
	u.run("collect")
	u.wantRows("SELECT a.id, count(*) FROM accounts a JOIN accounts b USING (cntrb_id) WHERE a.source = 'github' GROUP BY 1 ORDER BY 1",
		"github:GithubAccount:1:77,1", "github:GithubAccount:2:77,2")
	u.wantRows("SELECT count(*) FROM email_resolution", "0")
	if asked(public.Asked(), "kes@") > 0 || asked(private.Asked(), "ann@") > 0 {
		t.Error("an address went to a host where it was not seen")
	}
}
