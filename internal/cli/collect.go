package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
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
