package whodid

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/report"
	"github.com/whodid/whodid/internal/source/git"
	"github.com/whodid/whodid/internal/store"
)

// DatasetOptions adjusts ExportDataset.
type DatasetOptions struct {
	// Pseudonymize rekeys every id, rounds times to the day, and leaves out all text.
	Pseudonymize bool
	// Secret gives the same pseudonyms in every export. Without one, they match those of no other.
	Secret string
	// Domains keeps the domains of addresses and the names of organizations among the pseudonyms.
	Domains bool
}

// Dataset is what ExportDataset wrote.
type Dataset struct {
	Files []exchange.DatasetFile
	// Sources holds, for the publisher, what each source and its project are called in the files.
	Sources []DatasetSource
}

// DatasetSource is a source with its names in a dataset.
type DatasetSource struct {
	Source
	Label, ProjectLabel string
}

// shortestSecret keeps a secret from being found by trying, against commit hashes that everybody knows.
const shortestSecret = 16

// ExportDataset writes people, accounts, activity and the network as CSV files with a manifest, all
// of one moment. The directory must be new, empty or an earlier dataset, which it replaces.
// docs/dataset.md describes the files.
func (db *DB) ExportDataset(ctx context.Context, dir string, options DatasetOptions) (Dataset, error) {
	var export datasetExport
	switch {
	case !options.Pseudonymize && (options.Secret != "" || options.Domains):
		return Dataset{}, invalid(errors.New("a secret and kept domains are for a pseudonymized dataset only"))
	case options.Secret != "" && len(options.Secret) < shortestSecret:
		return Dataset{}, invalid(fmt.Errorf("the secret needs at least %d characters, and should be random", shortestSecret))
	case options.Pseudonymize:
		export.mask = exchange.NewMask(cmp.Or(options.Secret, rand.Text()), options.Domains)
	}
	if err := db.Resolve(ctx); err != nil {
		return Dataset{}, err
	}
	out, err := exchange.CreateDataset(dir)
	if err != nil {
		return Dataset{}, err
	}
	defer out.Discard()
	err = db.store.View(ctx, func(r store.Reader) error {
		export.Reader, export.out = r, out
		for _, write := range []func(context.Context) error{export.readSources, export.people, export.accounts, export.activity, export.edges, export.manifest} {
			if err := write(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = out.Publish()
	}
	if err != nil {
		return Dataset{}, err
	}
	return Dataset{out.Files, export.sources}, nil
}

type datasetExport struct {
	store.Reader
	out     *exchange.DatasetWriter
	mask    *exchange.Mask // nil changes nothing
	sources []DatasetSource
}

func (e *datasetExport) readSources(ctx context.Context) error {
	sources, err := e.Sources(ctx)
	for _, s := range sources {
		if s.Enabled {
			e.sources = append(e.sources, DatasetSource{s, e.mask.ID("source", s.Location), e.mask.ID("project", s.Project)})
		}
	}
	return err
}

func number[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

const totalsHeader = "activities,authored,first_at,last_at"

func (e *datasetExport) withTotals(t store.Totals, cells ...string) []string {
	return append(cells, number(t.Activities), number(t.Authored), e.mask.Time(t.First), e.mask.Time(t.Last))
}

// named gives the cells of a name, an address and a login, which a mask reduces to the domain or to nothing.
func (e *datasetExport) named(name, email, login string) []string {
	switch {
	case e.mask == nil:
		return []string{name, email, login}
	case e.mask.Domains:
		return []string{exchange.DomainOf(email)}
	}
	return nil
}

func (e *datasetExport) namedHeader() string {
	if e.mask != nil && e.mask.Domains {
		return ",domain"
	} else if e.mask != nil {
		return ""
	}
	return ",name,email,login"
}

func (e *datasetExport) person(id string) string  { return e.mask.ID("person", id) }
func (e *datasetExport) account(id string) string { return e.mask.ID("account", id) }
func (e *datasetExport) ref(ref string) string    { return e.mask.ID("ref", ref) }

func (e *datasetExport) people(ctx context.Context) error {
	return e.out.Table("people.csv", "cntrb_id"+e.namedHeader()+",accounts,"+totalsHeader, func(t *exchange.DatasetTable) error {
		for p, err := range e.People(ctx, PeopleQuery{}) {
			if err != nil {
				return err
			}
			t.Add(e.withTotals(p.Totals, slices.Concat([]string{e.person(p.ID)}, e.named(p.Name, p.Email, p.Login), []string{number(p.Accounts)})...))
		}
		return nil
	})
}

func (e *datasetExport) accounts(ctx context.Context) error {
	return e.out.Table("accounts.csv", "account_id,cntrb_id,system,kind,match_method"+e.namedHeader()+","+totalsHeader, func(t *exchange.DatasetTable) error {
		for a, err := range e.Accounts(ctx, AccountQuery{AsPreferred: true}) {
			if err != nil {
				return err
			}
			cells := []string{e.account(a.ID), e.person(a.Person), string(a.Source), string(a.Kind), a.Method}
			t.Add(e.withTotals(a.Totals, append(cells, e.named(a.Name, a.Email, a.Login)...)...))
		}
		return nil
	})
}

func (e *datasetExport) activity(ctx context.Context) error {
	sources := map[int64]DatasetSource{}
	for _, s := range e.sources {
		sources[s.ID] = s
	}
	accounts, err := e.PublicIDs(ctx)
	if err != nil {
		return err
	}
	for id, ids := range accounts {
		accounts[id] = store.PublicIDs{Account: e.account(ids.Account), Person: e.person(ids.Person)}
	}
	employers, err := e.Affiliations(ctx)
	if err != nil {
		return err
	}
	for _, periods := range employers {
		for i := range periods {
			periods[i].Organization = e.mask.Organization(periods[i].Organization)
		}
	}
	const header = "occurred_at,ref,role,account_id,cntrb_id,kind,thread_id,reply_to,source,project,organization"
	return e.out.Table("activity.csv", header, func(t *exchange.DatasetTable) error {
		var lastAt, lastRef, ref string
		return e.EachThreadedRole(ctx, func(r store.ThreadedRole) {
			at := ""
			if r.At != 0 {
				at = e.mask.Time(time.Unix(r.At, 0))
			}
			// The rows of a masked day are sorted by their pseudonyms, so that their order tells no time.
			if at != lastAt || e.mask == nil && r.Ref != lastRef {
				t.Flush()
			}
			if r.Ref != lastRef {
				ref = e.ref(r.Ref)
			}
			lastAt, lastRef = at, r.Ref
			ids, source := accounts[r.Account], sources[r.Source]
			t.Add([]string{
				at, ref, string(r.Role), ids.Account, ids.Person, string(r.Kind), e.ref(r.Thread), e.ref(r.ReplyTo),
				source.Label, source.ProjectLabel, affiliation.At(employers[r.Account], source.Project, r.At),
			})
		})
	})
}

func (e *datasetExport) edges(ctx context.Context) error {
	directory, err := e.ReportDirectory(ctx, "")
	if err != nil {
		return err
	}
	network, err := buildNetwork(ctx, e.Reader, directory, Period{}, func(*report.Work) {})
	if err != nil {
		return err
	}
	labels, err := e.Labels(ctx)
	if err != nil {
		return err
	}
	for id, label := range labels {
		labels[id] = report.Label{ID: e.person(label.ID)}
	}
	return e.out.Table("edges.csv", "cntrb_id,other_cntrb_id,weight,replies,reviews,tickets", func(t *exchange.DatasetTable) error {
		for edge := range network.Edges(labels) {
			t.Add([]string{edge.Person, edge.Other, number(edge.Weight()), number(edge.Replies), number(edge.Reviews), number(edge.Tickets)})
			t.Flush()
		}
		return nil
	})
}

func (e *datasetExport) manifest(ctx context.Context) error {
	m := exchange.Manifest{Pseudonymized: e.mask != nil, Rules: map[string]string{}}
	for _, h := range heals {
		m.Rules[h.step] = h.version
	}
	for _, s := range e.sources {
		source := exchange.ManifestSource{
			Source: s.Label, Kind: s.Kind, Project: s.ProjectLabel, CollectedAt: e.mask.Time(s.LastRunAt), Failed: s.LastError != "",
			Cursor: e.mask.ID("cursor", s.Cursor),
		}
		if s.Kind == string(record.Git) {
			for _, head := range git.Heads(s.Cursor) {
				source.Heads = append(source.Heads, e.ref(head))
			}
			slices.Sort(source.Heads)
		}
		if e.mask == nil && s.Options != "" {
			source.Options = []byte(s.Options)
		}
		m.Sources = append(m.Sources, source)
	}
	slices.SortFunc(m.Sources, func(a, b exchange.ManifestSource) int {
		return cmp.Or(strings.Compare(a.Source, b.Source), strings.Compare(a.Kind, b.Kind))
	})
	log, err := e.Log(ctx)
	if err != nil {
		return err
	}
	for _, d := range log {
		m.Decisions = append(m.Decisions, exchange.ManifestDecision{Number: d.Number, Action: d.Action, At: e.mask.Time(d.At), Undoes: d.Undoes})
	}
	if e.mask == nil {
		decisions, err := e.AllDecisions(ctx)
		if err == nil {
			m.UserRules, err = e.UserRules(ctx)
		}
		if err == nil {
			err = e.out.Decisions(decisions)
		}
		if err != nil {
			return err
		}
	}
	return e.out.Manifest(m)
}
