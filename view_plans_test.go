package whodid

import (
	"regexp"
	"testing"

	"github.com/whodid/whodid/internal/testenv"
)

// SQLite has no statistics here, so it plans for an empty database as it does for a large one. A
// small change to a view, or a new release of SQLite, can turn a look-up into a pass over everything.
func TestOnePersonsRowsAreLookedUp(t *testing.T) {
	db := open(t, testenv.SQLite(t))
	testenv.Must(t, db.PrepareToServe(t.Context()))

	var queries []string
	for view, columns := range map[string][]string{
		"accounts": {"id", "cntrb_id", "email"}, "users": {"id"}, "user_accounts": {"user_id"}, "team_users": {"user_id"},
		"contributors": {"cntrb_id"}, "contributors_aliases": {"cntrb_id"}, "jira_identities": {"cntrb_id"}, "links": {"cntrb_id"},
		"activity": {"cntrb_id"}, "commits": {"author_email"}, "issues": {"reporter_id", "closed_by_id"},
		"messages": {"cntrb_id"}, "email_message": {"sender_email"}, "email_resolution": {"login"},
	} {
		for _, column := range columns {
			queries = append(queries, view+" WHERE "+column+" = 'x'")
		}
	}
	for view, columns := range map[string][]string{
		"activity": {"account_id"}, "commits": {"author_id", "committer_id"}, "pull_requests": {"author_id"}, "messages": {"account_id"},
		"suggestions": {"account_id"}, "cicd_pipelines": {"actor_id"}, "cicd_pipeline_commits": {"actor_id"},
		"cicd_deployments": {"actor_id"}, "cicd_deployment_commits": {"actor_id"},
	} {
		for _, column := range columns {
			queries = append(queries, view+" WHERE "+column+" = 'x'",
				view+" v JOIN user_accounts u ON u.account_id = v."+column+" WHERE u.user_id = 'x'")
		}
	}
	scanned := regexp.MustCompile(`SCAN (\w+)|AUTOMATIC`)
	for _, query := range queries {
		for _, step := range testenv.Rows(t, db, "EXPLAIN QUERY PLAN SELECT * FROM "+query) {
			if table := scanned.FindStringSubmatch(step); table != nil && table[1] != "sibling" { // one of a few sources
				t.Errorf("%s: %s", query, step)
			}
		}
	}
}
