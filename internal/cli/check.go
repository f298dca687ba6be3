package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check", Short: "Verify the invariants; exit 1 and name the rows that break one", Args: cobra.NoArgs,
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
			health, err := db.Check(ctx)
			if err != nil {
				return err
			}
			for _, finding := range health.Findings {
				verdict := "ok"
				if len(finding.Offenders) > 0 {
					verdict = "FAILED"
				}
				a.say(fmt.Sprintf("%-8s%-12s%s", verdict, finding.Name, finding.Invariant))
				if finding.Note != "" {
					a.say("          ", finding.Note)
				}
				for _, offender := range finding.Offenders {
					a.say("          ", offender)
				}
			}
			for _, warning := range health.Warnings {
				a.say("warning ", warning)
			}
			if !health.Sound() {
				return errors.New("some invariants do not hold")
			}
			return nil
		}),
	}
}
