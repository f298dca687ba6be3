package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/store"
)

// curatorFlags adds --by and --reason, and returns who decides once they are parsed.
func curatorFlags(cmd *cobra.Command) func() whodid.Curator {
	var by whodid.Curator
	cmd.Flags().StringVar(&by.Name, "by", "", "the `name` to record (default $WHODID_USER, else your login)")
	cmd.Flags().StringVar(&by.Reason, "reason", "", "`why`, for the log")
	return func() whodid.Curator {
		by.Name = cmp.Or(by.Name, userName())
		return by
	}
}

// userName is whoever runs the program.
func userName() string {
	name := os.Getenv("WHODID_USER")
	if current, err := user.Current(); err == nil {
		name = cmp.Or(name, current.Username)
	}
	return cmp.Or(name, "user "+strconv.Itoa(os.Getuid()))
}

type decider func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error)

func (a *app) decisionCommand(use, short string, args cobra.PositionalArgs, decide decider) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	curator := curatorFlags(cmd)
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		decision, err := decide(ctx, db, curator(), args)
		if err == nil {
			a.sayDecision(decision)
		}
		return err
	})
	return cmd
}

func (a *app) sayDecision(d whodid.Decision) {
	if d.Undoes != 0 {
		a.say(fmt.Sprintf("Entry %d %s.", d.Number, d.Summary))
	} else {
		a.say(fmt.Sprintf("Decision %d: %s.", d.Number, d.Summary))
	}
}

func (a *app) decisionCommands() []*cobra.Command {
	return []*cobra.Command{
		a.decisionCommand("merge WHO WHO", "Say that two are one person", cobra.ExactArgs(2),
			func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
				return db.Merge(ctx, by, args[0], args[1])
			}),
		a.decisionCommand("split WHO WHO", "Say that two are different people", cobra.ExactArgs(2),
			func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
				return db.Split(ctx, by, args[0], args[1])
			}),
		a.decisionCommand("mark WHO KIND", "Say that WHO is a human, bot, agent, relay, placeholder or deleted", cobra.ExactArgs(2),
			func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
				return db.Mark(ctx, by, args[0], whodid.Kind(args[1]))
			}),
		a.decisionCommand("exclude VALUE", "Say that an address, name or login joins nobody", cobra.ExactArgs(1),
			func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
				return db.Exclude(ctx, by, args[0])
			}),
		a.decisionCommand("jira-move OLD NEW", "Say that one Jira host's tickets moved to another", cobra.ExactArgs(2),
			func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
				return db.MoveJira(ctx, by, args[0], args[1])
			}),
		a.affiliateCommand(),
		a.preferCommand(),
		a.logCommand(),
		a.decisionCommand("undo [N]", "Take back decision N, or the latest one", cobra.MaximumNArgs(1), undo),
	}
}

func undo(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
	if len(args) == 0 {
		return db.Undo(ctx, by, 0)
	}
	number, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil || number < 1 {
		return whodid.Decision{}, usageError{fmt.Errorf("%q is not the number of a decision; `whodid log` lists them", args[0])}
	}
	return db.Undo(ctx, by, number)
}

func entryColumn(name string, value func(whodid.Decision) int64) column[whodid.Decision] {
	return column[whodid.Decision]{name: name, value: func(d whodid.Decision) whodid.Cell {
		if number := value(d); number != 0 {
			return store.NumberCell(number)
		}
		return whodid.Cell{}
	}}
}

var decisionColumns = []column[whodid.Decision]{
	entryColumn("id", func(d whodid.Decision) int64 { return d.Number }),
	timeColumn("decided_at", func(d whodid.Decision) time.Time { return d.At }),
	textColumn("decided_by", func(d whodid.Decision) string { return d.By }),
	textColumn("action", func(d whodid.Decision) string { return d.Action }),
	textColumn("summary", func(d whodid.Decision) string { return d.Summary }),
	textColumn("reason", func(d whodid.Decision) string { return d.Reason }),
	entryColumn("undoes", func(d whodid.Decision) int64 { return d.Undoes }).notInTables(),
	entryColumn("undone_by", func(d whodid.Decision) int64 { return d.UndoneBy }),
}

func (a *app) logCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "List the decisions, oldest first", Args: cobra.NoArgs}
	as := formatFlag(cmd)
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
		return list(a.out, *as, decisionColumns, listed(db.Log(ctx)))
	})
	return cmd
}
