package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/english"
)

func (a *app) importCommand() *cobra.Command {
	return formatGroup("import FORMAT FILE", "Read a file; - is standard input",
		a.importResolutions(),
		a.importMailmap(),
		a.importRoster("users", "Add to the roster from DevLake's users.csv", (*whodid.DB).ImportUsers),
		a.importRoster("teams", "Add teams from DevLake's teams.csv", (*whodid.DB).ImportTeams),
		a.importDecision("mapping", "Record the changed rows of user_account_mapping.csv", new(whodid.ImportOptions), unnamed((*whodid.DB).ImportMapping)),
		a.importSortingHat(),
		a.importDecision("gitdm", "Add employers from CNCF's affiliation files, an email map or a domain map", new(whodid.ImportOptions), (*whodid.DB).ImportGitdm),
		a.importFormat("decisions", "Add the decisions of another database", func(ctx context.Context, db *whodid.DB, r io.Reader, _ string) error {
			added, err := db.ImportDecisions(ctx, r)
			if err == nil {
				a.say("Added ", english.Count(added, "entry", "entries"), " to the log.")
			}
			return err
		}),
		a.importFormat("rules", "Replace your additions to the automation rules", func(ctx context.Context, db *whodid.DB, r io.Reader, _ string) error {
			if err := db.ImportRules(ctx, r); err != nil {
				return err
			}
			census, err := db.Census(ctx)
			if err == nil {
				a.say(describeCensus(census))
			}
			return err
		}),
	)
}

// importFormat is the subcommand of import for one format. Its file can be "-" for standard input.
// read is given the file with its absolute path, or with "stdin".
func (a *app) importFormat(name, short string, read func(context.Context, *whodid.DB, io.Reader, string) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " FILE", Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			a.started = true
			file, location := a.in, "stdin"
			if args[0] != "-" { // before the database, so that a mistyped name does not create one
				if location, err = filepath.Abs(args[0]); err != nil {
					return err
				}
				if file, err = os.Open(args[0]); err != nil {
					return err
				}
			}
			err = a.withNewDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
				if err := read(ctx, db, file, location); err != nil {
					return errors.New(args[0] + ": " + err.Error()) // not wrapped: a fault in a file is no wrong usage
				}
				return nil
			})(cmd, args)
			return errors.Join(err, file.Close())
		},
	}
}

func dryRunFlag(cmd *cobra.Command, options *whodid.ImportOptions) {
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "print what would change, and change nothing")
}

const dryRunNote = "This was a dry run, so nothing has changed."

func (a *app) importResolutions() *cobra.Command {
	var options whodid.ImportOptions
	cmd := a.importFormat("resolutions", "Add addresses with their GitHub logins: CSV, JSON Lines or commitgraph's seed",
		func(ctx context.Context, db *whodid.DB, r io.Reader, _ string) error {
			result, err := db.ImportResolutions(ctx, r, options)
			if err != nil {
				return err
			}
			a.say(english.Count(result.Ingested()+result.Skipped(), "row", "rows"), english.Sprintf(
				": %d added, %d replaced, %d skipped for a manual row, %d skipped as not newer.",
				result.Added, result.Replaced, result.ConflictManual, result.ConflictOlder))
			if result.Erased > 0 {
				a.say(english.Count(result.Erased, "row names", "rows name"), " an erased person, and went unused.")
			}
			if options.DryRun {
				a.say(dryRunNote)
			}
			return nil
		})
	dryRunFlag(cmd, &options)
	cmd.Flags().StringVar((*string)(&options.Source), "source", string(identity.SourceSeed), "the `source` of rows that name none: live, seed or manual")
	cmd.PreRunE = func(*cobra.Command, []string) error { return options.Source.Validate() }
	return cmd
}

func (a *app) importMailmap() *cobra.Command {
	var options whodid.ImportOptions
	cmd := a.importFormat("mailmap", "Take a mailmap as evidence for every repository", func(ctx context.Context, db *whodid.DB, r io.Reader, location string) error {
		result, err := db.ImportMailmap(ctx, location, r, options)
		if err != nil {
			return err
		}
		if a.sayImported(result, options); !options.DryRun && len(result.Changes) > 0 {
			a.say("To take it back: ", a.program(), " sources disable ", shellWord(location))
		}
		return nil
	})
	dryRunFlag(cmd, &options)
	return cmd
}
