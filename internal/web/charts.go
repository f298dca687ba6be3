package web

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
)

// axis is a range of months. Charts are laid out in percent, so that they fit any width and their
// text keeps its size.
type axis struct{ first, last int }

func monthNumber(at time.Time) int { return at.Year()*12 + int(at.Month()) - 1 }

// axisOver spans at least a year. It leaves out months that only a wrong clock can give, unless
// there are no others.
func axisOver(months []time.Time) axis {
	now := time.Now()
	wrong := func(month time.Time) bool { return month.Year() < 1971 || month.After(now) }
	if sound := slices.DeleteFunc(slices.Clone(months), wrong); len(sound) > 0 {
		months = sound
	}
	if len(months) == 0 {
		months = []time.Time{now}
	}
	last := monthNumber(slices.MaxFunc(months, time.Time.Compare))
	return axis{min(monthNumber(slices.MinFunc(months, time.Time.Compare)), last-11), last}
}

func (a axis) has(month int) bool { return a.first <= month && month <= a.last }

func (a axis) at(month int) float64 { return 100 * float64(month-a.first) / float64(a.last-a.first+1) }

// tick is a label on an axis. Minor ones give way on a narrow screen.
type tick struct {
	At    percent
	Label string
	Minor bool
}

type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// Ticks marks years, or quarters on a short axis.
func (a axis) Ticks() []tick {
	const most = 8
	step := 3
	for _, longer := range []int{6, 12, 24, 60, 120, 600, 12000} {
		if (a.last-a.first)/step >= most {
			step = longer
		}
	}
	var ticks []tick
	for month := (a.first + step - 1) / step * step; a.at(month) < 94; month += step {
		label := strconv.Itoa(month / 12)
		if month%12 != 0 {
			label = time.Month(month%12 + 1).String()[:3]
		}
		ticks = append(ticks, tick{percent(a.at(month)), label, month/step%2 == 1})
	}
	return ticks
}

type bar struct {
	X, Y, Width, Height percent
	Title               string
}

// barChart is the number of active people in each month.
type barChart struct {
	axis
	Bars   []bar
	Levels []tick
	Peak   string
}

func newBarChart(counts []whodid.MonthCount) *barChart {
	if len(counts) == 0 {
		return nil
	}
	months := make([]time.Time, len(counts))
	for i, c := range counts {
		months[i] = c.Month
	}
	chart := &barChart{axis: axisOver(months)}
	counts = slices.DeleteFunc(slices.Clone(counts), func(c whodid.MonthCount) bool { return !chart.has(monthNumber(c.Month)) })
	describe := func(c whodid.MonthCount) string {
		return english.Count(c.Count, "person", "people") + " in " + c.Month.Format(monthLayout)
	}
	peak := slices.MaxFunc(counts, func(a, b whodid.MonthCount) int { return int(a.Count - b.Count) })
	step := roundStep(peak.Count)
	top := (peak.Count + step - 1) / step * step
	for level := int64(0); level <= top; level += step {
		chart.Levels = append(chart.Levels, tick{At: percent(100 - 100*float64(level)/float64(top)), Label: english.Number(level)})
	}
	for _, c := range counts {
		height := percent(100 * float64(c.Count) / float64(top))
		chart.Bars = append(chart.Bars, bar{percent(chart.at(monthNumber(c.Month))), 100 - height, percent(chart.at(chart.first+1) * 0.8), height, describe(c)})
	}
	chart.Peak = describe(peak)
	return chart
}

// roundStep is 1, 2 or 5 times a power of ten, and divides a height into at most five parts.
func roundStep(height int64) int64 {
	for power := 0; ; power++ {
		for _, digit := range []int64{1, 2, 5} {
			if step := digit * int64(math.Pow10(power)); 5*step >= height {
				return step
			}
		}
	}
}

// laneChart has a lane for each source, filled in the months in which somebody was active there.
type laneChart struct {
	axis
	Lanes []lane
	More  int64 // quieter sources that are left out
}

type lane struct {
	whodid.Presence
	Spells []bar
}

// sharedAxis spans the activity of several people, so that their charts can be compared.
func sharedAxis(profiles ...whodid.Profile) axis {
	var months []time.Time
	for _, p := range profiles {
		for _, presence := range p.Timeline {
			months = append(months, presence.Months...)
		}
	}
	return axisOver(months)
}

func newLaneChart(over axis, timeline []whodid.Presence, most int) laneChart {
	shown := timeline[:min(most, len(timeline))]
	chart := laneChart{axis: over, More: int64(len(timeline) - len(shown))}
	for _, presence := range shown {
		chart.Lanes = append(chart.Lanes, lane{presence, spells(over, presence.Months)})
	}
	return chart
}

// spells draws each unbroken run of months as one bar.
func spells(over axis, months []time.Time) []bar {
	months = slices.DeleteFunc(slices.Clone(months), func(month time.Time) bool { return !over.has(monthNumber(month)) })
	var bars []bar
	for len(months) > 0 {
		first, length := monthNumber(months[0]), 1
		for length < len(months) && monthNumber(months[length]) == first+length {
			length++
		}
		bars = append(bars, bar{
			X: percent(over.at(first)), Width: percent(over.at(over.first + length)),
			Title: fmt.Sprint("Active ", period(whodid.Totals{First: months[0], Last: months[length-1]})),
		})
		months = months[length:]
	}
	return bars
}
