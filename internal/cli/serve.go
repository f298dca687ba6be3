package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/jobs"
	"github.com/whodid/whodid/internal/web"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the review pages and the HTTP API, and refresh the sources",
		Long: `Serve the review pages and the HTTP API, and refresh the sources on a schedule.

Until a token is made, anybody on this machine may use them, and no other machine can.`,
		Args: cobra.NoArgs,
	}
	var address string
	var options web.Options
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "the `address` to listen on; any but loopback needs a token")
	cmd.Flags().StringSliceVar(&options.Hosts, "host", nil, "a further `name` that clients use for this server, such as a proxy's; needs a token")
	every := cmd.Flags().Duration("every", whodid.DefaultInterval, everyUsage)
	cmd.RunE = a.withNewDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
		options.User, options.Log = userName(), slog.New(slog.NewTextHandler(a.messages, nil))
		server, err := web.Listen(ctx, db, address, options)
		if err != nil {
			return err
		}
		if err := db.SetInterval(ctx, *every); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return server.Serve(ctx) })
		announce := func() { group.Go(func() error { return a.announce(server) }) }
		group.Go(func() error { return a.keepSchedule(ctx, db, jobs.Options{Home: true, Started: announce}) })
		return group.Wait()
	})
	return cmd
}

func (a *app) announce(server *web.Server) error {
	if server.Exposed {
		fmt.Fprintln(a.messages, "This is plain HTTP. Beyond a network that you trust, put a proxy with TLS in front.")
	}
	if server.NeedsToken {
		fmt.Fprintln(a.messages, "Sign in with a token; `whodid token create NAME` makes one.")
	}
	a.say("Serving on ", server.URL)
	return a.out.Flush()
}
