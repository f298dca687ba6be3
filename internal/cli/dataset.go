package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
	"github.com/whodid/whodid/internal/exchange"
)

const secretVariable = "WHODID_SECRET"

func (a *app) datasetFormat() *cobra.Command {
	var options whodid.DatasetOptions
	var secretFile string
	cmd := &cobra.Command{Use: "dataset DIR", Short: "People, accounts, activity and the network as CSV files, with a manifest", Args: cobra.ExactArgs(1)}
	cmd.Flags().BoolVar(&options.Pseudonymize, "pseudonymize", false, "rekey every id, round times to the day, and leave out names and all other text")
	cmd.Flags().StringVar(&secretFile, "secret-file", "", "the `file` with the secret that ids are rekeyed from (default $"+secretVariable+", else one that is thrown away)")
	cmd.Flags().BoolVar(&options.Domains, "domains", false, "with --pseudonymize, keep the domains of addresses and the names of organizations")
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) (err error) {
		if secretFile != "" {
			if options.Secret, err = readSecret(secretFile); err != nil {
				return err
			}
		} else if options.Pseudonymize {
			options.Secret = strings.TrimSpace(os.Getenv(secretVariable))
		}
		dataset, err := db.ExportDataset(ctx, args[0], options)
		if err == nil {
			a.sayDataset(dataset, options)
		}
		return err
	})
	return cmd
}

// readSecret gives the same secret however an editor saved it.
func readSecret(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	secret, err := exchange.ReadText(file)
	if secret = strings.TrimSpace(secret); err == nil && secret == "" {
		err = fmt.Errorf("%s holds no secret", path)
	}
	return secret, errors.Join(err, file.Close())
}

func (a *app) sayDataset(dataset whodid.Dataset, options whodid.DatasetOptions) {
	for _, file := range dataset.Files {
		a.say(file.Name, ": ", english.Count(file.Rows, "row", "rows"))
	}
	if !options.Pseudonymize {
		a.say("The files hold names and addresses. --pseudonymize leaves them out.")
		return
	}
	for _, s := range dataset.Sources {
		a.say(s.Label, " is ", s.Location, " (", s.Kind, "), and ", s.ProjectLabel, " is ", s.Project, ".")
	}
	if options.Secret == "" {
		a.say("No secret was given, so the ids match those of no other export. To repeat them, set ", secretVariable, " or give --secret-file.")
	}
}
