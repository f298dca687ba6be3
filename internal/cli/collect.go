package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
	"github.com/whodid/whodid/internal/store"
)

func (a *app) collectCommand() *cobra.Command {
	var options whodid.CollectOptions
	cmd := &cobra.Command{
		Use:   "collect [SOURCE...]",
		Short: "Collect paths and URLs and remember them; with none, refresh all",
		Example: `  whodid collect .
  whodid collect --project kiln https://git.kiln.example/glaze.git
  whodid collect https://github.com/kiln/glaze
  whodid collect --exclude 'sandbox-*' https://github.com/kiln`,
	}
	collect := func(ctx context.Context, db *whodid.DB, args []string) error {
		var done func()
		options.Progress, done = a.showProgress()
		runs, err := db.Collect(ctx, args, options)
		done()
		err = errors.Join(err, a.hintAtMistakes(runs))
		if !slices.ContainsFunc(runs, gaveResults) || ctx.Err() != nil {
			return err
		}
		a.sayRuns(runs)
		return errors.Join(err, a.saySummary(ctx, db))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.open(whodid.Options{MustExist: len(args) == 0}, collect)(cmd, args)
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Project, "project", "", "the `project` that the sources belong to (default \"default\"); with no source, the one to refresh")
	flags.StringVar(&options.Kind, "kind", "", "the `kind` of source, where it does not tell: git, github, gitlab, azure, jira or mail")
	flags.BoolVar(&options.NoMailmap, "no-mailmap", false, "ignore the repositories' mailmaps")
	flags.BoolVar(&options.Full, "full", false, "read everything again, not only what is new")
	flags.StringSliceVar(&options.Exclude, "exclude", nil, "leave out the repositories of an organization or group that match a `pattern`")
	flags.IntVar(&options.Connection, "connection", 0, "the DevLake connection `number` that stands for the sources' host in ids")
	flags.StringSliceVar(&options.Search, "search", nil, "let a GitHub or GitLab `host` be asked about addresses that were seen elsewhere")
	return cmd
}

// showProgress draws a line on a terminal until done is called. In a pipe it tells of waits only.
func (a *app) showProgress() (show func(whodid.Progress), done func()) {
	if !isTerminal(a.messages) {
		return func(p whodid.Progress) {
			if p.Status != "" {
				fmt.Fprintln(a.messages, printable(p.Source.Location+": "+p.Status))
			}
		}, func() {}
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(a.messages), progressbar.OptionSpinnerType(14),
		progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(80*time.Millisecond))
	return func(p whodid.Progress) { bar.Describe(printable(describeProgress(p))) }, func() { _ = bar.Finish() }
}

func describeProgress(p whodid.Progress) string {
	if p.Source.Location == "" {
		return "Working out who is who"
	}
	name := path.Base(strings.TrimSuffix(p.Source.Location, "/*")) // which ends a group's
	if p.Status != "" {
		return name + ": " + p.Status
	}
	return name + ": " + readCount(p.Source, p.Activities)
}

func readCount(source whodid.Source, activities int) string {
	switch source.Kind {
	case "git":
		return english.Count(activities, "commit", "commits")
	case "mail":
		return english.Count(activities, "message", "messages")
	}
	return english.Count(activities, "record", "records")
}

// hintAtMistakes says how to drop the failed sources that have never given anything. They are
// remembered, so a mistyped URL would otherwise fail at every refresh.
func (a *app) hintAtMistakes(runs []whodid.Run) error {
	sound := map[string]bool{}
	for _, run := range runs {
		sound[run.Source.Location] = sound[run.Source.Location] || gaveResults(run) || run.Source.Cursor != ""
	}
	var hints []error
	for _, run := range runs {
		if at := run.Source.Location; run.Source.ID != 0 && !sound[at] {
			hints = append(hints, fmt.Errorf("if that source is a mistake, drop it with: %s sources disable %s", a.program(), shellWord(at)))
			sound[at] = true // one hint for a repository's two sources
		}
	}
	return errors.Join(hints...)
}

func gaveResults(run whodid.Run) bool { return run.Err == nil || run.Activities > 0 }

func (a *app) sayRuns(runs []whodid.Run) {
	sourcesAt := map[string]int{} // a repository on a forge has two: its history, and the rest
	for _, run := range runs {
		sourcesAt[run.Source.Location]++
	}
	for _, run := range runs {
		at := run.Source.Location
		switch idle := run.Err == nil && run.Asked == 0; {
		case run.Activities > 0:
			a.say("Read ", readCount(run.Source, run.Activities), " from ", at)
		case run.Repositories > 0:
			a.say("Found ", english.Count(run.Repositories, "repository", "repositories"), " at ", at)
		case idle && sourcesAt[at] > 1:
			a.say("Nothing new in ", at, " (", run.Source.Kind, ")")
		case idle:
			a.say("Nothing new in ", at)
		}
		if run.Asked > 0 {
			a.say("Identified ", english.Number(run.Identified), " of ", english.Count(run.Asked, "address", "addresses"), " at ", at)
		}
		for _, note := range run.Notes {
			a.say("  ", note)
		}
	}
}

var kindNouns = []struct {
	kind      whodid.Kind
	one, many string
}{
	{whodid.Bot, "bot", "bots"}, {whodid.Agent, "AI agent", "AI agents"}, {whodid.Relay, "relay", "relays"},
	{whodid.Placeholder, "placeholder", "placeholders"}, {whodid.Deleted, "deleted account", "deleted accounts"},
}

func (a *app) saySummary(ctx context.Context, db *whodid.DB) error {
	const shown = 10
	census, err := db.Census(ctx)
	if err != nil {
		return err
	}
	top, err := store.All(db.People(ctx, "", whodid.PeopleQuery{Limit: shown}))
	if err != nil {
		return err
	}
	a.say()
	a.say(describeCensus(census))
	a.say(english.Count(census.Suggestions, "suggestion waits", "suggestions wait"), " for review.")
	if len(top) == 0 {
		return nil
	}
	a.say()
	if err := list(a.out, asTable, summaryColumns, listed(top, nil)); err != nil {
		return err
	}
	a.sayNextSteps(top, census)
	return nil
}

func describeCensus(census whodid.Census) string {
	others := -census.Signatures
	for _, accounts := range census.Accounts {
		others += accounts
	}
	var seen []string
	if census.Signatures > 0 {
		seen = append(seen, english.Count(census.Signatures, "signature", "signatures"))
		if others > 0 {
			seen = append(seen, english.Count(others, "other account", "other accounts"))
		}
	} else {
		seen = append(seen, english.Count(others, "account", "accounts"))
	}
	became := []string{english.Count(census.People, "person", "people")}
	for _, noun := range kindNouns {
		if accounts := census.Accounts[noun.kind] - census.Repeats[noun.kind]; accounts > 0 || noun.kind == whodid.Bot {
			became = append(became, english.Count(accounts, noun.one, noun.many))
		}
	}
	if census.Unlinked > 0 {
		became = append(became, english.Count(census.Unlinked, "unlinked account", "unlinked accounts"))
	}
	last := len(became) - 1
	return strings.Join(seen, " and ") + " became " + strings.Join(became[:last], ", ") + " and " + became[last] + "."
}

var summaryColumns = []column[whodid.Person]{
	textColumn("most active", func(p whodid.Person) string { return p.Name }),
	textColumn("email", func(p whodid.Person) string { return p.Email }),
	numberColumn("accounts", func(p whodid.Person) int64 { return p.Accounts }),
	numberColumn("authored", func(p whodid.Person) int64 { return p.Authored }),
	textColumn("active", func(p whodid.Person) string { return period(p.Totals) }),
}

func (a *app) sayNextSteps(top []whodid.Person, census whodid.Census) {
	example := slices.MaxFunc(top, func(p, q whodid.Person) int { return int(min(p.Accounts, 2) - min(q.Accounts, 2)) })
	steps := [][2]string{{"people", "everybody"}, {"why " + example.ID, "the evidence for one person"}}
	if census.Suggestions > 0 {
		steps = append(steps, [2]string{"review", "the links that need a human"})
	}
	a.say()
	a.say("Next:")
	for _, step := range steps {
		a.say(fmt.Sprintf("  %s %-41s # %s", a.program(), step[0], step[1]))
	}
}
