package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

func (a *app) healCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "heal [identities|quotes|tickets]...",
		Short: "Derive people, clean mail text or tickets again from the raw facts",
		Long: `Derive people, clean mail text or tickets again from the raw facts; with no argument, all three.
Nothing is fetched. An interrupted heal resumes, and an upgrade that changes the rules runs its heal by itself.`,
		ValidArgs: []string{"identities", "quotes", "tickets"},
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, steps []string) error {
			entries, err := db.Heal(ctx, steps...)
			for _, entry := range entries {
				a.say(fmt.Sprintf("Healed %s under the rules %s.", entry.Step, entry.Version))
			}
			return err
		}),
	}
}
