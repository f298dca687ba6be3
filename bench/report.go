package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/whodid/whodid"
)

// reportProjects are the projects whose history the corpus has along with other sources.
var reportProjects = []struct {
	name   string
	others []string
}{
	{"openocd", []string{"mail/openocd-development"}},
	{"jailhouse", []string{"mail/jailhouse-dev"}},
	{"jackrabbit", []string{"mail/apache-jira-notifications/jackrabbit-dev-201201.mbox", "mail/apache-jira-notifications/jackrabbit-dev-201309.mbox"}},
	{"alloy", []string{"jira/appcelerator-alloy/issues.jsonl"}},
}

// measureReport prints the table in docs/report.md, and times each report against a listing of the
// roles that it reads.
func measureReport(ctx context.Context, b *bench, _ []string) error {
	for _, project := range reportProjects {
		location := b.newSQLite()
		repo, err := history(project.name)
		if err != nil {
			return err
		}
		collect := []string{"--db", location, "collect", repo}
		for _, other := range project.others {
			path, err := corpus(other)
			if err != nil {
				return err
			}
			collect = append(collect, path)
		}
		var costs []cost
		for _, args := range [][]string{collect, {"--db", location, "report"}, {"--db", location, "sql", "--format", "csv", "SELECT * FROM activity"}} {
			taken, err := timed(b.whodid(ctx, args...))
			if err != nil {
				return err
			}
			costs = append(costs, taken)
		}
		if err := printReport(ctx, project.name, location); err != nil {
			return err
		}
		fmt.Printf("  report %.2f s, listing activity %.2f s\n", costs[1].wall.Seconds(), costs[2].wall.Seconds())
	}
	return nil
}

func printReport(ctx context.Context, name, location string) error {
	db, err := whodid.Open(ctx, location, whodid.Options{MustExist: true})
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	report, err := db.Report(ctx, whodid.ReportQuery{})
	if err != nil {
		return err
	}
	network := func(size whodid.NetworkSize) string {
		return fmt.Sprintf("%d | %d | %s", size.People, size.Edges, thousandths(size.Largest, size.People))
	}
	activities, attributed := 0, 0
	for _, c := range report.Coverage {
		activities, attributed = activities+c.Activities, attributed+c.Attributed
	}
	fmt.Printf("| **%s** | %d | %s | %d | %d | %s |\n", name, activities, thousandths(attributed, activities),
		report.Network[0].People, report.InSeveralSources, network(report.Network[0]))
	for i, c := range report.Coverage {
		fmt.Printf("| %s | %d | %s | %d | %d | %s |\n", filepath.Base(c.Source), c.Activities, thousandths(c.Attributed, c.Activities),
			c.People, c.Elsewhere, network(report.Network[i+1]))
	}
	return nil
}

// thousandths cuts a share as the report does.
func thousandths(part, whole int) string {
	return fmt.Sprintf("%.3f", float64(part*1000/max(whole, 1))/1000)
}
