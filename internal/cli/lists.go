package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
)

func totalColumns[T any](totals func(T) whodid.Totals) []column[T] {
	return []column[T]{
		numberColumn("authored", func(item T) int64 { return totals(item).Authored }),
		numberColumn("activities", func(item T) int64 { return totals(item).Activities }),
		timeColumn("first_active", func(item T) time.Time { return totals(item).First }).notInTables(),
		timeColumn("last_active", func(item T) time.Time { return totals(item).Last }).notInTables(),
	}
}

func period(t whodid.Totals) string {
	if t.First.IsZero() {
		return ""
	}
	if day(t.First) == day(t.Last) {
		return day(t.First)
	}
	return day(t.First) + " to " + day(t.Last)
}

var personColumns = append([]column[whodid.Person]{
	textColumn("id", func(p whodid.Person) string { return p.ID }),
	textColumn("name", func(p whodid.Person) string { return p.Name }),
	textColumn("email", func(p whodid.Person) string { return p.Email }),
	textColumn("login", func(p whodid.Person) string { return p.Login }),
	numberColumn("accounts", func(p whodid.Person) int64 { return p.Accounts }),
}, totalColumns(func(p whodid.Person) whodid.Totals { return p.Totals })...)

// listFlags adds the flags that every long listing has.
func listFlags(cmd *cobra.Command, project *string, limit *int) *format {
	cmd.Flags().StringVar(project, "project", "", "only those seen in this `project`")
	cmd.Flags().IntVar(limit, "limit", 0, "at most this many `rows`")
	return formatFlag(cmd)
}

func searchFlag(cmd *cobra.Command, search *string) {
	cmd.Flags().StringVar(search, "search", "", "only those with this `text` in a name, address or login")
}

func (a *app) peopleCommand() *cobra.Command {
	var query whodid.PeopleQuery
	cmd := &cobra.Command{Use: "people [WHO]", Short: "List people, those who wrote the most first", Args: cobra.MaximumNArgs(1)}
	as := listFlags(cmd, &query.Project, &query.Limit)
	searchFlag(cmd, &query.Search)
	cmd.Flags().StringVar(&query.Organization, "organization", "", "only those affiliated with the organization of this `name` at some time")
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		return list(a.out, *as, personColumns, db.People(ctx, optional(args), query))
	})
	return cmd
}

var accountColumns = append([]column[whodid.Account]{
	textColumn("id", func(a whodid.Account) string { return a.ID }),
	textColumn("source", func(a whodid.Account) whodid.System { return a.Source }).notInTables(),
	textColumn("kind", func(a whodid.Account) whodid.Kind { return a.Kind }),
	textColumn("name", func(a whodid.Account) string { return a.Name }),
	textColumn("email", func(a whodid.Account) string { return a.Email }),
	textColumn("login", func(a whodid.Account) string { return a.Login }),
	idColumn("cntrb_id", func(a whodid.Account) string { return a.Person }).notInTables(),
	textColumn("match_method", func(a whodid.Account) string { return a.Method }),
}, totalColumns(func(a whodid.Account) whodid.Totals { return a.Totals })...)

func (a *app) accountsCommand() *cobra.Command {
	var query whodid.AccountQuery
	cmd := &cobra.Command{Use: "accounts [WHO]", Short: "List accounts as their systems recorded them", Args: cobra.MaximumNArgs(1)}
	as := listFlags(cmd, &query.Project, &query.Limit)
	searchFlag(cmd, &query.Search)
	cmd.Flags().StringVar((*string)(&query.Kind), "kind", "", "only this `kind`: human, bot, agent, relay, placeholder or deleted")
	raw := cmd.Flags().Bool("raw", false, "show the recorded name and address also of people who prefer another")
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		query.AsPreferred = !*raw
		return list(a.out, *as, accountColumns, db.Accounts(ctx, optional(args), query))
	})
	return cmd
}

var activityColumns = []column[whodid.Activity]{
	timeColumn("occurred_at", func(a whodid.Activity) time.Time { return a.At }),
	textColumn("kind", func(a whodid.Activity) string { return string(a.Kind) }),
	textColumn("ref", func(a whodid.Activity) string { return a.Ref }),
	textColumn("role", func(a whodid.Activity) whodid.Role { return a.Role }),
	textColumn("name", func(a whodid.Activity) string { return a.Name }),
	textColumn("account_id", func(a whodid.Activity) string { return a.Account }).notInTables(),
	idColumn("cntrb_id", func(a whodid.Activity) string { return a.Person }).notInTables(),
	textColumn("source", func(a whodid.Activity) string { return a.Source }).notInTables(),
	textColumn("project", func(a whodid.Activity) string { return a.Project }).notInTables(),
	idColumn("organization", func(a whodid.Activity) string { return a.Organization }),
	textColumn("title", func(a whodid.Activity) string { return a.Title }),
}

func (a *app) activityCommand() *cobra.Command {
	var query whodid.ActivityQuery
	cmd := &cobra.Command{Use: "activity [WHO]", Short: "List what was done, a row for each role, the newest first", Args: cobra.MaximumNArgs(1)}
	as := listFlags(cmd, &query.Project, &query.Limit)
	cmd.Flags().StringVar((*string)(&query.Role), "role", "", "only this `role`, such as author or reviewer")
	periodFlags(cmd, &query.Since, &query.Until)
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		return list(a.out, *as, activityColumns, db.Activity(ctx, optional(args), query))
	})
	return cmd
}

// periodFlags adds --since and --until, which both include their day. until is set to the day's end.
func periodFlags(cmd *cobra.Command, since, until *time.Time) {
	date := func(into *time.Time, days int) func(string) error {
		return func(value string) error {
			parsed, err := time.Parse(time.DateOnly, value)
			if err != nil {
				return errors.New("write a date as YYYY-MM-DD")
			}
			*into = parsed.AddDate(0, 0, days)
			return nil
		}
	}
	cmd.Flags().Func("since", "only from this `date` on (YYYY-MM-DD, UTC)", date(since, 0))
	cmd.Flags().Func("until", "only up to and including this `date`", date(until, 1))
}

func (a *app) sqlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sql QUERY", Short: "Run one read-only SQL statement", Args: cobra.ExactArgs(1),
		Example: `  whodid sql "SELECT kind, count(*) FROM accounts GROUP BY kind"`,
	}
	as := formatFlag(cmd)
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, args []string) error {
		rows := as.listing(a.out)
		if err := db.SQL(ctx, args[0], rows); err != nil {
			return err
		}
		return rows.Close()
	})
	return cmd
}
