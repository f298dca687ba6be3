package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/whodid/whodid"
)

// problem is an error as clients see it, in the form of RFC 9457.
type problem = huma.ErrorModel

func refuse(status int, format string, args ...any) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

// asProblem gives each kind of error its status. What is not the client's to mend is logged, not shown.
func (s *Server) asProblem(ctx context.Context, err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if several, ok := errors.AsType[*whodid.AmbiguousError](err); ok {
		const shown = 100
		p := refuse(http.StatusConflict, "%q could mean any of %d; name one by its id", several.Who, len(several.Candidates))
		for _, a := range several.Candidates[:min(shown, len(several.Candidates))] {
			p.Errors = append(p.Errors, &huma.ErrorDetail{Message: a.Label(), Location: "candidate", Value: a.UUID})
		}
		return p
	}
	switch {
	case errors.Is(err, whodid.ErrInvalid):
		return refuse(http.StatusBadRequest, "%v", err)
	case errors.Is(err, whodid.ErrNotFound):
		return refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, whodid.ErrConflict):
		return refuse(http.StatusConflict, "%v", err)
	case ctx.Err() != nil:
		const clientLeft = 499 // nginx's status, which keeps these apart in the metrics
		return refuse(clientLeft, "the request was abandoned")
	}
	s.Log.Error("a request failed", "error", err)
	return refuse(http.StatusInternalServerError, "something went wrong; the server's log has the cause")
}

// fail answers with an error, as a page or as JSON.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, asPage bool, err error) {
	p := s.asProblem(r.Context(), err)
	if asPage && s.showProblem(w, r, p) == nil {
		return
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // fails only if the client has gone
}

func (s *Server) showProblem(w http.ResponseWriter, r *http.Request, p *problem) error {
	back := localAddress(r.Referer()).String()
	if p.Status != http.StatusUnauthorized {
		return s.render(w, r, p.Status, "problem", p.Title, struct {
			*problem
			Back string
		}{p, back})
	}
	if r.Method == http.MethodGet {
		back = r.URL.RequestURI()
	}
	return s.askForToken(w, r, signInPage{Next: back})
}
