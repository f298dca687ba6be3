package record

import (
	"cmp"
	"slices"
	"time"
)

// Tally is the total of the roles that an account played.
type Tally struct {
	Activities  int32       // activities in which it had any role
	Authored    int32       // those in which it was the author
	First, Last int64       // Unix seconds; 0 if it has no dated activity
	Months      []Month     // when it was active, ascending
	Zones       []ZoneCount // the clocks it wrote under, ascending by offset
}

// Month counts calendar months in UTC, from 0 for January 1970.
type Month uint16

// ZoneCount is how often an offset from UTC was seen.
type ZoneCount struct {
	Minutes int16
	Count   int32
}

// MonthOf returns the month of a time in Unix seconds.
func MonthOf(unix int64) Month {
	year, month, _ := time.Unix(unix, 0).UTC().Date()
	return Month(min(max((year-1970)*12+int(month)-1, 0), 1<<16-1))
}

// Start is the month's first instant.
func (m Month) Start() time.Time {
	return time.Date(1970, time.Month(m)+1, 1, 0, 0, 0, 0, time.UTC)
}

// AddTime records activity at a time in Unix seconds.
func (t *Tally) AddTime(unix int64) {
	if unix != 0 {
		t.widen(unix, unix)
		t.addMonth(MonthOf(unix))
	}
}

// AddZone records uses of a clock.
func (t *Tally) AddZone(zone ZoneCount) {
	at, found := slices.BinarySearchFunc(t.Zones, zone, func(a, b ZoneCount) int {
		return cmp.Compare(a.Minutes, b.Minutes)
	})
	if found {
		t.Zones[at].Count += zone.Count
	} else {
		t.Zones = slices.Insert(t.Zones, at, zone)
	}
}

// Add folds another tally into this one, without sharing its slices.
func (t *Tally) Add(other Tally) {
	t.Activities += other.Activities
	t.Authored += other.Authored
	if other.First != 0 {
		t.widen(other.First, other.Last)
	}
	t.addMonths(other.Months)
	for _, zone := range other.Zones {
		t.AddZone(zone)
	}
}

func (t *Tally) widen(first, last int64) {
	if t.First == 0 {
		t.First, t.Last = first, last
	}
	t.First, t.Last = min(t.First, first), max(t.Last, last)
}

// addMonths merges two ascending lists from their ends, in place.
func (t *Tally) addMonths(months []Month) {
	own := len(t.Months)
	merged := append(t.Months, months...)
	free := len(merged)
	for len(months) > 0 && own > 0 {
		free--
		if last := months[len(months)-1]; last >= merged[own-1] {
			merged[free], months = last, months[:len(months)-1]
		} else {
			merged[free], own = merged[own-1], own-1
		}
	}
	copy(merged[own:], months)
	t.Months = slices.Compact(merged)
}

func (t *Tally) addMonth(month Month) {
	if at, found := slices.BinarySearch(t.Months, month); !found {
		t.Months = slices.Insert(t.Months, at, month)
	}
}
