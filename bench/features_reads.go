package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
)

// catalog lists every feature, for one interface's turn on a site. Those that write are about other
// people and sources in each turn, so that nothing has to be taken back.
func (r featureRun) catalog(ctx context.Context, at *site, turn way) ([]feature, error) {
	questions, questionsErr := at.questions(ctx)
	views, viewsErr := at.views(ctx)
	writes := slices.Concat(at.decisions(ctx, turn), at.tokens(ctx, turn), at.imports(ctx, turn), r.collections(ctx, at, turn), r.upkeep(ctx, at, turn))
	for i := range writes {
		writes[i].once = true
	}
	return slices.Concat(questions, views, at.listings(ctx), at.exports(ctx), writes), errors.Join(questionsErr, viewsErr)
}

func drain[T any](rows iter.Seq2[T, error]) error {
	for _, err := range rows {
		if err != nil {
			return err
		}
	}
	return nil
}

// questions are about the busiest people.
func (s *site) questions(ctx context.Context) ([]feature, error) {
	db, who, other := s.db, s.human(0).address, s.human(1).address
	ref, err := s.latestRef(ctx, who)
	addresses, lookUp := s.lookUp(0, whodid.MaxLookUp)
	return []feature{
		{name: "why", aboutOne: true, library: func() error { return only(db.Why(ctx, who)) },
			cli: []string{"why", who}, http: get("/api/v1/why?who={}", who)},
		{name: "why two", aboutOne: true, library: func() error { return only(db.Compare(ctx, who, other)) },
			cli: []string{"why", who, other}, http: get("/api/v1/compare?who={}&other={}", who, other)},
		{name: "profile", aboutOne: true, library: func() error { return only(db.Profile(ctx, who)) }, http: get("/people/{}", who)},
		{name: "profile as JSON", aboutOne: true, http: get("/api/v1/people/{}", who)},
		{name: "record", aboutOne: true, library: func() error { return only(db.Record(ctx, ref)) }, http: get("/api/v1/records?ref={}", ref)},
		{name: "accounts of one", aboutOne: true, library: func() error { return drain(db.Accounts(ctx, who, whodid.AccountQuery{})) },
			cli: []string{"accounts", who}, http: get("/api/v1/accounts?who={}", who)},
		{name: "activity of one", aboutOne: true, library: func() error { return drain(db.Activity(ctx, who, whodid.ActivityQuery{Limit: 100})) },
			cli: []string{"activity", who, "--limit", "100"}, http: get("/api/v1/activity?who={}", who)},
		{name: "look up 10,000", library: func() error { return only(db.LookUp(ctx, addresses)) }, http: lookUp},
	}, err
}

// views ask for all rows of a regular contributor, who has a few hundred activities, and for the
// first hundred of the busiest, who has a twentieth of them all.
func (s *site) views(ctx context.Context) ([]feature, error) {
	regular, regularErr := s.rowsOf(ctx, s.human(s.activities/8000, record.GitHub, record.Mail, record.Jira), "", "")
	busiest, busiestErr := s.rowsOf(ctx, s.human(0), ", the busiest", " LIMIT 100")
	const perProject = "SELECT project, count(DISTINCT cntrb_id) FROM activity GROUP BY project"
	return slices.Concat(regular, busiest, []feature{
		{name: "teams", sql: "SELECT count(*) FROM teams"},
		{name: "issue_message_ref", sql: "SELECT count(*) FROM issue_message_ref"},
		{name: "sql", sql: perProject, cli: []string{"sql", perProject}},
	}), errors.Join(regularErr, busiestErr)
}

// rowsOf asks each public view that names people for one member's rows.
func (s *site) rowsOf(ctx context.Context, m member, label, limit string) ([]feature, error) {
	why, err := s.db.Why(ctx, m.address)
	if err != nil {
		return nil, err
	}
	person, address := " = '"+why.Accounts[0].Person+"'", " = '"+m.address+"'"
	var features []feature
	ask := func(view, column, query string) {
		if slices.Contains([]string{"suggestions", "team_users", "email_resolution"}, view) { // which may have no rows for them
			query = "SELECT count(*) FROM (" + query + ") AS found"
		}
		features = append(features, feature{name: view + " by " + column + label, aboutOne: true, sql: query + limit})
	}
	for _, v := range [][3]string{
		{"accounts", "cntrb_id", person}, {"accounts", "email", address}, {"users", "id", person}, {"user_accounts", "user_id", person},
		{"contributors", "cntrb_id", person}, {"contributors_aliases", "cntrb_id", person}, {"jira_identities", "cntrb_id", person},
		{"links", "cntrb_id", person}, {"activity", "cntrb_id", person}, {"commits", "author_email", address}, {"issues", "reporter_id", person},
		{"messages", "cntrb_id", person}, {"email_message", "sender_email", address}, {"team_users", "user_id", person},
		{"email_resolution", "login", " = '" + m.login + "'"},
	} {
		ask(v[0], v[1], fmt.Sprintf("SELECT * FROM %s WHERE %s%s", v[0], v[1], v[2]))
	}
	for _, v := range [][2]string{
		{"activity", "account_id"}, {"commits", "author_id"}, {"commits", "committer_id"}, {"pull_requests", "author_id"}, {"suggestions", "account_id"},
		{"cicd_pipelines", "actor_id"}, {"cicd_pipeline_commits", "actor_id"}, {"cicd_deployments", "actor_id"}, {"cicd_deployment_commits", "actor_id"},
	} {
		ask(v[0], v[1], fmt.Sprintf("SELECT v.* FROM %s v JOIN user_accounts u ON u.account_id = v.%s WHERE u.user_id%s", v[0], v[1], person))
	}
	return features, nil
}

func (s *site) listings(ctx context.Context) []feature {
	db, typed, project := s.db, s.human(300).name[:4], projectName(0)
	return []feature{
		{name: "overview", library: func() error { return only(db.Overview(ctx)) }, http: get("/")},
		{name: "sources", library: func() error { return only(db.Sources(ctx)) }, cli: []string{"sources"}, http: get("/api/v1/sources"), sql: "SELECT * FROM sources"},
		{name: "search", library: func() error { return drain(db.People(ctx, "", whodid.PeopleQuery{Search: typed, Limit: 50})) },
			cli: []string{"people", "--search", typed, "--limit", "50"}, http: get("/people?q={}", typed)},
		{name: "all people", library: func() error { return drain(db.People(ctx, "", whodid.PeopleQuery{})) },
			cli: []string{"people", "--format", "csv"}, sql: "SELECT * FROM contributors"},
		{name: "all accounts", library: func() error { return drain(db.Accounts(ctx, "", whodid.AccountQuery{})) },
			cli: []string{"accounts", "--format", "json"}, sql: "SELECT * FROM accounts"},
		{name: "latest activity", library: func() error { return drain(db.Activity(ctx, "", whodid.ActivityQuery{Limit: 100})) },
			cli: []string{"activity", "--limit", "100"}, http: get("/api/v1/activity")},
		{name: "all activity", cli: []string{"activity", "--format", "csv"}},
		{name: "review", library: func() error { return only(db.Suggestions(ctx, whodid.SuggestionQuery{Limit: 50})) },
			cli: []string{"review", "--limit", "50"}, http: get("/review")},
		{name: "log", library: func() error { return only(db.Log(ctx)) }, cli: []string{"log"}, http: get("/decisions"), sql: "SELECT count(*) FROM decisions"},
		{name: "report", library: func() error { return only(db.Report(ctx, whodid.ReportQuery{})) }, cli: []string{"report"}},
		{name: "report of a project", cli: []string{"report", "--project", project, "--by", "month"}},
		{name: "report by organization", cli: []string{"report", "--by", "organization"}},
		{name: "organizations", library: func() error { return only(db.Organizations(ctx, "")) }, cli: []string{"organizations"}, http: get("/organizations")},
		{name: "check", library: func() error { return only(db.Check(ctx)) }, cli: []string{"check"}},
		{name: "overview as JSON", http: get("/api/v1/overview")},
		{name: "search as JSON", http: get("/api/v1/people?q={}", typed)},
		{name: "review as JSON", http: get("/api/v1/suggestions")},
		{name: "log as JSON", http: get("/api/v1/decisions")},
		{name: "organizations as JSON", http: get("/api/v1/organizations")},
		{name: "openapi", http: get("/openapi.json")},
		{name: "health", library: func() error { return db.Ping(ctx) }, http: get("/healthz")},
		{name: "metrics", library: func() error { return only(db.Census(ctx)) }, http: get("/metrics")},
		{name: "tokens", library: func() error { return only(db.Tokens(ctx)) }, cli: []string{"token", "list"}},
		{name: "start serving", cli: serveArgs, until: "Serving on"},
		{name: "version", cli: []string{"version"}},
		{name: "completion", cli: []string{"completion", "bash"}},
	}
}

func (s *site) exports(ctx context.Context) (features []feature) {
	for _, e := range []struct {
		format string
		write  func(context.Context, io.Writer) error
		path   string
	}{
		{"mailmap", s.db.ExportMailmap, ""}, {"mailmap --former-names", s.db.ExportMailmapWithFormerNames, ""},
		{"resolutions", s.db.ExportResolutions, ""}, {"decisions", s.db.ExportDecisions, ""},
		{"rules", s.db.ExportRules, ""}, {"sortinghat", s.db.ExportSortingHat, ""},
		{"users", s.db.ExportUsers, "/plugins/org/users.csv"}, {"teams", s.db.ExportTeams, "/plugins/org/teams.csv"},
		{"mapping", s.db.ExportMapping, "/plugins/org/user_account_mapping.csv"},
		{"network", func(ctx context.Context, w io.Writer) error { return s.db.ExportNetwork(ctx, w, whodid.Period{}) }, ""},
	} {
		features = append(features, feature{
			name: "export " + e.format, library: func() error { return e.write(ctx, io.Discard) }, cli: strings.Fields("export " + e.format), http: get(e.path),
		})
	}
	return features
}
