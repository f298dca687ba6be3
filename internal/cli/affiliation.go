package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

func (a *app) affiliateCommand() *cobra.Command {
	var period whodid.Employment
	cmd := a.decisionCommand("affiliate WHO ORG", "Say that WHO works or worked for an organization", cobra.ExactArgs(2),
		func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
			period.Organization = args[1]
			return db.Affiliate(ctx, by, args[0], period)
		})
	cmd.Example = "  whodid affiliate ida@kiln.example Kiln --from 2019-04 --until 2022-12-31"
	cmd.Flags().StringVar(&period.From, "from", "", "from this `date` on (YYYY-MM-DD, YYYY-MM or YYYY, UTC)")
	cmd.Flags().StringVar(&period.Until, "until", "", "up to and including this `date`")
	cmd.Flags().StringVar(&period.Project, "project", "", "only for work in this `project`")
	return cmd
}

func (a *app) preferCommand() *cobra.Command {
	var name, email string
	cmd := a.decisionCommand("prefer WHO", "Say under which name and address WHO is shown", cobra.ExactArgs(1),
		func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
			return db.Prefer(ctx, by, args[0], name, email)
		})
	cmd.Example = `  whodid prefer @rash --name "Robin Ash" --email robin@ash.example`
	cmd.Flags().StringVar(&name, "name", "", "the `name` to show")
	cmd.Flags().StringVar(&email, "email", "", "the `address` to show")
	return cmd
}

var organizationColumns = []column[whodid.Organization]{
	textColumn("name", func(o whodid.Organization) string { return o.Name }),
	textColumn("status", func(o whodid.Organization) string { return o.Status }),
	numberColumn("people", func(o whodid.Organization) int64 { return o.People }),
	textColumn("domains", func(o whodid.Organization) string { return strings.Join(o.Domains, "; ") }),
	textColumn("aliases", func(o whodid.Organization) string { return strings.Join(o.Aliases, "; ") }),
}

func (a *app) organizationsCommand() *cobra.Command {
	var search string
	cmd := &cobra.Command{Use: "organizations", Short: "List organizations, those with the most people first, or declare one", Args: cobra.NoArgs}
	as := formatFlag(cmd)
	cmd.Flags().StringVar(&search, "search", "", "only those with this `text` in a name, alias or domain")
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
		return list(a.out, *as, organizationColumns, listed(db.Organizations(ctx, search)))
	})
	var declaration whodid.Declaration
	add := a.decisionCommand("add NAME", "Declare an organization, or more of its domains and aliases", cobra.ExactArgs(1),
		func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
			declaration.Name = args[0]
			return db.Declare(ctx, by, declaration)
		})
	add.Example = `  whodid organizations add Kiln --domain kiln.example,kilnworks.example --alias "Kiln, Inc."`
	add.Flags().StringSliceVar(&declaration.Domains, "domain", nil, "a `domain` of its addresses, with all subdomains")
	add.Flags().StringArrayVar(&declaration.Aliases, "alias", nil, "another `name` of it; repeat it for several")
	cmd.AddCommand(add, a.decisionCommand("ignore DOMAIN...", "Say that addresses at a domain tell no employer", cobra.MinimumNArgs(1),
		func(ctx context.Context, db *whodid.DB, by whodid.Curator, args []string) (whodid.Decision, error) {
			return db.IgnoreDomains(ctx, by, args...)
		}))
	return cmd
}

func (a *app) sayAffiliations(e whodid.Explanation) {
	if len(e.Affiliations) > 0 {
		a.say()
		a.say("Affiliation (for each activity, the first that applies):")
	}
	for _, affiliation := range e.Affiliations {
		a.say("  ", affiliation.Organization, ", ", cmp.Or(affiliation.When(), "at any time"))
		a.say("    ", string(affiliation.Rule), ": ", affiliation.Reason)
	}
}
