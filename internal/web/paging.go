package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/store"
)

// Paging asks for one page of a listing.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// Page is part of a listing.
type Page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next_cursor,omitempty" doc:"Absent on the last page."`
}

// listing reads at most limit items that follow one, of which only the sort keys are set.
type listing[T any] func(after *T, limit int) ([]T, error)

// paginate reads a page. Its cursor holds the last item's sort keys, so that rows added or removed
// meanwhile shift nothing.
func paginate[T any](p Paging, keys func(*T) []any, read listing[T]) (Page[T], error) {
	var after *T
	if p.Cursor != "" {
		after = new(T)
		if !readCursor(p.Cursor, keys(after)) {
			return Page[T]{}, refuse(http.StatusBadRequest, "the cursor is not one that this listing gave")
		}
	}
	items, err := read(after, p.Limit+1)
	if err != nil || len(items) <= p.Limit {
		return Page[T]{Items: append([]T{}, items...)}, err
	}
	cursor, err := json.Marshal(keys(&items[p.Limit-1]))
	return Page[T]{items[:p.Limit], base64.RawURLEncoding.EncodeToString(cursor)}, err
}

func readCursor(cursor string, into []any) bool {
	var values []json.RawMessage
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(text, &values) != nil || len(values) != len(into) || bytes.Contains(text, []byte(`\u0000`)) {
		return false
	}
	for i, value := range values {
		if json.Unmarshal(value, into[i]) != nil {
			return false
		}
	}
	return true
}

func (s *Server) pageOfPeople(ctx context.Context, p Paging, who string, query whodid.PeopleQuery) (Page[whodid.Person], error) {
	return paginate(p, func(p *whodid.Person) []any { return []any{&p.Authored, &p.Activities, &p.ID} },
		func(after *whodid.Person, limit int) ([]whodid.Person, error) {
			query.After, query.Limit = after, limit
			return store.All(s.db.People(ctx, who, query))
		})
}

func (s *Server) pageOfAccounts(ctx context.Context, p Paging, who string, query whodid.AccountQuery) (Page[whodid.Account], error) {
	return paginate(p, func(a *whodid.Account) []any { return []any{&a.ID} },
		func(after *whodid.Account, limit int) ([]whodid.Account, error) {
			if query.Limit = limit; after != nil {
				query.After = after.ID
			}
			return store.All(s.db.Accounts(ctx, who, query))
		})
}

func (s *Server) pageOfActivity(ctx context.Context, p Paging, who string, query whodid.ActivityQuery) (Page[whodid.Activity], error) {
	return paginate(p, func(a *whodid.Activity) []any { return []any{&a.At, &a.Ref, &a.Role, &a.Account} },
		func(after *whodid.Activity, limit int) ([]whodid.Activity, error) {
			query.After, query.Limit = after, limit
			return store.All(s.db.Activity(ctx, who, query))
		})
}

func (s *Server) pageOfSuggestions(ctx context.Context, p Paging, project string) (Page[whodid.Suggestion], error) {
	return paginate(p, func(s *whodid.Suggestion) []any { return []any{&s.Score, &s.Account.ID, &s.Other.ID} },
		func(after *whodid.Suggestion, limit int) ([]whodid.Suggestion, error) {
			return s.db.Suggestions(ctx, whodid.SuggestionQuery{Project: project, After: after, Limit: limit})
		})
}

func (s *Server) pageOfDecisions(ctx context.Context, p Paging) (Page[whodid.Decision], error) {
	return paginate(p, func(d *whodid.Decision) []any { return []any{&d.Number} },
		func(after *whodid.Decision, limit int) ([]whodid.Decision, error) {
			return s.db.LogBefore(ctx, cmp.Or(after, &whodid.Decision{}).Number, limit)
		})
}

func (s *Server) pageOfSources(ctx context.Context, p Paging) (Page[whodid.Source], error) {
	return paginate(p, func(s *whodid.Source) []any { return []any{&s.Location, &s.Kind} },
		func(after *whodid.Source, _ int) ([]whodid.Source, error) {
			sources, err := s.db.Sources(ctx)
			return slices.DeleteFunc(sources, func(s whodid.Source) bool {
				return after != nil && cmp.Or(cmp.Compare(s.Location, after.Location), cmp.Compare(s.Kind, after.Kind)) <= 0
			}), err
		})
}
