package cli

import (
	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
)

func (a *app) copyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "copy TARGET", Short: "Back up or move the database, to a new file or an empty postgres:// database", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.started = true
			rows, err := whodid.Copy(cmd.Context(), a.database(), args[0])
			if err == nil {
				a.say("Copied ", english.Count(rows, "row", "rows"), ". To use the copy, name it with --db or WHODID_DB.")
			}
			return err
		},
	}
}
