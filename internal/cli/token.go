package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

var tokenColumns = []column[whodid.Token]{
	textColumn("name", func(t whodid.Token) string { return t.Name }),
	textColumn("access", func(t whodid.Token) whodid.Access { return t.Access }),
	timeColumn("created_at", func(t whodid.Token) time.Time { return t.CreatedAt }),
	timeColumn("revoked_at", func(t whodid.Token) time.Time { return t.RevokedAt }),
}

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "List, create or revoke the tokens that sign in to the server", Args: cobra.NoArgs}
	listing := &cobra.Command{Use: "list", Short: "List the tokens", Args: cobra.NoArgs}
	for _, lists := range []*cobra.Command{cmd, listing} {
		as := formatFlag(lists)
		lists.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
			return list(a.out, *as, tokenColumns, listed(db.Tokens(ctx)))
		})
	}
	cmd.AddCommand(listing, a.createTokenCommand(), &cobra.Command{
		Use: "revoke NAME", Short: "End a token at once", Args: cobra.ExactArgs(1),
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
			err := db.RevokeToken(ctx, args[0])
			if err == nil {
				a.say("Revoked the token ", args[0], ".")
			}
			return err
		}),
	})
	return cmd
}

func (a *app) createTokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "create NAME", Short: "Make a token and print it; it is read-only unless --curator is given", Args: cobra.ExactArgs(1)}
	curates := cmd.Flags().Bool("curator", false, "let it decide and import, under its name")
	cmd.RunE = a.withNewDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		access := whodid.ReadOnly
		if *curates {
			access = whodid.Curate
		}
		secret, err := db.CreateToken(ctx, args[0], access)
		if err == nil {
			fmt.Fprintf(a.messages, "This %s token is shown only once. From now on the server asks everybody for a token.\n", access)
			a.say(secret)
		}
		return err
	})
	return cmd
}
