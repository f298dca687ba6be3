package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
)

// The library's imports that are recorded as a decision. A namedImport cites the name of its file.
type (
	namedImport func(db *whodid.DB, ctx context.Context, name string, r io.Reader, options whodid.ImportOptions) (whodid.Imported, error)
	plainImport func(db *whodid.DB, ctx context.Context, r io.Reader, options whodid.ImportOptions) (whodid.Imported, error)
)

func unnamed(read plainImport) namedImport {
	return func(db *whodid.DB, ctx context.Context, _ string, r io.Reader, options whodid.ImportOptions) (whodid.Imported, error) {
		return read(db, ctx, r, options)
	}
}

// importDecision is an import that is recorded as one decision. Its flags fill in the options.
func (a *app) importDecision(name, short string, options *whodid.ImportOptions, read namedImport) *cobra.Command {
	cmd := a.importFormat(name, short, func(ctx context.Context, db *whodid.DB, r io.Reader, location string) error {
		result, err := read(db, ctx, location, r, *options)
		if err == nil {
			a.sayImported(result, *options)
		}
		return err
	})
	curator := curatorFlags(cmd)
	cmd.PreRun = func(*cobra.Command, []string) { options.By = curator() }
	dryRunFlag(cmd, options)
	return cmd
}

func (a *app) importRoster(name, short string, read plainImport) *cobra.Command {
	var options whodid.ImportOptions
	cmd := a.importDecision(name, short, &options, unnamed(read))
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "retire the "+name+" that the file does not list")
	return cmd
}

func (a *app) importSortingHat() *cobra.Command {
	var options whodid.ImportOptions
	cmd := a.importDecision("sortinghat", "Add people and employers from SortingHat's JSON export, or from its server", &options, (*whodid.DB).ImportSortingHat)
	cmd.Use = "sortinghat FILE|URL"
	cmd.Long = cmd.Short + ".\n\nTo sign in to a server, set WHODID_SORTINGHAT_USER and WHODID_SORTINGHAT_PASSWORD."
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "retire the individuals that are no longer listed")
	tenant := cmd.Flags().String("tenant", "", "the `name` of the tenant, on a server that has several")
	fromFile, fromServer := cmd.RunE, a.withNewDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		show, done := a.showProgress()
		result, err := db.ImportSortingHatServer(ctx, whodid.SortingHatServer{URL: args[0], Tenant: *tenant, Progress: show}, options)
		if done(); err == nil {
			a.sayImported(result, options)
		}
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if strings.Contains(args[0], "://") {
			return fromServer(cmd, args)
		}
		return fromFile(cmd, args)
	}
	return cmd
}

// sayImported lists every change, except that a real import cuts a long list of additions short.
func (a *app) sayImported(result whodid.Imported, options whodid.ImportOptions) {
	const shownAdditions = 50
	additions := 0
	for _, change := range result.Changes {
		if change.Action == "add" && !options.DryRun {
			if additions++; additions > shownAdditions {
				continue
			}
		}
		a.say(describeChange(change))
	}
	if additions > shownAdditions {
		a.say("and ", english.Count(additions-shownAdditions, "more addition", "more additions"))
	}
	for _, note := range result.Notes {
		a.say("Note: ", note, ".")
	}
	a.say("In all: ", result.Summary, "; ", english.Count(result.Unchanged, "row", "rows"), " unchanged.")
	if options.DryRun {
		a.say(dryRunNote)
	} else if result.Decision.Number != 0 {
		a.say(fmt.Sprintf("To take it back: %s undo %d", a.program(), result.Decision.Number))
	}
}

func describeChange(change whodid.Change) string {
	text := strings.TrimSpace(change.Action + " " + change.ID)
	if change.Line != 0 {
		text = fmt.Sprintf("line %d: %s", change.Line, text)
	}
	if change.Detail != "" {
		text += ": " + change.Detail
	}
	return text
}
