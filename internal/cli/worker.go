package cli

import (
	"context"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/jobs"
)

const everyUsage = "how often to refresh each source, such as 15m or 6h; 0 for never"

func (a *app) workerCommand() *cobra.Command {
	var every time.Duration
	cmd := &cobra.Command{
		Use:     "worker",
		Short:   "Share the scheduled collecting, from any machine that reaches the database",
		Args:    cobra.NoArgs,
		Example: `  whodid worker --db postgres://whodid@db.kiln.example/whodid`,
	}
	cmd.Flags().DurationVar(&every, "every", 0, everyUsage+" (default as the database says)")
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
		if cmd.Flags().Changed("every") {
			if err := db.SetInterval(ctx, every); err != nil {
				return err
			}
		}
		return a.keepSchedule(ctx, db, jobs.Options{})
	})
	return cmd
}

// keepSchedule works until ctx ends. The text handler quotes whatever is unfit for a terminal.
func (a *app) keepSchedule(ctx context.Context, db *whodid.DB, options jobs.Options) error {
	options.Log = slog.New(slog.NewTextHandler(a.messages, nil))
	return jobs.Run(ctx, db, a.database(), options)
}
