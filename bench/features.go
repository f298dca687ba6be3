package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/whodid/whodid"
)

// The ways to use a feature.
const (
	byLibrary = "library"
	byCLI     = "CLI"
	byHTTP    = "HTTP"
	bySQL     = "SQL"
)

// feature is one thing that whodid does, in each interface that offers it.
type feature struct {
	name    string
	library func() error
	cli     []string
	input   string // what the command reads
	http    request
	sql     string
	// prepare and restore run around each use, untimed. A feature that has one is used only once.
	prepare, restore func() error
	// aboutOne says that it is about one person, and must be quick at any size.
	aboutOne bool
}

// use names a feature in an interface, as in "why/CLI".
type use = string

// reading is what one use took. Only the CLI's memory is known.
type reading struct {
	use
	aboutOne bool
	ms, mib  float64
}

// featureRun is one call of measureFeatures.
type featureRun struct {
	*bench
	*stock
	engine string
	wanted func(use) bool
}

// measureFeatures uses every feature in every interface, on a community and on a tenth of it.
func measureFeatures(ctx context.Context, b *bench, args []string) error {
	flags := flag.NewFlagSet("features", flag.ContinueOnError)
	accounts := flags.Int("accounts", 100_000, "the large size, with ten activities for each account; a foundation has 1000000")
	pattern := flags.String("only", "", "a regular `expression` for the uses to time, such as 'why/|/SQL|refresh'")
	skipped := flags.String("skip", "^$", "a regular `expression` for the uses to leave out")
	memory := flags.Bool("memory", true, "compare the commands' memory on 100,000 and a million activities of 10,000 accounts")
	return b.withStock(flags, args, func(s *stock) error {
		include, includeErr := regexp.Compile(*pattern)
		exclude, excludeErr := regexp.Compile(*skipped)
		if err := errors.Join(includeErr, excludeErr); err != nil {
			return err
		} else if *accounts < 20_000 {
			return errors.New("the large size is at least 20000 accounts")
		}
		for _, engine := range s.engines {
			r := featureRun{b, s, engine, func(u use) bool { return include.MatchString(u) && !exclude.MatchString(u) }}
			if err := r.compare(ctx, size{*accounts / 10, *accounts}, size{*accounts, *accounts * 10}, *memory); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r featureRun) compare(ctx context.Context, small, large size, memory bool) error {
	before, err := r.readings(ctx, small)
	if err != nil {
		return err
	}
	after, err := r.readings(ctx, large)
	if err != nil {
		return err
	}
	fmt.Printf("%s, from %d to %d accounts\n", r.engine, small.accounts, large.accounts)
	for i, now := range after {
		what := fmt.Sprintf("%s, from %.1f to %.1f ms", now.use, before[i].ms, now.ms)
		if now.mib > 0 {
			what += fmt.Sprintf(" and %.0f to %.0f MiB", before[i].mib, now.mib)
		}
		const noise = 2 // ms
		if now.aboutOne {
			r.atMost(what+", ms", now.ms, 100)
		} else {
			r.atMost(what+", times", now.ms/max(before[i].ms, noise), 15)
		}
	}
	if r.wanted("refresh/CLI") {
		if err := r.compareRefresh(ctx, large); err != nil {
			return err
		}
	}
	if !memory {
		return nil
	}
	if small != quiet {
		before = nil
	}
	return r.compareMemory(ctx, before)
}

// The same accounts, with ten times the activity.
var quiet, busy = size{10_000, 100_000}, size{10_000, 1_000_000}

// compareMemory takes the readings of the quiet community, if they are known.
func (r featureRun) compareMemory(ctx context.Context, before []reading) (err error) {
	wanted := r.wanted
	r.wanted = func(u use) bool { return wanted(u) && strings.HasSuffix(u, "/"+byCLI) }
	if before = slices.DeleteFunc(before, func(known reading) bool { return !r.wanted(known.use) }); len(before) == 0 {
		if before, err = r.readings(ctx, quiet); err != nil {
			return err
		}
	}
	after, err := r.readings(ctx, busy)
	fmt.Printf("%s, from %d to %d activities of %d accounts\n", r.engine, quiet.activities, busy.activities, busy.accounts)
	for i, now := range after {
		const allowance = 64 // MiB; SQLite's page cache alone can take 48
		r.atMost(fmt.Sprintf("%s, from %.0f to %.0f MiB, growth", now.use, before[i].mib, now.mib), now.mib-before[i].mib, allowance)
	}
	return err
}

func (r featureRun) readings(ctx context.Context, of size) (all []reading, err error) {
	err = r.withSite(ctx, r.stock, r.engine, of, func(at *site) error {
		features, err := r.catalog(ctx, at)
		if err != nil {
			return err
		}
		for _, f := range features {
			for _, way := range f.ways() {
				if use := f.name + "/" + way; r.wanted(use) {
					taken, err := r.read(ctx, at, f, way)
					if err != nil {
						return fmt.Errorf("%s on %s: %w", use, r.engine, err)
					}
					taken.use, taken.aboutOne = use, f.aboutOne
					all = append(all, taken)
				}
			}
		}
		return nil
	})
	return all, err
}

func (f feature) ways() (ways []string) {
	for i, offered := range []bool{f.library != nil, f.cli != nil, f.http.path != "", f.sql != ""} {
		if offered {
			ways = append(ways, []string{byLibrary, byCLI, byHTTP, bySQL}[i])
		}
	}
	return ways
}

// read gives the median of up to five uses, as many as begin within a quarter of a second.
func (r featureRun) read(ctx context.Context, at *site, f feature, way string) (taken reading, err error) {
	if f.prepare != nil {
		if err := f.prepare(); err != nil {
			return taken, err
		}
	}
	var times []float64
	for spent := 0.0; len(times) < 5 && spent < 250; spent += taken.ms {
		switch way {
		case byLibrary:
			taken.ms, err = milliseconds(f.library)
		case byCLI:
			taken, err = r.command(ctx, at.location, f.input, f.cli...)
		case byHTTP:
			taken.ms, err = at.timeRequest(ctx, f.http)
		case bySQL:
			taken.ms, err = milliseconds(func() error { return at.query(ctx, f.sql) })
		}
		if times = append(times, taken.ms); err != nil || f.prepare != nil || f.restore != nil {
			break
		}
	}
	if taken.ms = median(times); err == nil && f.restore != nil {
		err = f.restore()
	}
	return taken, err
}

// command runs whodid from a new process of ours, since a child's peak memory is never below its parent's.
func (b *bench) command(ctx context.Context, location, input string, args ...string) (taken reading, err error) {
	inner := b.whodid(ctx, append([]string{"--db", location}, args...)...)
	if inner.Err != nil {
		return taken, inner.Err
	}
	var report strings.Builder
	cmd := exec.CommandContext(ctx, os.Args[0], append([]string{"time"}, inner.Args...)...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(input), &report
	if _, err = timed(cmd); err == nil {
		_, err = fmt.Sscanf(report.String(), "%f ms, %f MiB", &taken.ms, &taken.mib)
	}
	return taken, err
}

func timeCommand(ctx context.Context, _ *bench, args []string) error {
	if len(args) == 0 {
		return errors.New("give a command")
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	took, err := timed(cmd)
	fmt.Printf("%.2f ms, %.1f MiB\n", took.wall.Seconds()*1000, took.mib)
	return err
}

type rowCount int

func (*rowCount) Header([]string) error { return nil }

func (n *rowCount) Row([]whodid.Cell) error {
	*n++
	return nil
}

// query fails if there are no rows, since finding none can be far quicker.
func (s *site) query(ctx context.Context, statement string) error {
	var rows rowCount
	if err := s.db.SQL(ctx, statement, &rows); err != nil || rows > 0 {
		return err
	}
	return fmt.Errorf("no rows: %s", statement)
}

// compareRefresh collects ten new commits of a small repository, in an empty database and in a
// project of a large one. A decision stands for one resolve.
func (r featureRun) compareRefresh(ctx context.Context, large size) error {
	empty, err := r.empty(ctx, r.engine, "bench_empty")
	if err != nil {
		return err
	}
	repo, err := r.newHistory(200)
	if err != nil {
		return err
	}
	return r.withSite(ctx, r.stock, r.engine, large, func(at *site) error {
		collect := []string{"collect", "--project", projectName(0), repo}
		steps := []struct {
			location string
			args     []string
			times    []float64
		}{
			{location: empty, args: collect}, {location: at.location, args: collect}, {location: at.location, args: collect},
			{location: at.location, args: []string{"exclude", "nobody@wheel.example"}},
		}
		for range 3 { // the first round is the first collection
			for i := range steps {
				taken, err := r.command(ctx, steps[i].location, "", steps[i].args...)
				if err != nil {
					return err
				}
				steps[i].times = append(steps[i].times, taken.ms)
			}
			if err := errors.Join(at.undo(ctx), growHistory(repo, 10)); err != nil {
				return err
			}
		}
		best := func(step int) float64 { return slices.Min(steps[step].times[1:]) }
		alone, among, unchanged, resolve := best(0), best(1), best(2), best(3)
		r.atMost(fmt.Sprintf("refresh %.0f ms / (%.0f ms in an empty database + a resolve of %.0f ms)", among, alone, resolve), among/(alone+resolve), 1.25)
		r.atMost(fmt.Sprintf("refresh with nothing new %.0f ms / %.0f ms in an empty database", unchanged, alone), unchanged/alone, 1.25)
		return only(at.db.EnableSource(ctx, repo, false))
	})
}
