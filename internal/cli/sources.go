package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

var sourceColumns = []column[whodid.Source]{
	textColumn("location", func(s whodid.Source) string { return s.Location }),
	textColumn("kind", func(s whodid.Source) string { return s.Kind }),
	textColumn("project", func(s whodid.Source) string { return s.Project }),
	textColumn("state", sourceState),
	timeColumn("last_run_at", func(s whodid.Source) time.Time { return s.LastRunAt }),
	textColumn("last_error", func(s whodid.Source) string { return s.LastError }),
	textColumn("notes", func(s whodid.Source) string { return strings.ReplaceAll(s.Notes, "\n", "; ") }),
}

func sourceState(s whodid.Source) string {
	switch {
	case !s.Enabled:
		return "disabled"
	case s.LastError != "":
		return "failed"
	case s.LastRunAt.IsZero():
		return "unfinished"
	}
	return "ok"
}

func (a *app) sourcesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "sources", Short: "List the sources, or mend a wrong collect", Args: cobra.NoArgs}
	as := formatFlag(cmd)
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
		return list(a.out, *as, sourceColumns, listed(db.Sources(ctx)))
	})
	show := func(changed []whodid.Source, err error) error {
		return list(a.out, asTable, sourceColumns[:4], listed(changed, err))
	}
	cmd.AddCommand(&cobra.Command{
		Use: "move SOURCE PROJECT", Short: "Put a source in another project", Args: cobra.ExactArgs(2),
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
			return show(db.MoveSource(ctx, args[0], args[1]))
		}),
	}, &cobra.Command{
		Use: "disable SOURCE", Short: "Ignore what a source gave, and stop refreshing it", Args: cobra.ExactArgs(1),
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
			return show(db.EnableSource(ctx, args[0], false))
		}),
	}, &cobra.Command{
		Use: "enable SOURCE", Short: "Take back disable", Args: cobra.ExactArgs(1),
		RunE: a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
			return show(db.EnableSource(ctx, args[0], true))
		}),
	})
	return cmd
}
