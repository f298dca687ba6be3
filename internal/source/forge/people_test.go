package forge_test

import (
	"strings"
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
	t.Parallel()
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

		if output := u.run("collect"); strings.Contains(output, "Read ") {
			t.Errorf("a refresh read something again:\n%s", output)
		}
		if requests := server.Asked(); len(requests) > 10 || asked(requests, "graphql") > 0 {
			t.Errorf("a refresh asked %q", requests)
		}
		u.run("check")
	})
}

func TestTheSpecsViews(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		ann, bo := &fake.User{ID: 1, Login: "ann"}, &fake.User{ID: 2, Login: "bo"}
		say := func(who *fake.User, body string) []*fake.Comment {
			return []*fake.Comment{{ID: 9, Author: who, Body: body, State: "APPROVED", Created: day(2)}}
		}
		issue := &fake.Issue{ID: 71, Number: 1, Author: ann, Created: day(1), Closed: day(3), Closers: []*fake.User{ann, bo}, Comments: say(bo, "talk")}
		repo := commit(t, &fake.Repo{ID: 5, Path: "kiln/glaze",
			Issues: []*fake.Issue{issue, {ID: 72, Number: 2, Author: bo, Created: day(1), Closed: day(3),
				Pull: &fake.Pull{ID: 82, Merged: true, Merger: ann, Comments: say(bo, "inline"), Reviews: say(ann, "verdict")}}},
			Runs:        []*fake.Run{{ID: 31, Actor: ann, TriggeringActor: bo, Conclusion: "success", Created: day(4)}, {ID: 32, Created: day(4)}},
			Deployments: []*fake.Deployment{{ID: 41, Run: 31, Creator: bo, Created: day(4), Statuses: []string{"FAILURE"}}},
		}, by("Eli Ward"))
		u := onGitHubCom(t, newDB(), fake.Start(t, []*fake.User{ann, bo}, repo))
		u.run("collect", "github.com/kiln/glaze")
		// This comment's issue is not listed again, and must be found in the database.
		issue.Comments = append(issue.Comments, &fake.Comment{ID: 10, Author: ann, Body: "later", Created: day(9)})
		u.run("collect")

		const annID, boID = "01000000-0100-0000-0000-000000000000", "01000000-0200-0000-0000-000000000000"
		const account = "github:GithubAccount:1:"
		u.wantRows("SELECT repo_id, platform_issue_id, node_id, reporter_id, closed_by_id, comment_count, data_source FROM issues",
			"github:GithubRepo:1:5,71,I_71,"+annID+","+boID+",2,GitHub API")
		u.wantRows("SELECT platform_id, msg_kind, platform_msg_id, node_id, msg_text, cntrb_id FROM messages ORDER BY 2, 3",
			"1,1,9,IC_9,talk,"+boID, "1,1,10,IC_10,later,"+annID, "1,2,9,PRRC_9,inline,"+boID, "1,3,9,PRR_9,verdict,"+annID)
		u.wantRows("SELECT id, status, author_id, merged_by_id FROM pull_requests", "github:GithubPullRequest:1:82,MERGED,"+account+"2,"+account+"1")
		u.wantRows("SELECT id, COALESCE(actor_id, 'NULL'), COALESCE(triggering_actor_id, 'NULL') FROM cicd_pipelines ORDER BY id",
			"github:GithubRun:1:5:31,"+account+"1,"+account+"2", "github:GithubRun:1:5:32,NULL,NULL")
		u.wantRows("SELECT id, result, actor_id FROM cicd_deployments", "github:GithubDeployment:1:DE_41,FAILURE,"+account+"2")
	})
}

func TestRenamesAndDeletions(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		first := &fake.User{ID: 11, Login: "skylark", Addresses: []string{"jo@kiln.example"}}
		rui, tam := &fake.User{ID: 12, Login: "rui"}, &fake.User{ID: 13, Login: "tam"}
		issue := &fake.Issue{ID: 1, Number: 1, Author: first, Created: day(1), Comments: []*fake.Comment{
			{ID: 1, Author: rui, Created: day(2)}, {ID: 2, Author: tam, Created: day(3)},
		}}
		repo := &fake.Repo{ID: 5, Path: "kiln/glaze", Issues: []*fake.Issue{issue},
			Runs:        []*fake.Run{{ID: 1, Created: day(6), Approvals: []fake.Approval{{User: rui, State: "approved"}}}},
			Deployments: []*fake.Deployment{{ID: 1, Run: 1, Creator: tam, Created: day(7), Statuses: []string{"SUCCESS"}}},
		}
		server := fake.Start(t, []*fake.User{first, rui, tam}, commit(t, repo, by("Jo Moreau")))
		u := onGitHubCom(t, newDB(), server)
		u.run("collect", glazeURL)

		time.Sleep(time.Second) // logins are dated to the second
		second := &fake.User{ID: 99, Login: "skylark"}
		first.Login, server.Users = "jmoreau", append(server.Users, second)
		rui.Deleted, tam.Deleted, tam.AsNobody, repo.Runs = true, true, true, nil
		issue.Comments = append(issue.Comments, &fake.Comment{ID: 3, Author: second, Created: day(4)}, &fake.Comment{ID: 4, Author: rui, Created: day(5)})
		u.run("collect", "--full")
		u.wantRows(whoDidWhat, "commit,author,human,jmoreau", "issue,reporter,human,jmoreau",
			"message,author,human,rui", "message,author,human,tam", "message,author,human,skylark", "message,author,deleted,",
			"deployment,approver,human,rui", "deployment,deployer,human,tam")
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
