package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
)

// formatGroup is a command whose first argument is a subcommand for each file format.
func formatGroup(use, short string, formats ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			var names []string
			for _, format := range cmd.Commands() {
				names = append(names, format.Name())
			}
			if len(args) == 0 {
				return fmt.Errorf("name a format: %s", strings.Join(names, ", "))
			}
			return fmt.Errorf("unknown format %q; it is one of %s", args[0], strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(formats...)
	return cmd
}

// importFormat is the subcommand of import for one format. Its file can be "-" for standard input.
func (a *app) importFormat(name, short string, read func(context.Context, *whodid.DB, io.Reader) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " FILE", Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			a.started = true
			file := a.in // it is opened first, so that a mistyped name leaves no new database
			if args[0] != "-" {
				if file, err = os.Open(args[0]); err != nil {
					return err
				}
			}
			err = a.withNewDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
				if err := read(ctx, db, file); err != nil {
					return errors.New(args[0] + ": " + err.Error()) // not wrapped: a fault in a file is no wrong usage
				}
				return nil
			})(cmd, args)
			return errors.Join(err, file.Close())
		},
	}
}

// exportFormat is the subcommand of export for one format.
func (a *app) exportFormat(name, short string, write func(*whodid.DB, context.Context, io.Writer) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error { return write(db, ctx, a.out) }),
	}
}

func (a *app) importCommand() *cobra.Command {
	return formatGroup("import FORMAT FILE", "Read a file; - is standard input", append(a.otherToolImports(),
		a.importFormat("decisions", "Add the decisions of another database", func(ctx context.Context, db *whodid.DB, r io.Reader) error {
			added, err := db.ImportDecisions(ctx, r)
			if err == nil {
				a.say("Added ", english.Count(added, "entry", "entries"), " to the log.")
			}
			return err
		}),
		a.importFormat("rules", "Replace your additions to the automation rules", func(ctx context.Context, db *whodid.DB, r io.Reader) error {
			if err := db.ImportRules(ctx, r); err != nil {
				return err
			}
			census, err := db.Census(ctx)
			if err == nil {
				a.say(describeCensus(census))
			}
			return err
		}),
	)...)
}

func (a *app) exportCommand() *cobra.Command {
	return formatGroup("export FORMAT", "Write a file to standard output", append(a.otherToolExports(),
		a.exportFormat("decisions", "The log of decisions, as JSON Lines", (*whodid.DB).ExportDecisions),
		a.networkFormat(),
		a.datasetFormat(),
		a.exportFormat("rules", "Your additions to the automation rules", (*whodid.DB).ExportRules),
	)...)
}
