// Package cli is the command line. It parses arguments, calls the root package and prints.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/store"
)

// app is what all commands share.
type app struct {
	location string // of the database
	in       *os.File
	out      *bufio.Writer
	messages *os.File
	started  bool // the arguments were accepted, so an error is not one of usage
}

// Main runs the command in os.Args and returns its exit status: 0, 1 for failure, 2 for wrong usage.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends the program at once

	var stdout io.Writer = os.Stdout
	if isTerminal(os.Stdout) {
		stdout = terminalWriter(os.Stdout)
	}
	a := &app{in: os.Stdin, out: bufio.NewWriterSize(stdout, 1<<16), messages: os.Stderr}
	failed, err := a.root().ExecuteContextC(ctx)
	if err = cmp.Or(err, a.out.Flush()); err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted; what was stored is kept")
	}
	fmt.Fprintln(a.messages, "whodid:", printableLines(err.Error()))
	if _, wrong := errors.AsType[usageError](err); wrong || !a.started {
		fmt.Fprintf(a.messages, "Run '%s --help' for usage.\n", failed.CommandPath())
		return 2
	}
	return 1
}

// usageError is a wrong argument that only shows once a command runs.
type usageError struct{ error }

// asUsage makes the library's refusal of an argument an error of usage.
func asUsage(err error) error {
	if errors.Is(err, whodid.ErrInvalid) {
		return usageError{err}
	}
	return err
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "whodid",
		Short: "Who did this, and how do we know?",
		Long: `whodid collects activity, works out which accounts are one person, and shows the evidence for every link.

Begin with: whodid collect PATH-OR-URL

WHO is an address, an @login, a name, or the id of a person or an account.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.out)
	root.PersistentFlags().StringVar(&a.location, "db", "", "a SQLite `file` or postgres:// URL (default $WHODID_DB, else whodid.db)")
	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Collect:", []*cobra.Command{
			a.collectCommand(),
			a.sourcesCommand(),
			a.workerCommand(),
		}},
		{"Ask:", []*cobra.Command{
			a.peopleCommand(),
			a.accountsCommand(),
			a.activityCommand(),
			a.organizationsCommand(),
			a.whyCommand(),
			a.reportCommand(),
			a.sqlCommand(),
		}},
		{"Decide:", append([]*cobra.Command{a.reviewCommand()}, append(a.decisionCommands(), a.eraseCommand())...)},
		{"Serve:", []*cobra.Command{
			a.serveCommand(),
			a.tokenCommand(),
		}},
		{"Exchange and maintain:", []*cobra.Command{
			a.importCommand(),
			a.exportCommand(),
			a.checkCommand(),
			a.healCommand(),
			a.copyCommand(),
			a.versionCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	refuseUnknownTopics(root)
	return root
}

// refuseUnknownTopics makes `help NONSENSE` and `completion NONSENSE` wrong usage. Cobra would print
// help and exit 0, and a shell would then read that help as its completion script.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // only then are its arguments checked
		}
	}
}

// action is the work of a command.
type action func(ctx context.Context, db *whodid.DB, args []string) error

// withDB runs an action on the database, which must exist.
func (a *app) withDB(work action) func(*cobra.Command, []string) error {
	return a.open(whodid.Options{MustExist: true}, work)
}

// withNewDB runs an action on the database, which it creates if need be.
func (a *app) withNewDB(work action) func(*cobra.Command, []string) error {
	return a.open(whodid.Options{}, work)
}

func (a *app) open(options whodid.Options, work action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started, options.CacheDir = true, os.Getenv("WHODID_CACHE")
		db, err := whodid.Open(cmd.Context(), a.database(), options)
		if options.MustExist && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; begin with `whodid collect PATH-OR-URL`, or name one with --db", err)
		} else if err != nil {
			return err
		}
		return errors.Join(asUsage(work(cmd.Context(), db, args)), db.Close())
	}
}

func (a *app) database() string { return cmp.Or(a.location, os.Getenv("WHODID_DB"), "whodid.db") }

// program is how a command that we suggest begins, so that it reaches the same database when pasted.
func (a *app) program() string {
	switch {
	case a.location == "":
		return "whodid"
	case store.IsPostgres(a.location):
		return "whodid --db URL" // the real one may hold a password
	}
	return "whodid --db " + shellWord(a.location)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// optional returns a command's only argument, or "" if it was left out.
func optional(args []string) string { return cmp.Or(args...) }

// formatGroup is a command whose first argument is a subcommand for each file format.
func formatGroup(use, short string, formats ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			var names []string
			for _, format := range cmd.Commands() {
				names = append(names, format.Name())
			}
			if len(args) == 0 {
				return fmt.Errorf("name a format: %s", strings.Join(names, ", "))
			}
			return fmt.Errorf("unknown format %q; it is one of %s", args[0], strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(formats...)
	return cmd
}
