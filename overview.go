package whodid

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/whodid/whodid/internal/record"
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

// figures is the part of an Overview that takes a pass over all accounts. It holds for one edition.
type figures struct {
	sync.Mutex
	edition store.Edition
	census  Census
	spread  store.Spread
}

// Overview sums up the database as of its last resolution, with the present state of each source.
func (db *DB) Overview(ctx context.Context) (o Overview, err error) {
	f := &db.figures
	f.Lock()
	defer f.Unlock()
	err = db.store.View(ctx, func(r store.Reader) error {
		if err := f.refresh(ctx, r); err != nil {
			return err
		}
		sources, err := r.Sources(ctx)
		o = f.overview(sources)
		return err
	})
	return o, err
}

func (f *figures) refresh(ctx context.Context, r store.Reader) error {
	edition, err := r.Edition(ctx)
	if err != nil || edition == f.edition {
		return err
	}
	census, err := r.Census(ctx)
	if err != nil {
		return err
	}
	spread, err := r.Spread(ctx)
	if err == nil {
		f.edition, f.census, f.spread = edition, census, spread
	}
	return err
}

func (f *figures) overview(sources []Source) Overview {
	o := Overview{Census: f.census, Systems: append([]System{}, f.spread.Systems...), Sources: []SourceOverview{}, Active: []MonthCount{}}
	o.Census.Accounts, o.Census.Sources = maps.Clone(f.census.Accounts), 0
	for _, source := range sources {
		shown := SourceOverview{Source: source}
		if share := f.spread.BySource[source.ID]; share != nil {
			shown.Attribution = *share
		}
		if o.Sources = append(o.Sources, shown); source.Enabled {
			o.Census.Sources++
		}
	}
	for _, month := range slices.Sorted(maps.Keys(f.spread.Active)) {
		o.Active = append(o.Active, MonthCount{month.Start(), f.spread.Active[month]})
	}
	return o
}

// Waiting counts the suggestions. It costs far less than Census.
func (db *DB) Waiting(ctx context.Context) (int64, error) { return db.store.Waiting(ctx) }

// Ping fails if the database does not answer.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.store.Edition(ctx)
	return err
}

// Kinds lists every Kind.
func Kinds() []Kind { return slices.Clone(record.Kinds) }
