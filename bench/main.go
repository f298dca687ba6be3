// Command bench measures whodid against its speed, memory and accuracy targets.
//
//	go run ./bench NAME [ARG...]
//
// It exits 1 if a target is missed. Without a name it lists the measurements.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// measurement is one subcommand.
type measurement struct {
	name, about string
	run         func(ctx context.Context, b *bench, args []string) error
}

var measurements = []measurement{
	{"git", "collect histories against git log: [REPO...]", measureGit},
	{"jira", "collect Jira exports against decoding them: [ISSUES]", measureJira},
	{"resolve", "resolve 100,000 and a million invented accounts: [ACCOUNTS PROJECTS]", measureResolve},
	{"accuracy", "score the matching against repositories' own .mailmap: [--list] [REPO...]", measureAccuracy},
	{"mail", "collect the OpenOCD archive against decoding it; memory on a growing list", measureMail},
	{"messages", "automation filters and re-attribution on PostgreSQL: [MESSAGES]", measureMessages},
	{"quotes", "quote stripping against the labelled sets", measureQuotes},
	{"report", "the report of four projects, against listing their activity", measureReport},
	{"github", "count the requests for a large repository on a fake GitHub", measureGitHub},
	{"ingest", "email resolutions against commitgraph's statement, and a tenfold stream", measureIngest},
	{"roster", "import 100,000 users, then one more, then their mapping", measureRoster},
	{"sortinghat", "import and export 100,000 individuals, and import their gitdm file", measureSortingHat},
	{"serve", "pages, decisions and reads during a collection, on 3 million activities: [--help]", measureServe},
	{"features", "every feature in every interface, on a community and ten times it: [--help]", measureFeatures},
}

// tools are the subcommands that "all" leaves out.
var tools = []measurement{
	{"all", "run every measurement, each in a process of its own: [NAME TO SKIP...]", measureAll},
	{"time", "print the time and peak memory of a command: [--until TEXT] COMMAND [ARG...]", timeCommand},
	{"generate", "only generate a community for serve or features: --dir DIR [--accounts N] [--activities N]", generate},
}

func main() {
	for _, m := range slices.Concat(measurements, tools) {
		if len(os.Args) > 1 && os.Args[1] == m.name {
			if err := run(m, os.Args[2:]); err != nil {
				fmt.Fprintln(os.Stderr, "bench:", err)
				os.Exit(1)
			}
			return
		}
	}
	fmt.Fprintln(os.Stderr, "usage: go run ./bench NAME [ARG...]")
	for _, m := range slices.Concat(measurements, tools) {
		fmt.Fprintf(os.Stderr, "  %-12s%s\n", m.name, m.about)
	}
	os.Exit(2)
}

func run(m measurement, args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	scratch, err := os.MkdirTemp("", "whodid-bench")
	if err != nil {
		return err
	}
	b := &bench{scratch: scratch}
	if err = m.run(ctx, b, args); err == nil && b.missed > 0 {
		err = fmt.Errorf("targets missed: %d", b.missed)
	}
	return errors.Join(err, b.close())
}

// measureAll goes on after a failure, and names those that failed at the end.
func measureAll(ctx context.Context, _ *bench, skipped []string) error {
	for _, name := range skipped {
		if !slices.ContainsFunc(measurements, func(m measurement) bool { return m.name == name }) {
			return fmt.Errorf("there is no measurement %q to skip", name)
		}
	}
	var failed []string
	for _, m := range measurements {
		if slices.Contains(skipped, m.name) || ctx.Err() != nil {
			continue
		}
		fmt.Printf("== %s\n", m.name)
		cmd, start := exec.Command(os.Args[0], m.name), time.Now() // an interrupt reaches it too, and lets it clean up
		if cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr; cmd.Run() != nil {
			failed = append(failed, m.name)
		}
		fmt.Printf("== %s took %.0f s\n\n", m.name, time.Since(start).Seconds())
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed or missed a target: %s", strings.Join(failed, ", "))
	}
	return ctx.Err()
}
