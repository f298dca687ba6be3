package whodid

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// People lists people, those who wrote the most first: all, or each one that a WHO could mean.
func (db *DB) People(ctx context.Context, who string, query PeopleQuery) iter.Seq2[Person, error] {
	err := db.checkListing(ctx, query.Project, query.Limit)
	if err == nil && query.Organization != "" {
		query.Organization, err = db.findOrganization(ctx, query.Organization)
	}
	if err == nil && who != "" {
		var found match
		found, err = find(ctx, db.store.Reader, who)
		for _, a := range found.accounts {
			query.IDs = append(query.IDs, a.Person)
		}
	}
	if err != nil {
		return store.Failed[Person](err)
	}
	return db.store.People(ctx, query)
}

// Accounts lists accounts by id: all, or those of a WHO.
func (db *DB) Accounts(ctx context.Context, who string, query AccountQuery) iter.Seq2[Account, error] {
	err := db.narrow(ctx, who, query.Project, query.Limit, &query.IDs)
	if err == nil && query.Kind != "" {
		err = oneOf("kind", query.Kind, record.Kinds)
	}
	if err != nil {
		return store.Failed[Account](err)
	}
	return db.store.Accounts(ctx, query)
}

// Activity lists roles, the newest first: everybody's, or those of a WHO.
func (db *DB) Activity(ctx context.Context, who string, query ActivityQuery) iter.Seq2[Activity, error] {
	err := db.narrow(ctx, who, query.Project, query.Limit, &query.Accounts)
	if err == nil && query.Role != "" {
		err = oneOf("role", query.Role, record.RoleNames)
	}
	if err == nil {
		err = checkPeriod(query.Since, query.Until)
	}
	if err != nil {
		return store.Failed[Activity](err)
	}
	return db.store.Activity(ctx, query)
}

// Census counts the sources, accounts, people and suggestions.
func (db *DB) Census(ctx context.Context) (Census, error) { return db.store.Census(ctx) }

// SQL runs one statement, and refuses it if it would write.
func (db *DB) SQL(ctx context.Context, query string, out ResultWriter) error {
	return db.store.ReadOnly(ctx, query, out)
}

// narrow checks a listing's project and limit, and sets ids to the accounts of a WHO, if one is given.
func (db *DB) narrow(ctx context.Context, who, project string, limit int, ids *[]string) error {
	if err := db.checkListing(ctx, project, limit); err != nil || who == "" {
		return err
	}
	found, err := find(ctx, db.store.Reader, who)
	if err != nil {
		return err
	}
	accounts, err := found.listed(ctx, db.store.Reader)
	*ids = accountIDs(accounts)
	return err
}

func (db *DB) checkListing(ctx context.Context, project string, limit int) error {
	if limit < 0 {
		return invalid(fmt.Errorf("a limit is a positive number, or 0 for none, and not %d", limit))
	}
	return db.checkProject(ctx, project)
}

// checkPeriod takes an exclusive end. A zero time leaves that end open.
func checkPeriod(since, until time.Time) error {
	if !until.IsZero() && !since.Before(until) {
		return invalid(errors.New("the period ends before it begins"))
	}
	return nil
}

// checkProject keeps a mistyped project from looking like an idle one.
func (db *DB) checkProject(ctx context.Context, project string) error {
	if project == "" {
		return nil
	}
	sources, err := db.store.Sources(ctx)
	if err == nil && !slices.ContainsFunc(sources, func(s Source) bool { return s.Project == project }) {
		return notFound(fmt.Errorf("no source belongs to the project %q", project))
	}
	return err
}

func oneOf[T ~string](what string, value T, allowed []T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return invalid(fmt.Errorf("unknown %s %q; it is one of %s", what, value, strings.Join(names, ", ")))
}

func accountIDs(accounts []Account) []string {
	ids := make([]string, len(accounts))
	for i, a := range accounts {
		ids[i] = a.ID
	}
	return ids
}
