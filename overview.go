package whodid

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/store"
)

// Attribution divides what was written in a source by who wrote it.
type Attribution = store.Attribution

// Overview sums up a database.
type Overview struct {
	Census  Census           `json:"census"`
	Systems []System         `json:"systems"` // those that have accounts
	Sources []SourceOverview `json:"sources"`
	// Active has the people with any role in each month, for the months that have some.
	Active []MonthCount `json:"active_people"`
}

// SourceOverview is a source with what it gave.
type SourceOverview struct {
	Source
	Attribution Attribution `json:"attribution"`
}

// MonthCount is a number for the month, in UTC, that starts at a time.
type MonthCount struct {
	Month time.Time `json:"month"`
	Count int64     `json:"count"`
}

// Overview sums up the database as of its last resolution, with the present state of each source.
func (db *DB) Overview(ctx context.Context) (o Overview, err error) {
	err = db.store.View(ctx, func(r store.Reader) error {
		figures, err := r.Figures(ctx)
		if err != nil {
			return err
		}
		sources, err := r.Sources(ctx)
		o = overviewOf(figures, sources)
		return err
	})
	return o, err
}

func overviewOf(f store.Figures, sources []Source) Overview {
	o := Overview{Census: f.Census, Systems: append([]System{}, f.Systems...), Sources: []SourceOverview{}, Active: []MonthCount{}}
	for _, source := range sources {
		o.Sources = append(o.Sources, SourceOverview{source, f.BySource[source.ID]})
	}
	for _, month := range slices.Sorted(maps.Keys(f.Active)) {
		o.Active = append(o.Active, MonthCount{month.Start(), f.Active[month]})
	}
	return o
}
