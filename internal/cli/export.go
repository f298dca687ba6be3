package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

func (a *app) exportCommand() *cobra.Command {
	return formatGroup("export FORMAT", "Write a file to standard output",
		a.exportFormat("resolutions", "Addresses and their GitHub logins, as CSV", (*whodid.DB).ExportResolutions),
		a.exportMailmap(),
		a.exportFormat("users", "DevLake's users.csv", (*whodid.DB).ExportUsers),
		a.exportFormat("teams", "DevLake's teams.csv", (*whodid.DB).ExportTeams),
		a.exportFormat("mapping", "DevLake's user_account_mapping.csv, to correct and import", (*whodid.DB).ExportMapping),
		a.exportFormat("sortinghat", "People, enrollments and organizations as SortingHat's JSON", (*whodid.DB).ExportSortingHat),
		a.exportFormat("decisions", "The log of decisions, as JSON Lines", (*whodid.DB).ExportDecisions),
		a.networkFormat(),
		a.datasetFormat(),
		a.exportFormat("rules", "Your additions to the automation rules", (*whodid.DB).ExportRules),
	)
}

// exportFormat is the subcommand of export for one format.
func (a *app) exportFormat(name, short string, write func(*whodid.DB, context.Context, io.Writer) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error { return write(db, ctx, a.out) }),
	}
}

func (a *app) exportMailmap() *cobra.Command {
	var formerNames bool
	cmd := a.exportFormat("mailmap", "A .mailmap with which git shows these people", func(db *whodid.DB, ctx context.Context, w io.Writer) error {
		if formerNames {
			return db.ExportMailmapWithFormerNames(ctx, w)
		}
		return db.ExportMailmap(ctx, w)
	})
	cmd.Flags().BoolVar(&formerNames, "former-names", false, "also write the lines that spell a former name of somebody who prefers another")
	return cmd
}
