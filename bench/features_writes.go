package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
)

// decisions are each about other members of the core.
func (s *site) decisions(ctx context.Context, turn way) []feature {
	db, base := s.db, 10+20*int(turn)
	member := func(n int) string { return s.members[base+n].address }
	decide := func(fields string, values ...any) request {
		return post("/api/v1/decisions", "{"+fields+"}", values...)
	}
	organization, name := "Kiln "+turn.String(), "Ida "+madeUpWord(base)
	// Of the commonest domains, each turn declares one and ignores the next.
	domain := func(n int) string { return strings.ToLower(madeUpWord(2*int(turn)+n)) + ".example" }
	return []feature{
		{name: "merge", library: func() error { return only(db.Merge(ctx, curator, member(0), member(1))) },
			cli: []string{"merge", member(0), member(1)}, http: decide(`"action": "merge", "who": %q, "other": %q`, member(0), member(1))},
		{name: "split", library: func() error { return only(db.Split(ctx, curator, member(2), member(3))) },
			cli: []string{"split", member(2), member(3)}, http: decide(`"action": "split", "who": %q, "other": %q`, member(2), member(3))},
		{name: "mark", library: func() error { return only(db.Mark(ctx, curator, member(4), whodid.Bot)) },
			cli: []string{"mark", member(4), "bot"}, http: decide(`"action": "mark", "who": %q, "kind": "bot"`, member(4))},
		{name: "exclude", library: func() error { return only(db.Exclude(ctx, curator, member(5))) },
			cli: []string{"exclude", member(5)}, http: decide(`"action": "exclude", "value": %q`, member(5))},
		{name: "declare", library: func() error {
			return only(db.Declare(ctx, curator, whodid.Declaration{Name: organization, Domains: []string{domain(0)}}))
		}, cli: []string{"organizations", "add", organization, "--domain", domain(0)},
			http: decide(`"action": "declare", "organization": %q, "domains": [%q]`, organization, domain(0))},
		{name: "ignore", library: func() error { return only(db.IgnoreDomains(ctx, curator, domain(1))) },
			cli: []string{"organizations", "ignore", domain(1)}, http: decide(`"action": "ignore", "domains": [%q]`, domain(1))},
		{name: "affiliate", library: func() error {
			return only(db.Affiliate(ctx, curator, member(6), whodid.Employment{Organization: organization}))
		}, cli: []string{"affiliate", member(6), organization}, http: decide(`"action": "affiliate", "who": %q, "organization": %q`, member(6), organization)},
		{name: "prefer", library: func() error { return only(db.Prefer(ctx, curator, member(7), name, "")) },
			cli: []string{"prefer", member(7), "--name", name}, http: decide(`"action": "prefer", "who": %q, "name": %q`, member(7), name)},
		{name: "undo", library: func() error { return s.undo(ctx) }, cli: []string{"undo"}, http: decide(""), prepare: func(f *feature) error {
			latest, err := s.undoable(ctx, member(8))
			f.http = decide(`"action": "undo", "id": %d`, latest.Number)
			return err
		}},
	}
}

// undoable returns the latest decision. It first excludes an address if that one cannot be undone.
func (s *site) undoable(ctx context.Context, address string) (whodid.Decision, error) {
	log, err := s.db.Log(ctx)
	if err != nil {
		return whodid.Decision{}, err
	}
	if last := len(log) - 1; last >= 0 && log[last].Stands() && log[last].Action != string(record.Erase) {
		return log[last], nil
	}
	return s.db.Exclude(ctx, curator, address)
}

func (s *site) tokens(ctx context.Context, turn way) []feature {
	create := func(name string) error { return only(s.db.CreateToken(ctx, name, whodid.ReadOnly)) }
	added, revoked := "added by "+turn.String(), "revoked by "+turn.String()
	return []feature{
		{name: "create a token", library: func() error { return create(added) }, cli: []string{"token", "create", added}},
		{name: "revoke a token", prepare: func(*feature) error { return create(revoked) },
			library: func() error { return s.db.RevokeToken(ctx, revoked) }, cli: []string{"token", "revoke", revoked}},
	}
}

func (r featureRun) upkeep(ctx context.Context, at *site, turn way) []feature {
	const moved, switched = "/invented/0/2", "/invented/0/3"
	db, project := at.db, "moved by "+turn.String()
	features := []feature{
		at.switching(ctx, switched, "disable", false), at.switching(ctx, switched, "enable", true),
		{name: "move a source", library: func() error { return only(db.MoveSource(ctx, moved, project)) }, cli: []string{"sources", "move", moved, project}},
	}
	for _, step := range []string{"identities", "quotes", "tickets"} {
		features = append(features, feature{name: "heal " + step, library: func() error { return only(db.Heal(ctx, step)) }, cli: []string{"heal", step}})
	}
	return append(features, r.copying(ctx, at), r.dataset(ctx, at), at.erasure(ctx))
}

// switching first puts the source in the other state, unless an earlier use has.
func (s *site) switching(ctx context.Context, location, verb string, enabled bool) feature {
	return feature{
		name: verb + " a source", cli: []string{"sources", verb, location},
		library: func() error { return only(s.db.EnableSource(ctx, location, enabled)) },
		prepare: func(*feature) error {
			sources, err := s.db.Sources(ctx)
			if slices.ContainsFunc(sources, func(s whodid.Source) bool { return s.Location == location && s.Enabled == enabled }) {
				return only(s.db.EnableSource(ctx, location, !enabled))
			}
			return err
		},
	}
}

func (r featureRun) copying(ctx context.Context, at *site) feature {
	const name = "bench_copy"
	target, empty := r.location(r.engine, name), func() error { return only(r.empty(ctx, r.engine, name)) }
	return feature{
		name: "copy", prepare: func(*feature) error { return empty() }, cleanUp: empty, cli: []string{"copy", target},
		library: func() error { return only(whodid.Copy(ctx, at.location, target)) },
	}
}

func (r featureRun) dataset(ctx context.Context, at *site) feature {
	dir := filepath.Join(r.scratch, "dataset")
	return feature{
		name: "export dataset", cleanUp: func() error { return os.RemoveAll(dir) }, cli: []string{"export", "dataset", "--pseudonymize", dir},
		library: func() error { return only(at.db.ExportDataset(ctx, dir, whodid.DatasetOptions{Pseudonymize: true})) },
	}
}

// erasure takes the least active member who is left.
func (s *site) erasure(ctx context.Context) feature {
	var who string
	return feature{
		name: "erase", cli: []string{"erase", "--yes"},
		prepare: func(f *feature) (err error) {
			for rank := len(s.members) - 1; ; rank-- {
				who = s.members[rank].address
				if _, err = s.db.Why(ctx, who); !errors.Is(err, whodid.ErrNotFound) {
					f.cli = append(f.cli, who)
					return err
				}
			}
		},
		library: func() error {
			plan, err := s.db.PlanErasure(ctx, who, whodid.ErasureOptions{})
			if err != nil {
				return fmt.Errorf("planning: %w", err)
			}
			return only(s.db.Erase(ctx, curator, plan))
		},
	}
}
