package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/testenv"
)

// measureServe times every page and look-up, decisions, and reads during a collection.
func measureServe(ctx context.Context, b *bench, args []string) error {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	accounts := flags.Int("accounts", 100_000, "how many accounts, with 30 activities for each")
	visits := flags.Int("visits", 200, "how often to ask for each page")
	return b.withStock(flags, args, func(s *stock) error {
		for _, engine := range s.engines {
			fmt.Println(engine)
			of := size{*accounts, 30 * *accounts}
			location, err := s.database(ctx, engine, of)
			if err != nil {
				return err
			}
			err = b.withSite(ctx, location, of, func(at *site) error {
				tours, err := at.tours(ctx, *visits)
				if err != nil {
					return err
				}
				return errors.Join(b.timePages(ctx, at, tours), b.timeDecisions(ctx, at), b.timeReadsInCollection(ctx, at, tours))
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// tour asks for every page and look-up once.
type tour []stop

type stop struct {
	name string
	request
}

// tours are each about another member: in turn one of the busiest, and anybody.
func (s *site) tours(ctx context.Context, count int) ([]tour, error) {
	random, tours := rand.New(rand.NewPCG(3, 4)), make([]tour, count)
	for i := range tours {
		rank := i / 2
		if i%2 == 1 {
			rank = random.IntN(len(s.members))
		}
		m, other := s.human(rank), s.human(rank+2)
		ref, err := s.latestRef(ctx, m.address)
		if err != nil {
			return nil, err
		}
		typed, project := m.name[:1+i%len(m.name)], projectName(i%s.projects())
		year := fmt.Sprintf("%d-01-01T00:00:00Z", 2011+i%14)
		at := func(path string, values ...string) stop { return stop{path, get(path, values...)} }
		_, domain, _ := strings.Cut(s.human(i%3).address, "@")
		_, lookUp := s.lookUp(rank, 100)
		tours[i] = tour{
			at("/"), at("/people"), at("/people?q={}", typed), at("/people?q={}&project={}&source=jira&joined=1", typed, project),
			at("/people/{}", m.address), at("/people/{}?with={}", m.address, typed), at("/accounts"), at("/accounts?q={}&kind=bot", typed),
			at("/activity?who={}", m.address), at("/records?ref={}", ref), at("/review"), at("/decisions"), at("/import"),
			at("/organizations"), at("/people?organization={}", domain), at("/review?project={}", project),
			at("/api/v1/overview"), at("/api/v1/people?q={}", typed), at("/api/v1/people/{}", m.address), at("/api/v1/accounts?project={}", project),
			at("/api/v1/why?who={}", m.address), at("/api/v1/compare?who={}&other={}", m.address, other.address),
			at("/api/v1/activity?until={}", year), at("/api/v1/activity?project={}&role=merger", project), at("/api/v1/activity?who={}", m.address),
			at("/api/v1/records?ref={}", ref), at("/api/v1/suggestions"), at("/api/v1/decisions"), at("/api/v1/sources"),
			{"/api/v1/lookup of 100", lookUp}, at("/metrics"), at("/healthz"),
		}
	}
	return tours, nil
}

// milliseconds times some work.
func milliseconds(work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return time.Since(start).Seconds() * 1000, err
}

func (s *site) timeRequest(ctx context.Context, r request) (float64, error) {
	return milliseconds(func() error { return only(s.send(ctx, r)) })
}

func p99(times []float64) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)*99+99)/100-1]
}

func (b *bench) timePages(ctx context.Context, at *site, tours []tour) error {
	times := make([][]float64, len(tours[0]))
	for _, tour := range tours {
		for i, stop := range tour {
			took, err := at.timeRequest(ctx, stop.request)
			if err != nil {
				return err
			}
			times[i] = append(times[i], took)
		}
	}
	for i, stop := range tours[0] {
		b.atMost(fmt.Sprintf("%s, median %.1f ms, p99", stop.name, median(times[i])), p99(times[i]), 50)
	}
	return nil
}

// timeDecisions accepts suggestions, each until the page of one side shows the other.
func (b *bench) timeDecisions(ctx context.Context, at *site) error {
	suggestions, err := at.db.Suggestions(ctx, whodid.SuggestionQuery{Limit: 5})
	if err != nil || len(suggestions) == 0 {
		return errors.Join(err, errors.New("found no suggestion to accept"))
	}
	var times []float64
	for _, s := range suggestions {
		took, err := milliseconds(func() error {
			who, other := s.Sides()
			if _, err := at.send(ctx, post("/api/v1/decisions", `{"action": "merge", "who": %q, "other": %q}`, who, other)); err != nil {
				return err
			}
			page, err := at.send(ctx, get("/api/v1/accounts?limit=1000&who={}", s.Account.UUID))
			if err == nil && !bytes.Contains(page, []byte(s.Other.UUID)) {
				err = fmt.Errorf("%s does not show after the merge", s.Other.ID)
			}
			return err
		})
		if err != nil {
			return err
		}
		if err := at.undo(ctx); err != nil {
			return err
		}
		times = append(times, took)
	}
	b.atMost(fmt.Sprintf("a decision until it shows, median %.0f ms, slowest", median(times)), slices.Max(times), 1000)
	return nil
}

// newDirectory returns a path as a source remembers it.
func (b *bench) newDirectory() (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "source")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// newHistory makes a repository whose commits no database has yet.
func (b *bench) newHistory(commits int) (string, error) {
	dir, err := b.newDirectory()
	if err != nil {
		return "", err
	}
	return dir, growHistory(dir, commits)
}

func growHistory(dir string, count int) error {
	commits := make([]testenv.Commit, count)
	for i := range commits {
		name := madeUpWord(100_000 + i%(1+count/20))
		commits[i] = testenv.Commit{Author: fmt.Sprintf("%s Potter <%[1]s@wheel.example>", name), Message: "Turn a pot in " + dir + "\n"}
	}
	return testenv.AddCommits(dir, commits...)
}

func (b *bench) timeReadsInCollection(ctx context.Context, at *site, tours []tour) error {
	repo, err := b.newHistory(20_000)
	if err != nil {
		return err
	}
	collected := make(chan error, 1)
	collect := b.whodid(ctx, "--db", at.location, "collect", "--project", projectName(0), repo)
	go func() { collected <- only(timed(collect)) }()
	var times []float64
	stops := slices.Concat(tours...)
	for i := 0; len(collected) == 0 && err == nil; i++ {
		var took float64
		took, err = at.timeRequest(ctx, stops[i%len(stops)].request)
		times = append(times, took)
	}
	if err := errors.Join(err, <-collected); err != nil {
		return err
	}
	b.atMost(fmt.Sprintf("%d reads during a collection, median %.1f ms, p99 %.0f ms, slowest", len(times), median(times), p99(times)), slices.Max(times), 500)
	return only(at.db.EnableSource(ctx, repo, false))
}
