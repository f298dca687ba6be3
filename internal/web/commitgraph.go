package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/exchange"
)

// resolution is a row as either of commitgraph's clients sends it.
type resolution struct {
	_          struct{} `additionalProperties:"true"`
	Email      string   `json:"email"`
	Login      login    `json:"github_login,omitempty"`
	Username   login    `json:"github_username,omitempty" doc:"The same as github_login."`
	Source     string   `json:"source" doc:"live, seed or manual"`
	ResolvedAt string   `json:"resolved_at" doc:"RFC 3339"`
}

// login tells a null, which says that nobody was found, from a field that is missing.
type login struct {
	sent bool
	name *string
}

func (l *login) UnmarshalJSON(value []byte) error {
	l.sent = true
	return json.Unmarshal(value, &l.name)
}

func (login) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: "string", Nullable: true, Description: "A null says that nobody was found."}
}

type ingestResult struct {
	identity.Result
	Negative int `json:"negative" doc:"Rows without a login, which are not stored."`
}

func (a api) addCommitgraph() {
	needs := rule{curates: true, maxBody: maxJSON}
	a.operation(huma.Operation{
		OperationID: "ingest-resolutions", Method: http.MethodPost, Path: "/identity/ingest", Tags: []string{"commitgraph"},
		Summary: "Store addresses with their GitHub logins, all or none",
	}, needs, func(ctx context.Context, in *body[[]resolution]) (ingestResult, error) { return a.ingest(ctx, in.Body) })
	a.operation(huma.Operation{
		OperationID: "ingest-resolution", Method: http.MethodPost, Path: "/email-resolution/resolve", Tags: []string{"commitgraph"},
		Summary: "Store one address with its GitHub login",
	}, needs, func(ctx context.Context, in *body[resolution]) (ingestResult, error) {
		return a.ingest(ctx, []resolution{in.Body})
	})
}

func (s *Server) ingest(ctx context.Context, sent []resolution) (result ingestResult, err error) {
	var rows []identity.ResolutionRow
	for i, r := range sent {
		login := cmp.Or(r.Login.name, r.Username.name)
		if !r.Login.sent && !r.Username.sent {
			return result, refuse(http.StatusBadRequest, "row %d: it needs github_login or github_username", i)
		} else if login == nil {
			result.Negative++
			continue
		}
		row := identity.ResolutionRow{Email: r.Email, Login: *login, Source: identity.Source(r.Source)}
		if row.ResolvedAt, err = exchange.ParseTime(r.ResolvedAt); err == nil {
			err = row.Validate() // here, where the row still has the client's index
		}
		if err != nil {
			return result, refuse(http.StatusBadRequest, "%v", &identity.RowError{Index: i, Err: err})
		}
		rows = append(rows, row)
	}
	result.Result, err = s.db.IngestResolutions(ctx, rows)
	return result, err
}
