package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
)

func (a *app) eraseCommand() *cobra.Command {
	var options whodid.ErasureOptions
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use: "erase WHO", Short: "Remove a person's names, addresses and logins for good", Args: cobra.ExactArgs(1),
		Long: `Remove a person's names, addresses and logins from the database, and keep them from coming back.
Their activity stays, under an anonymous person. It shows what will go, and asks first. It cannot be undone.`,
	}
	curator := curatorFlags(cmd)
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print what would go, and change nothing")
	cmd.Flags().StringArrayVar(&options.Also, "also", nil, "another address, name or login to replace everywhere; a `value` a flag")
	cmd.Flags().StringArrayVar(&options.Keep, "keep", nil, "a name or login to leave in other people's text; a `value` a flag")
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		erasure, err := db.PlanErasure(ctx, args[0], options)
		if err != nil {
			return err
		}
		if a.sayErasure(erasure); dryRun {
			a.say(dryRunNote)
			return nil
		}
		if !yes {
			if err := a.confirmErasure(ctx); err != nil {
				return err
			}
		}
		decision, err := db.Erase(ctx, curator(), erasure)
		if decision.Number != 0 {
			a.sayDecision(decision)
			a.say("The sources, the clones in the cache, backups and earlier exports still have them.")
		}
		return err
	})
	return cmd
}

var reaches = map[whodid.Reach]string{
	whodid.ReachEverywhere:  "Replaced everywhere:",
	whodid.ReachCapitalized: "Replaced, except as a lower-case word in a sentence:",
	whodid.ReachMentioned:   "Replaced only as a login, such as @name, and in their own activity:",
	whodid.ReachOwn:         "Replaced only in their accounts, beside their address and in their own activity:",
}

func (a *app) sayErasure(e *whodid.Erasure) {
	a.say(english.Count(len(e.Accounts), "account becomes", "accounts become"), " anonymous:")
	for _, account := range e.Accounts {
		a.say("  ", string(account.Source), " ", account.Label(), ", ", english.Count(account.Activities, "activity", "activities"))
	}
	for reach := whodid.ReachEverywhere; reach >= whodid.ReachOwn; reach-- {
		heading := reaches[reach]
		for _, v := range e.Values {
			if v.Reach != reach {
				continue
			}
			if heading != "" {
				a.say(heading)
				heading = ""
			}
			line := fmt.Sprintf("  %s %s, %s in text", v.Kind, v.Text, english.Count(v.Places, "place", "places"))
			if v.Why != "" {
				line += ": " + v.Why
			}
			a.say(line)
		}
	}
	for _, source := range e.Sources {
		a.say("Stays: the source ", source.Location, " in the project ", source.Project, ".")
	}
	a.say("If another account named above is theirs too, merge it first. --also and --keep change how far a word goes.")
}

func (a *app) confirmErasure(ctx context.Context) error {
	if err := a.out.Flush(); err != nil {
		return err
	}
	fmt.Fprint(a.messages, "This cannot be undone. Erase them? Type yes: ")
	if word, _ := nextAnswer(ctx, readLines(a.in)); word == "yes" || word == "y" {
		return nil
	}
	if !isTerminal(a.in) {
		fmt.Fprintln(a.messages)
	}
	return errors.New("nothing was erased; answer yes, or give --yes")
}
