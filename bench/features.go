package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid"
)

// way is an interface to whodid. They take their turns in this order, so that a run that is cut
// short has used nearly every feature in one of them.
type way int

const (
	bySQL way = iota
	byCLI
	byHTTP
	byLibrary
	ways
)

func (w way) String() string { return [...]string{"SQL", "CLI", "HTTP", "library"}[w] }

// feature is one thing that whodid does, in each interface that offers it.
type feature struct {
	name    string
	library func() error
	cli     []string
	input   string // what the command reads
	until   string // what a command that never ends says when it has done the work
	http    request
	sql     string
	// prepare and cleanUp run around a use, untimed. The first may complete the feature.
	prepare func(*feature) error
	cleanUp func() error
	// once says that a second use would find less to do.
	once bool
	// aboutOne says that it is about one person, and must be quick at any size.
	aboutOne bool
}

// use is a feature in one interface.
type use struct {
	feature
	way way
}

func (u use) String() string { return u.name + "/" + u.way.String() }

func (u use) offered() bool {
	return [...]bool{u.sql != "", u.cli != nil, u.http.path != "", u.library != nil}[u.way]
}

// reading is what one use took. Only the CLI's memory is known.
type reading struct {
	use     use
	ms, mib float64
}

// featureRun is one engine's part of measureFeatures.
type featureRun struct {
	*bench
	*stock   // a throwaway copy
	engine   string
	wanted   func(use string) bool
	deadline time.Time
}

// measureFeatures uses every feature in every interface, on a community and on a tenth of it.
func measureFeatures(ctx context.Context, b *bench, args []string) error {
	flags := flag.NewFlagSet("features", flag.ContinueOnError)
	accounts := flags.Int("accounts", 100_000, "the large size, with ten activities for each account; a foundation has 1000000")
	pattern := flags.String("only", "", "a regular `expression` for the uses to time, such as 'why/|/SQL|refresh'")
	skipped := flags.String("skip", "^$", "a regular `expression` for the uses to leave out")
	memory := flags.Bool("memory", true, "compare the commands' memory on 100,000 and a million activities of 10,000 accounts")
	within := flags.Duration("within", 24*time.Hour, "begin no more uses on an engine after this long")
	return b.withStock(flags, args, func(s *stock) (err error) {
		include, includeErr := regexp.Compile(*pattern)
		exclude, excludeErr := regexp.Compile(*skipped)
		if err := errors.Join(includeErr, excludeErr); err != nil {
			return err
		} else if *accounts < 20_000 {
			return errors.New("the large size is at least 20000 accounts")
		}
		if err := b.keepClonesInScratch(ctx); err != nil {
			return err
		}
		small, large := size{*accounts / 10, *accounts}, size{*accounts, *accounts * 10}
		sizes := map[size]bool{small: true, large: true}
		if *memory {
			sizes[quiet], sizes[busy] = true, true
		}
		for _, engine := range s.engines {
			r := featureRun{bench: b, engine: engine, deadline: time.Now().Add(*within)}
			r.wanted = func(u string) bool { return include.MatchString(u) && !exclude.MatchString(u) }
			err = errors.Join(err, s.withCopy(ctx, engine, slices.Collect(maps.Keys(sizes)), func(throwaway *stock) error {
				r.stock = throwaway
				return r.compare(ctx, small, large, *memory)
			}))
		}
		return err
	})
}

// keepClonesInScratch moves the user's cache directory, once Go has built the binary with its own.
func (b *bench) keepClonesInScratch(ctx context.Context) error {
	return errors.Join(b.whodid(ctx).Err, os.Setenv("XDG_CACHE_HOME", filepath.Join(b.scratch, "cache")))
}

func (r featureRun) compare(ctx context.Context, small, large size, memory bool) error {
	before, err := r.readings(ctx, small)
	if err != nil {
		return err
	}
	if r.wanted("refresh/CLI") {
		if err := r.compareRefresh(ctx, large); err != nil {
			r.fail("refresh/CLI on "+r.engine, err)
		}
	}
	after, err := r.readings(ctx, large)
	fmt.Printf("%s, from %d to %d accounts\n", r.engine, small.accounts, large.accounts)
	eachPair(before, after, func(then, now reading) {
		what := fmt.Sprintf("%s, from %.1f to %.1f ms", now.use, then.ms, now.ms)
		if now.mib > 0 {
			what += fmt.Sprintf(" and %.0f to %.0f MiB", then.mib, now.mib)
		}
		const noise = 2 // ms
		if now.use.aboutOne {
			r.atMost(what+", ms", now.ms, 100)
		} else {
			r.atMost(what+", times", now.ms/max(then.ms, noise), 15)
		}
	})
	if err != nil || !memory {
		return err
	}
	if small != quiet {
		before = nil
	}
	return r.compareMemory(ctx, before)
}

// eachPair visits the uses that have both readings.
func eachPair(before, after []reading, visit func(then, now reading)) {
	for _, now := range after {
		if at := slices.IndexFunc(before, func(then reading) bool { return then.use.String() == now.use.String() }); at >= 0 {
			visit(before[at], now)
		}
	}
}

// The same accounts, with ten times the activity.
var quiet, busy = size{10_000, 100_000}, size{10_000, 1_000_000}

// compareMemory takes the readings of the quiet community, if they are known.
func (r featureRun) compareMemory(ctx context.Context, before []reading) (err error) {
	wanted := r.wanted
	r.wanted = func(u string) bool { return wanted(u) && strings.HasSuffix(u, "/"+byCLI.String()) }
	if before == nil {
		if before, err = r.readings(ctx, quiet); err != nil {
			return err
		}
	}
	after, err := r.readings(ctx, busy)
	fmt.Printf("%s, from %d to %d activities of %d accounts\n", r.engine, quiet.activities, busy.activities, busy.accounts)
	eachPair(before, after, func(then, now reading) {
		const allowance = 64 // MiB; SQLite's page cache alone can take 48
		r.atMost(fmt.Sprintf("%s, from %.0f to %.0f MiB, growth", now.use, then.mib, now.mib), now.mib-then.mib, allowance)
	})
	return err
}

// readings tells of each as it is taken. A use that fails, or is not reached in time, is a miss.
func (r featureRun) readings(ctx context.Context, of size) (all []reading, err error) {
	err = r.withSite(ctx, r.location(r.engine, of.name()), of, func(at *site) error {
		uses, err := r.uses(ctx, at)
		if err != nil {
			return err
		}
		for _, u := range uses {
			what := fmt.Sprintf("%s on %s, %d accounts, %d activities", u, r.engine, of.accounts, of.activities)
			taken, err := r.read(ctx, at, u)
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				r.fail(what, err)
			case taken.mib > 0:
				fmt.Fprintf(os.Stderr, "%s: %.1f ms, %.0f MiB\n", what, taken.ms, taken.mib)
			default:
				fmt.Fprintf(os.Stderr, "%s: %.1f ms\n", what, taken.ms)
			}
			if taken.use = u; err == nil {
				all = append(all, taken)
			}
		}
		return nil
	})
	return all, err
}

// uses begin with those about one person, while the database is still as it was generated.
func (r featureRun) uses(ctx context.Context, at *site) (all []use, err error) {
	if at.token, err = at.db.CreateToken(ctx, curator.Name, whodid.Curate); err != nil {
		return nil, err
	}
	var others []use
	for w := range ways {
		features, err := r.catalog(ctx, at, w)
		if err != nil {
			return nil, err
		}
		for _, f := range features {
			switch u := (use{f, w}); {
			case !u.offered() || !r.wanted(u.String()):
			case u.aboutOne:
				all = append(all, u)
			default:
				others = append(others, u)
			}
		}
	}
	return append(all, others...), nil
}

// read gives the median of up to five uses, as many as begin within a quarter of a second.
func (r featureRun) read(ctx context.Context, at *site, u use) (taken reading, err error) {
	if time.Now().After(r.deadline) {
		return taken, errors.New("the time was up")
	}
	if u.cleanUp != nil {
		defer func() { err = errors.Join(err, u.cleanUp()) }()
	}
	if u.prepare != nil {
		if err := u.prepare(&u.feature); err != nil {
			return taken, fmt.Errorf("preparing: %w", err)
		}
	}
	var times []float64
	for spent := 0.0; len(times) < 5 && spent < 250; spent += taken.ms {
		switch u.way {
		case byLibrary:
			taken.ms, err = milliseconds(u.library)
		case byCLI:
			taken, err = r.command(ctx, at.location, u.feature)
		case byHTTP:
			taken.ms, err = at.timeRequest(ctx, u.http)
		case bySQL:
			taken.ms, err = milliseconds(func() error { return at.query(ctx, u.sql) })
		}
		if times = append(times, taken.ms); err != nil || u.once {
			break
		}
	}
	taken.ms = median(times)
	return taken, err
}

// command runs whodid from a new process of ours, since a child's peak memory is never below its parent's.
func (b *bench) command(ctx context.Context, location string, f feature) (taken reading, err error) {
	inner := b.whodid(ctx, append([]string{"--db", location}, f.cli...)...)
	if inner.Err != nil {
		return taken, inner.Err
	}
	var report strings.Builder
	cmd := exec.CommandContext(ctx, os.Args[0], append([]string{"time", "--until", f.until}, inner.Args...)...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(f.input), &report
	if _, err = timed(cmd); err == nil {
		_, err = fmt.Sscanf(report.String(), "%f ms, %f MiB", &taken.ms, &taken.mib)
	}
	return taken, err
}

func timeCommand(ctx context.Context, _ *bench, args []string) error {
	flags := flag.NewFlagSet("time", flag.ContinueOnError)
	until := flags.String("until", "", "interrupt the command once it prints this `text`")
	if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
		return cmp.Or(err, errors.New("give a command"))
	}
	cmd, run := exec.CommandContext(ctx, flags.Arg(0), flags.Args()[1:]...), timed
	if cmd.Stdin = os.Stdin; *until != "" {
		run = func(cmd *exec.Cmd) (cost, error) { return timedUntil(cmd, *until) }
	}
	took, err := run(cmd)
	fmt.Printf("%.2f ms, %.1f MiB\n", took.wall.Seconds()*1000, took.mib)
	return err
}

// timedUntil times a command that never ends, until it prints a text. It gives up after five minutes.
func timedUntil(cmd *exec.Cmd, text string) (took cost, err error) {
	output, err := cmd.StdoutPipe()
	if err != nil {
		return took, err
	}
	cmd.Stderr = cmd.Stdout
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return took, err
	}
	interrupt := time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) })
	defer interrupt.Stop()
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); said = append(said, lines.Text()) {
		if took.wall == 0 && strings.Contains(lines.Text(), text) {
			took.wall = time.Since(start)
			interrupt.Reset(0)
		}
	}
	if err = cmd.Wait(); took.wall == 0 {
		return took, errors.Join(err, fmt.Errorf("%s did not print %q, but %q", cmd, text, said))
	}
	took.mib = peakMiB(cmd.ProcessState)
	return took, err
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
	collect, full := []string{"collect", "--project", projectName(0), repo}, r.location(r.engine, large.name())
	var times [4][]float64
	for round := range 3 { // the first round is the first collection
		for i, step := range []struct {
			location string
			args     []string
		}{{empty, collect}, {full, collect}, {full, collect}, {full, []string{"exclude", fmt.Sprintf("nobody%d@wheel.example", round)}}} {
			taken, err := r.command(ctx, step.location, feature{cli: step.args})
			if err != nil {
				return err
			}
			times[i] = append(times[i], taken.ms)
		}
		if err := growHistory(repo, 10); err != nil {
			return err
		}
	}
	best := func(step int) float64 { return slices.Min(times[step][1:]) }
	alone, among, unchanged, resolve := best(0), best(1), best(2), best(3)
	fmt.Printf("%s, %d accounts\n", r.engine, large.accounts)
	r.atMost(fmt.Sprintf("refresh %.0f ms / (%.0f ms in an empty database + a resolve of %.0f ms)", among, alone, resolve), among/(alone+resolve), 1.25)
	r.atMost(fmt.Sprintf("refresh with nothing new %.0f ms / %.0f ms in an empty database", unchanged, alone), unchanged/alone, 1.25)
	return nil
}
