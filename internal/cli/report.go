package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/report"
	"github.com/whodid/whodid/internal/store"
)

func (a *app) reportCommand() *cobra.Command {
	var query whodid.ReportQuery
	cmd := &cobra.Command{
		Use: "report", Short: "Count contributors and their work, with coverage and network figures", Args: cobra.NoArgs,
		Example: "  whodid report --since 2024-01-01 --role author --by month",
	}
	reportFlags(cmd, &query.Period)
	cmd.Flags().StringVar((*string)(&query.Role), "role", "", "count only this `role`, such as author or reviewer")
	cmd.Flags().StringVar((*string)(&query.By), "by", "", "split the counts by `group`: project, source, month, organization or team")
	as := formatFlag(cmd)
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
		report, err := db.Report(ctx, query)
		switch {
		case err != nil:
			return err
		case *as == asTable:
			return a.printReport(report, query.By)
		}
		return list(a.out, *as, figureColumns, listed(figures(report), nil))
	})
	return cmd
}

func (a *app) networkFormat() *cobra.Command {
	var period whodid.Period
	cmd := a.exportFormat("network", "Who worked with whom, as GraphML", func(db *whodid.DB, ctx context.Context, w io.Writer) error {
		return db.ExportNetwork(ctx, w, period)
	})
	reportFlags(cmd, &period)
	return cmd
}

func reportFlags(cmd *cobra.Command, period *whodid.Period) {
	cmd.Flags().StringVar(&period.Project, "project", "", "only this `project`")
	periodFlags(cmd, &period.Since, &period.Until)
}

var activityKinds = []record.ActivityKind{
	record.Commit, record.Issue, record.PullRequest, record.Review, record.Message, record.Pipeline, record.Deployment,
}

func intColumn[T any](name string, value func(T) int) column[T] {
	return numberColumn(name, func(item T) int64 { return int64(value(item)) })
}

// shareColumn never rounds up, so that 1.000 means all.
func shareColumn[T any](name string, value func(T) (part, whole int)) column[T] {
	return column[T]{name: name, value: func(item T) whodid.Cell {
		part, whole := value(item)
		thousandths := part * 1000 / max(whole, 1)
		return whodid.Cell{Type: store.Number, Text: fmt.Sprintf("%d.%03d", thousandths/1000, thousandths%1000)}
	}}
}

func countColumns(counts []whodid.Count, all bool) []column[whodid.Count] {
	columns := []column[whodid.Count]{
		intColumn("contributors", func(c whodid.Count) int { return c.Contributors }),
		intColumn("activities", func(c whodid.Count) int { return c.Activities }),
	}
	for _, kind := range activityKinds {
		if all || slices.ContainsFunc(counts, func(c whodid.Count) bool { return c.Kinds[kind] > 0 }) {
			columns = append(columns, intColumn(string(kind)+"s", func(c whodid.Count) int { return c.Kinds[kind] }))
		}
	}
	return columns
}

var coverageColumns = []column[whodid.Coverage]{
	intColumn("activities", func(c whodid.Coverage) int { return c.Activities }),
	intColumn("attributed", func(c whodid.Coverage) int { return c.Attributed }),
	shareColumn("share", func(c whodid.Coverage) (int, int) { return c.Attributed, c.Activities }),
	intColumn("people", func(c whodid.Coverage) int { return c.People }),
	intColumn("also_elsewhere", func(c whodid.Coverage) int { return c.Elsewhere }),
}

var networkColumns = []column[whodid.NetworkSize]{
	intColumn("people", func(s whodid.NetworkSize) int { return s.People }),
	intColumn("edges", func(s whodid.NetworkSize) int { return s.Edges }),
	intColumn("largest_component", func(s whodid.NetworkSize) int { return s.Largest }),
	shareColumn("share", func(s whodid.NetworkSize) (int, int) { return s.Largest, s.People }),
}

func (a *app) printReport(report whodid.Report, by whodid.Grouping) (err error) {
	if len(report.Counts) == 0 {
		a.say("No activity matches.")
	} else {
		columns := slices.Insert(countColumns(report.Counts, false), 0, textColumn("who", func(c whodid.Count) string { return c.Who }))
		if by != "" {
			columns = slices.Insert(columns, 0, textColumn(string(by), func(c whodid.Count) string { return c.Group }))
		}
		err = list(a.out, asTable, columns, listed(withoutPlainTotals(report.Counts, by), nil))
	}
	for _, failed := range report.Failed {
		a.say("Failed, so its figures may be too low: ", failed.Source, ": ", failed.Error)
	}
	if err != nil || len(report.Counts) == 0 {
		return err
	}
	if err := a.printCoverage(report); err != nil {
		return err
	}
	a.say()
	network := textColumn("network", func(s whodid.NetworkSize) string {
		if s.Without == "" {
			return "with all sources"
		}
		return "without " + s.Without
	})
	return list(a.out, asTable, slices.Concat([]column[whodid.NetworkSize]{network}, networkColumns), listed(report.Network, nil))
}

// withoutPlainTotals leaves out the totals of organizations and teams, which have only people.
func withoutPlainTotals(counts []whodid.Count, by whodid.Grouping) []whodid.Count {
	return slices.DeleteFunc(slices.Clone(counts), func(c whodid.Count) bool {
		return c.Who == "total" && (by == report.ByOrganization && c.Group != report.NoOrganization || by == report.ByTeam && c.Group != report.NoTeam)
	})
}

func (a *app) printCoverage(report whodid.Report) error {
	a.say()
	source := []column[whodid.Coverage]{textColumn("source", func(c whodid.Coverage) string { return c.Source })}
	if err := list(a.out, asTable, slices.Concat(source, coverageColumns), listed(report.Coverage, nil)); err != nil {
		return err
	}
	a.say(english.Count(report.InSeveralSources, "person is", "people are"), " seen in several sources.")
	for _, c := range report.Coverage {
		a.say()
		a.say(c.Source)
		for i, parts := range []map[string]int{c.Rules, c.Others} {
			var words []string
			for _, name := range largestFirst(parts) {
				words = append(words, name+" "+strconv.Itoa(parts[name]))
			}
			if len(words) > 0 {
				a.say([]string{"  attributed by:  ", "  not attributed: "}[i], strings.Join(words, ", "))
			}
		}
	}
	return nil
}

func largestFirst(parts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(parts), func(a, b string) int { return cmp.Or(cmp.Compare(parts[b], parts[a]), cmp.Compare(a, b)) })
}

// figure is one value of a report. CSV and JSON have a row for each, so that all sections fit one table.
type figure struct {
	section, group, who, measure string
	value                        whodid.Cell
}

var figureColumns = []column[figure]{
	textColumn("section", func(f figure) string { return f.section }),
	textColumn("group", func(f figure) string { return f.group }),
	textColumn("who", func(f figure) string { return f.who }),
	textColumn("measure", func(f figure) string { return f.measure }),
	{name: "value", value: func(f figure) whodid.Cell { return f.value }},
}

func addFigures[T any](all []figure, section, group, who string, columns []column[T], item T) []figure {
	for _, c := range columns {
		all = append(all, figure{section, group, who, c.name, c.value(item)})
	}
	return all
}

func figures(report whodid.Report) (all []figure) {
	for _, c := range report.Counts {
		all = addFigures(all, "work", c.Group, c.Who, countColumns(nil, true), c)
	}
	for _, failed := range report.Failed {
		all = append(all, figure{"failed", failed.Source, "", "error", store.TextCell(failed.Error)})
	}
	for _, c := range report.Coverage {
		all = addFigures(all, "coverage", c.Source, "", coverageColumns, c)
		for _, rule := range largestFirst(c.Rules) {
			all = append(all, figure{"attribution", c.Source, "people", rule, store.NumberCell(int64(c.Rules[rule]))})
		}
		for _, who := range largestFirst(c.Others) {
			all = append(all, figure{"attribution", c.Source, who, "unattributed", store.NumberCell(int64(c.Others[who]))})
		}
	}
	all = append(all, figure{"coverage", "all", "", "people_in_several_sources", store.NumberCell(int64(report.InSeveralSources))})
	all = addFigures(all, "network", "all", "", networkColumns, report.Network[0])
	for _, size := range report.Network[1:] {
		all = addFigures(all, "network_without", size.Without, "", networkColumns, size)
	}
	return all
}
