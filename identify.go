package whodid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/store"
)

// missLifetime is how long a forge is not asked again about an address that it did not know.
const missLifetime = 30 * 24 * time.Hour

// RetryIdentities asks the forges about the addresses that are still open: new ones, those that
// an error left, and misses that are 30 days old. It collects no activity, and with nothing open
// it sends no request. The hosts in search are also asked as CollectOptions.Search says.
func (db *DB) RetryIdentities(ctx context.Context, search ...string) error {
	c := newCollection(db, CollectOptions{Search: search})
	sites, err := c.searchSites(ctx)
	if err != nil {
		return err
	}
	sources, err := db.store.Sources(ctx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if source.Enabled && ctx.Err() == nil {
			run := Run{Source: source}
			run.Err = c.identify(ctx, &run)
			c.runs = append(c.runs, run)
		}
	}
	c.search(ctx, sites)
	return c.finish(ctx)
}

// searchSites finds the forges that Search names, by host or by URL.
func (c *collection) searchSites(ctx context.Context) ([]Source, error) {
	known, err := c.db.store.Sources(ctx)
	if err != nil {
		return nil, err
	}
	var sites []Source
	for _, host := range c.Search {
		address := host
		if !strings.Contains(host, "://") {
			address = "https://" + host
		}
		at, ok := parsePlace(address)
		if !ok {
			return nil, invalid(fmt.Errorf("cannot search %q, which is not a host", withoutPassword(address)))
		}
		for _, source := range slices.Concat(known, c.queue) {
			if source.Host == at.host && forges[source.Kind] != nil {
				at = placeOf(source)
			}
		}
		if at.path = ""; at.kind == "" && forges[c.Kind] != nil {
			at.kind = c.Kind
		} else if at.kind == "" {
			if at.kind, err = c.forgeKind(ctx, at.host); err != nil {
				return nil, err
			}
		}
		if err := c.checkSearch(at); err != nil {
			return nil, invalid(fmt.Errorf("cannot search %s: %w", at.host, err))
		}
		sites = append(sites, at.source(sourceOptions{}))
	}
	return sites, nil
}

func (c *collection) checkSearch(at place) error {
	if at.kind == "" {
		return errors.New("say with --kind whether it runs github or gitlab")
	}
	identifier, ok := c.service(at).(forge.Identifier)
	switch {
	case !ok:
		return fmt.Errorf("%s has no search for addresses", at.kind)
	case !identifier.CanIdentify():
		return fmt.Errorf("that needs a token in %s", remote.TokenVariable(record.System(at.kind), at.host))
	}
	return nil
}

// search asks whole forges about addresses seen elsewhere. It resolves people before each, so that
// it sends only the addresses that still have no forge account.
func (c *collection) search(ctx context.Context, sites []Source) {
	c.searching = true
	for _, site := range sites {
		if err := c.db.Resolve(ctx); err != nil {
			c.runs = append(c.runs, Run{Source: site, Err: err})
			return
		}
		c.runs = append(c.runs, c.run(ctx, site))
	}
}

// identify asks a forge about the addresses on a repository's commits or, if the source is the
// forge itself, about all others. What a noreply address or the database tells is not asked.
func (c *collection) identify(ctx context.Context, run *Run) error {
	source := run.Source
	if forges[source.Kind] == nil || isGroup(source) || isSite(source) && !c.searching {
		return nil
	}
	at := placeOf(source)
	identifier, ok := c.service(at).(forge.Identifier)
	if !ok || !identifier.CanIdentify() {
		return nil
	}
	questions, err := c.questions(ctx, source)
	if err != nil || len(questions) == 0 {
		return err
	}
	byCommit := map[string]bool{}
	for _, question := range questions {
		byCommit[question.Address] = question.Commit != ""
	}
	err = identifier.Identify(ctx, at.path, questions, func(answers []forge.Answer) error {
		for _, answer := range answers {
			if run.Asked++; !answer.Account.Key.IsZero() {
				run.Identified++
			}
		}
		return c.db.store.Update(ctx, func(tx *store.Tx) error { return storeAnswers(ctx, tx, source, answers, byCommit) })
	})
	if err != nil {
		return fmt.Errorf("identifying addresses: %w", err)
	}
	return nil
}

// questions returns the addresses to ask a source's forge about.
func (c *collection) questions(ctx context.Context, source Source) ([]forge.Question, error) {
	userRules, err := c.db.store.UserRules(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := automation.Load(userRules)
	if err != nil {
		return nil, err
	}
	query := store.AddressQuery{
		Forge: source, Anywhere: isSite(source), MissedAfter: time.Now().Add(-missLifetime),
		Wanted: func(address string) bool {
			_, noreply := record.ParseNoreply(address)
			rule := rules.Match(automation.Email, address)
			return !noreply && strings.Contains(address, "@") && (rule == nil || rule.Kind == record.Human)
		},
	}
	if c.Full {
		query.MissedAfter = c.started
	}
	open, err := c.db.store.OpenAddresses(ctx, query)
	questions := make([]forge.Question, len(open))
	for i, address := range open {
		questions[i] = forge.Question(address)
	}
	return questions, err
}

// storeAnswers keeps each hit as evidence and, for github.com, as a live email resolution.
func storeAnswers(ctx context.Context, tx *store.Tx, source Source, answers []forge.Answer, byCommit map[string]bool) error {
	now := time.Now()
	var batch record.Batch
	var rows []identity.ResolutionRow
	var misses []store.Miss
	for _, answer := range answers {
		if answer.Account.Key.IsZero() {
			misses = append(misses, store.Miss{Address: answer.Address, ByCommit: byCommit[answer.Address]})
			continue
		}
		batch.Accounts = append(batch.Accounts, answer.Account)
		batch.Evidence = append(batch.Evidence, record.Evidence{
			Type: record.Attribution, Ref: answer.Commit, Account: answer.Account.Key, Value: answer.Address, Detail: answer.Strategy, At: now,
		})
		if source.Host == record.GitHubHost && answer.Account.Login != "" {
			rows = append(rows, identity.ResolutionRow{Email: answer.Address, Login: answer.Account.Login, Source: identity.SourceLive, ResolvedAt: now})
		}
	}
	source, _, err := tx.FindSource(ctx, source.Kind, source.Location) // for its present cursor
	if err != nil {
		return err
	}
	if err := store.NewWriter(source).Write(ctx, tx, batch); err != nil {
		return err
	}
	if err := identity.NewIngester(identity.NewTable(tx.SQL())).IngestResolution(ctx, rows); err != nil {
		return err
	}
	return tx.PutMisses(ctx, source.Host, misses, now)
}
