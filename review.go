package whodid

import (
	"cmp"
	"context"
	"slices"

	"github.com/whodid/whodid/internal/resolve"
	"github.com/whodid/whodid/internal/store"
)

// Suggestion is a link that the resolver did not dare to make.
type Suggestion struct {
	Account Account  `json:"account"`
	Other   Account  `json:"other"`
	Score   float64  `json:"score"` // from 0 to 1
	For     []string `json:"for"`
	Against []string `json:"against"`
}

// Sides returns the WHOs with which Merge accepts the suggestion and Split rejects it for good:
// the two people, or an account that has none.
func (s Suggestion) Sides() (who, other string) {
	return cmp.Or(s.Account.Person, s.Account.ID), cmp.Or(s.Other.Person, s.Other.ID)
}

// SuggestionQuery pages through the suggestions. The zero value lists all.
type SuggestionQuery struct {
	Project string      // either account is active there
	After   *Suggestion // the last one of the page before; only its score and account ids are read
	Limit   int
}

// Suggestions lists doubtful links, best first.
func (db *DB) Suggestions(ctx context.Context, query SuggestionQuery) (found []Suggestion, err error) {
	if err := db.checkListing(ctx, query.Project, query.Limit); err != nil {
		return nil, err
	}
	doubts := store.DoubtQuery{Project: query.Project, Limit: query.Limit}
	if after := query.After; after != nil {
		doubts.After = &store.Doubt{Account: after.Account.ID, Other: after.Other.ID, Score: after.Score}
	}
	err = db.store.View(ctx, func(r store.Reader) error {
		found, err = suggestions(ctx, r, doubts)
		return err
	})
	return found, err
}

// Waiting counts the suggestions that wait for review: those of a project, or all if it is empty.
func (db *DB) Waiting(ctx context.Context, project string) (int64, error) {
	if project != "" {
		return db.store.WaitingIn(ctx, project)
	}
	census, err := db.Census(ctx)
	return census.Suggestions, err
}

func suggestions(ctx context.Context, r store.Reader, query store.DoubtQuery) ([]Suggestion, error) {
	doubts, err := r.Doubts(ctx, query)
	if err != nil {
		return nil, err
	}
	ids := []string{}
	for _, d := range doubts {
		ids = append(ids, d.Account, d.Other)
	}
	accounts := map[string]Account{}
	for a, err := range r.Accounts(ctx, AccountQuery{IDs: ids, AsPreferred: true}) {
		if err != nil {
			return nil, err
		}
		accounts[a.ID] = a
	}
	former, err := r.FormerValues(ctx, ids)
	if err != nil {
		return nil, err
	}
	found := make([]Suggestion, len(doubts))
	for i, d := range doubts {
		hidden := slices.Concat(former[d.Account], former[d.Other])
		found[i] = Suggestion{accounts[d.Account], accounts[d.Other], d.Score, resolve.Hide(d.For, hidden), resolve.Hide(d.Against, hidden)}
	}
	return found, nil
}
