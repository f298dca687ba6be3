package whodid

import (
	"context"
	"io"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/report"
	"github.com/whodid/whodid/internal/store"
)

type (
	// Period narrows a report or a network to a project and a span of time.
	Period = store.Period
	// Grouping splits a report's counts: "project", "source", "month", "organization", "team", or nothing.
	Grouping = report.Grouping
	// Count is the work of one sort of contributor in one group.
	Count = report.Count
	// Coverage says how much of a source's activity has a person, and by which rules.
	Coverage = report.Coverage
	// NetworkSize measures the collaboration network.
	NetworkSize = report.Size
	// FailedSource is a source whose last run failed, so that its figures may be too low.
	FailedSource = report.Failure
)

// ReportQuery says what to count. The zero value counts all work as one group.
type ReportQuery struct {
	Period
	Role Role // the network always takes in every role
	By   Grouping
}

// Report is the figures of contributors and their work. docs/report.md defines each.
type Report struct {
	Counts           []Count        `json:"counts"`
	Failed           []FailedSource `json:"failed_sources"`
	Coverage         []Coverage     `json:"coverage"`
	InSeveralSources int            `json:"people_in_several_sources"`
	// Network has the whole network first, and then the network without each source.
	Network []NetworkSize `json:"network"`
}

// Report counts contributors and their work, on one snapshot of the database.
func (db *DB) Report(ctx context.Context, query ReportQuery) (result Report, err error) {
	err = db.checkProject(ctx, query.Project)
	if err == nil && query.Role != "" {
		err = oneOf("role", query.Role, record.RoleNames)
	}
	if err == nil && query.By != "" {
		err = oneOf("grouping", query.By, report.Groupings)
	}
	if err != nil {
		return Report{}, err
	}
	err = db.store.View(ctx, func(r store.Reader) error {
		directory, err := r.ReportDirectory(ctx, query.Project)
		if err != nil {
			return err
		}
		switch query.By {
		case report.ByOrganization:
			directory.Affiliations, err = r.Affiliations(ctx)
		case report.ByTeam:
			directory.Teams, err = r.Memberships(ctx)
		}
		if err != nil {
			return err
		}
		counter := report.NewCounter(directory, query.By, query.Role)
		network, err := buildNetwork(ctx, r, directory, query.Period, counter.Add)
		if err != nil {
			return err
		}
		result = Report{Counts: counter.Counts(), Failed: directory.Failures(), Network: network.Sizes()}
		result.Coverage, result.InSeveralSources = counter.Coverage()
		return nil
	})
	return result, err
}

// ExportNetwork writes who worked with whom as GraphML.
func (db *DB) ExportNetwork(ctx context.Context, w io.Writer, period Period) error {
	if err := db.checkProject(ctx, period.Project); err != nil {
		return err
	}
	return db.store.View(ctx, func(r store.Reader) error {
		directory, err := r.ReportDirectory(ctx, period.Project)
		if err != nil {
			return err
		}
		network, err := buildNetwork(ctx, r, directory, period, func(*report.Work) {})
		if err != nil {
			return err
		}
		labels, err := r.Labels(ctx)
		if err != nil {
			return err
		}
		return network.WriteGraphML(w, labels)
	})
}

// buildNetwork also shows each activity to visit, which saves a second pass over them.
func buildNetwork(ctx context.Context, r store.Reader, directory report.Directory, period Period, visit func(*report.Work)) (*report.Network, error) {
	if err := checkPeriod(period.Since, period.Until); err != nil {
		return nil, err
	}
	network := report.NewNetwork(directory)
	err := r.EachWork(ctx, period, func(work *report.Work) {
		network.Add(work)
		visit(work)
	})
	if err != nil {
		return nil, err
	}
	return network, r.Connect(ctx, network, period)
}
