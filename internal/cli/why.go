package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
)

func (a *app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why WHO [WHO]",
		Short: "Show the evidence for a person; for two, what joins them or keeps them apart",
		Args:  cobra.RangeArgs(1, 2),
	}
	var inJSON bool
	cmd.Flags().Func("format", "text or json", func(value string) error {
		value = strings.ToLower(value)
		if inJSON = value == "json"; !inJSON && value != "text" && value != "table" {
			return errors.New("it is text or json")
		}
		return nil
	})
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		if len(args) == 1 {
			explanation, err := db.Why(ctx, args[0])
			return a.show(inJSON, explanation, err, a.sayExplanation)
		}
		comparison, err := db.Compare(ctx, args[0], args[1])
		return a.show(inJSON, comparison, err, a.sayComparison)
	})
	return cmd
}

func (a *app) show[T any](inJSON bool, answer T, err error, say func(T)) error {
	switch {
	case err != nil:
		return err
	case inJSON:
		fmt.Fprintln(a.out, encodeJSON(answer, "  "))
	default:
		say(answer)
	}
	return nil
}

func (a *app) sayExplanation(e whodid.Explanation) {
	if p := e.Person; p != nil {
		a.say(cmp.Or(p.Name, p.Email, p.Login, "Somebody"), " is person ", p.ID, ", with ", english.Count(p.Accounts, "account", "accounts"), ".")
	} else {
		a.say("No person: ", noPersonBecause(e.Accounts[0].Account))
	}
	if e.Preference.Decision != 0 {
		a.say(fmt.Sprintf("Decision %d says how they are shown; the accounts are as they were recorded.", e.Preference.Decision))
	}
	a.sayWitnesses(e.Accounts)
	a.sayAffiliations(e)
	if len(e.Suggestions) > 0 {
		a.say()
		a.say("Perhaps also (see `whodid review`):")
	}
	for _, s := range e.Suggestions {
		other := s.Other
		if slices.ContainsFunc(e.Accounts, func(own whodid.Witness) bool { return own.ID == other.ID }) {
			other = s.Account
		}
		a.say(fmt.Sprintf("  %.2f  %s. %s", s.Score, other.Label(), cmp.Or(s.For...)))
	}
}

func noPersonBecause(account whodid.Account) string {
	if account.Kind == whodid.Human {
		return "it could be several people, so it stays unlinked."
	}
	return "it is of the kind " + string(account.Kind) + "."
}

// sayWitnesses numbers the accounts, and gives each one's link to an earlier one.
func (a *app) sayWitnesses(accounts []whodid.Witness) {
	for i, w := range accounts {
		a.say()
		a.say(fmt.Sprintf("%2d. %s", i+1, w.Label()))
		a.say("    account   ", w.ID)
		if first := w.FirstSeen; first != nil {
			a.say("    seen in   ", english.Count(w.Activities, "activity", "activities"), ", ", cmp.Or(period(w.Totals), "undated"),
				", first as ", string(first.Role), " of ", string(first.Kind), " ", first.Ref)
		}
		if to := slices.IndexFunc(accounts, func(other whodid.Witness) bool { return other.ID == w.Link.To }); to >= 0 {
			a.say(fmt.Sprintf("    same as   %d: %s", to+1, w.Link.Reason))
			a.say("    rule      ", w.Link.Rule)
			a.say("    evidence  ", w.Link.Evidence)
		}
		if w.Note != "" {
			a.say("    note      ", w.Note)
		}
	}
}

func (a *app) sayComparison(c whodid.Comparison) {
	switch {
	case c.Same && len(c.Chain) == 1:
		a.say("Both name one account.")
	case c.Same:
		a.say("They are one person, ", c.Chain[0].Person, ", through ", english.Count(len(c.Chain)-1, "link", "links"), ".")
	default:
		a.say("They are not one person.")
	}
	a.sayEvidence(c.For, c.Apart)
	a.sayWitnesses(c.Chain)
}

func (a *app) sayEvidence(pros, cons []string) {
	for _, sentence := range pros {
		a.say("  for      ", sentence)
	}
	for _, sentence := range cons {
		a.say("  against  ", sentence)
	}
}
