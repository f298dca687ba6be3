package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

type namedImport func(*whodid.DB, context.Context, string, io.Reader, whodid.ImportOptions) (whodid.Imported, error)

// importNamed is an import that is one decision and cites its file's name.
func (a *app) importNamed(name, short string, read namedImport) (*cobra.Command, *whodid.ImportOptions) {
	return a.importDecision(name, short, func(db *whodid.DB, ctx context.Context, r io.Reader, options whodid.ImportOptions) (whodid.Imported, error) {
		location := "stdin"
		if file, ok := r.(*os.File); ok && file != a.in {
			location = file.Name()
		}
		return read(db, ctx, location, r, options)
	})
}

func (a *app) importGitdm() *cobra.Command {
	cmd, _ := a.importNamed("gitdm", "Add employers from CNCF's affiliation files, an email map or a domain map", (*whodid.DB).ImportGitdm)
	return cmd
}

func (a *app) importSortingHat() *cobra.Command {
	cmd, options := a.importNamed("sortinghat", "Add people and employers from SortingHat's JSON export, or from its server", (*whodid.DB).ImportSortingHat)
	cmd.Use = "sortinghat FILE|URL"
	cmd.Long = cmd.Short + ".\n\nTo sign in to a server, set WHODID_SORTINGHAT_USER and WHODID_SORTINGHAT_PASSWORD."
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "retire the individuals that are no longer listed")
	tenant := cmd.Flags().String("tenant", "", "the `name` of the tenant, on a server that has several")
	fromFile, fromServer := cmd.RunE, a.withNewDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		show, done := a.showProgress()
		result, err := db.ImportSortingHatServer(ctx, whodid.SortingHatServer{URL: args[0], Tenant: *tenant, Progress: show}, *options)
		if done(); err == nil {
			a.sayImported(result, *options)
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
