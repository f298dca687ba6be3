package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/whodid/whodid"
)

type organizationsRequest struct {
	Paging
	Text string `query:"q" doc:"Part of a name, alias or domain, ignoring case and accents."`
}

func (s *Server) pageOfOrganizations(ctx context.Context, in *organizationsRequest) (Page[whodid.Organization], error) {
	return paginate(in.Paging, func(o *whodid.Organization) []any { return []any{&o.People, &o.Name, &o.Status} },
		func(after *whodid.Organization, _ int) ([]whodid.Organization, error) {
			all, err := s.db.Organizations(ctx, in.Text)
			return slices.DeleteFunc(all, func(o whodid.Organization) bool { return after != nil && o.Compare(*after) <= 0 }), err
		})
}

func (s *Server) organizationsPage(w http.ResponseWriter, r *http.Request) error {
	search := strings.TrimSpace(r.FormValue("q"))
	page, err := s.pageOfOrganizations(r.Context(), &organizationsRequest{pagingOf(r), search})
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "organizations", "Organizations", filtered[whodid.Organization]{page, filters{Text: search}})
}
