package web

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/whodid/whodid"
)

const aboutAPI = "Who did this, and how do we know? A WHO is an address, an @login, a name, or the id of a person or an account. " +
	"One that could mean several people is answered with 409 and the candidates."

// api adds operations to the server and to its OpenAPI document.
type api struct {
	*Server
	huma huma.API
}

func (s *Server) addAPI() {
	config := huma.DefaultConfig("whodid", "1")
	config.Info.Description = aboutAPI
	// huma's own page of docs loads from another host.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}, {}}
	a := api{s, humago.New(s.mux, config)}
	a.addListings()
	a.addQuestions()
	a.addDevLake()
	a.addCommitgraph()
	a.operation(huma.Operation{
		OperationID: "decide", Method: http.MethodPost, Path: "/api/v1/decisions", DefaultStatus: http.StatusCreated,
		Summary: "Make a decision, or undo one",
	}, rule{curates: true, maxBody: maxForm}, func(ctx context.Context, in *body[DecisionRequest]) (whodid.Decision, error) {
		return s.decide(ctx, in.Body)
	})
	document, err := config.MarshalJSON()
	s.handle("GET /openapi.json", rule{public: true}, func(w http.ResponseWriter, _ *http.Request) error {
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(document)
		}
		return err
	})
}

type body[T any] struct{ Body T }

func (a api) operation[In, Out any](op huma.Operation, needs rule, serve func(context.Context, *In) (Out, error)) {
	a.rules[op.Method+" "+op.Path] = needs
	op.MaxBodyBytes, op.BodyReadTimeout = -1, -1 // the guard has seen to both
	huma.Register(a.huma, op, func(ctx context.Context, in *In) (*body[Out], error) {
		out, err := serve(ctx, in)
		if err != nil {
			return nil, a.asProblem(ctx, err)
		}
		return &body[Out]{out}, nil
	})
}

func (a api) get[In, Out any](id, path, summary string, serve func(context.Context, *In) (Out, error)) {
	a.operation(huma.Operation{OperationID: id, Method: http.MethodGet, Path: "/api/v1" + path, Summary: summary}, rule{}, serve)
}

// Scope narrows a listing.
type Scope struct {
	Paging
	Who     string `query:"who" doc:"Only what this WHO could mean."`
	Project string `query:"project"`
}

// Search narrows a listing of people or accounts.
type Search struct {
	Scope
	Text   string        `query:"q" doc:"Part of a name, address or login, ignoring case and accents."`
	Source whodid.System `query:"source" enum:"git,mail,github,gitlab,azure,jira,roster,devlake,sortinghat" doc:"The system of an account."`
}

type peopleRequest struct {
	Search
	ActiveSince  time.Time `query:"active_since"`
	Joined       bool      `query:"joined" doc:"Only people with several accounts."`
	Organization string    `query:"organization" doc:"Only people affiliated with it at some time."`
}

type accountsRequest struct {
	Search
	Kind whodid.Kind `query:"kind" doc:"human, bot, agent, relay, placeholder or deleted"`
	Raw  bool        `query:"raw" doc:"Give the recorded name and address also of people who prefer another."`
}

type activityRequest struct {
	Scope
	Role  whodid.Role `query:"role" doc:"Such as author, committer or reviewer."`
	Since time.Time   `query:"since"`
	Until time.Time   `query:"until" doc:"Exclusive."`
}

type suggestionsRequest struct {
	Paging
	Project string `query:"project" doc:"Only where one of the two is active in this project."`
}

func (a api) addListings() {
	a.get("list-people", "/people", "List people, those who wrote the most first",
		func(ctx context.Context, in *peopleRequest) (Page[whodid.Person], error) {
			return a.pageOfPeople(ctx, in.Paging, in.Who, whodid.PeopleQuery{
				Search: in.Text, Project: in.Project, Source: in.Source, ActiveSince: in.ActiveSince, Joined: in.Joined, Organization: in.Organization,
			})
		})
	a.get("list-accounts", "/accounts", "List accounts by id",
		func(ctx context.Context, in *accountsRequest) (Page[whodid.Account], error) {
			return a.pageOfAccounts(ctx, in.Paging, in.Who,
				whodid.AccountQuery{Search: in.Text, Project: in.Project, Source: in.Source, Kind: in.Kind, AsPreferred: !in.Raw})
		})
	a.get("list-activity", "/activity", "List roles in commits, messages, tickets and runs, the newest first",
		func(ctx context.Context, in *activityRequest) (Page[whodid.Activity], error) {
			return a.pageOfActivity(ctx, in.Paging, in.Who, whodid.ActivityQuery{Project: in.Project, Role: in.Role, Since: in.Since, Until: in.Until})
		})
	a.get("list-organizations", "/organizations", "List organizations, those with the most people first", a.pageOfOrganizations)
	a.get("list-suggestions", "/suggestions", "List doubtful links, best first",
		func(ctx context.Context, in *suggestionsRequest) (Page[whodid.Suggestion], error) {
			return a.pageOfSuggestions(ctx, in.Paging, in.Project)
		})
	a.get("list-decisions", "/decisions", "List decisions, the newest first",
		func(ctx context.Context, in *Paging) (Page[whodid.Decision], error) {
			return a.pageOfDecisions(ctx, *in)
		})
	a.get("list-sources", "/sources", "List sources by location",
		func(ctx context.Context, in *Paging) (Page[whodid.Source], error) { return a.pageOfSources(ctx, *in) })
}

type personRequest struct {
	Who string `path:"who"`
}

// WhyRequest names somebody.
type WhyRequest struct {
	Who string `query:"who" required:"true"`
}

type compareRequest struct {
	WhyRequest
	Other string `query:"other" required:"true"`
}

type recordRequest struct {
	Ref string `query:"ref" required:"true"`
}

type lookUpRequest struct {
	Values []string `json:"values" nullable:"false" doc:"At most 10,000 addresses or logins."`
}

type lookUpResult struct {
	Items []whodid.Answer `json:"items" nullable:"false" doc:"One for each value, in order."`
}

func (a api) addQuestions() {
	a.get("get-overview", "/overview", "Sum up the database",
		func(ctx context.Context, _ *struct{}) (whodid.Overview, error) { return a.db.Overview(ctx) })
	a.get("get-person", "/people/{who}", "Describe a person: accounts, cited records and activity over time",
		func(ctx context.Context, in *personRequest) (whodid.Profile, error) { return a.db.Profile(ctx, in.Who) })
	a.get("why", "/why", "Give the evidence for each of a person's links",
		func(ctx context.Context, in *WhyRequest) (whodid.Explanation, error) { return a.db.Why(ctx, in.Who) })
	a.get("compare", "/compare", "Give the chain between two WHOs, or what keeps them apart",
		func(ctx context.Context, in *compareRequest) (whodid.Comparison, error) {
			return a.db.Compare(ctx, in.Who, in.Other)
		})
	a.get("get-record", "/records", "Get a commit, message or ticket, with who had a part in it",
		func(ctx context.Context, in *recordRequest) (whodid.FullRecord, error) {
			return a.db.Record(ctx, in.Ref)
		})
	a.operation(huma.Operation{OperationID: "look-up", Method: http.MethodPost, Path: "/api/v1/lookup", Summary: "Say whose each address or login is"},
		rule{maxBody: maxJSON}, func(ctx context.Context, in *body[lookUpRequest]) (lookUpResult, error) {
			answers, err := a.db.LookUp(ctx, in.Body.Values)
			return lookUpResult{answers}, err
		})
}
