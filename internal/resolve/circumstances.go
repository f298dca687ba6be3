package resolve

import (
	"math"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// circumstances are the points for where and when two sets of accounts worked. They only ever back
// up or weaken a clue.
type circumstances struct {
	zone, time, domain float64
	apart              float64 // negative, when both were active at once on different clocks
	atEmployers        bool    // and at different employers
	sharedDomain       int32
}

const summerOffset = 60 // minutes by which one clock can move in a year

// countZones finds the share of accounts that use each clock most.
func (j *judge) countZones() {
	const quarters = 24 * 4
	var counts [2*quarters + 1]float64
	total := 0.0
	for i := range j.facts.Accounts {
		if zone, ok := mainZone(j.facts.Accounts[i].Zones); ok && zone >= -quarters*15 && zone <= quarters*15 {
			counts[zone/15+quarters]++
			total++
		}
	}
	j.zoneShares = map[int16]float64{}
	for i, n := range counts {
		j.zoneShares[int16(i-quarters)*15] = (n + 5) / (total + 25)
	}
}

func mainZone(zones []record.ZoneCount) (minutes int16, known bool) {
	most := int32(0)
	for _, zone := range zones {
		if zone.Count > most {
			minutes, most = zone.Minutes, zone.Count
		}
	}
	return minutes, most > 0
}

func (j *judge) compareCircumstances(a, b *profile) circumstances {
	c := circumstances{zone: j.zonePoints(a, b), time: timePoints(a, b), sharedDomain: none}
	for _, domain := range a.domains {
		points := max(4-0.5*math.Log(float64(j.addresses.domains[domain].addresses)), 1)
		if points > c.domain && slices.Contains(b.domains, domain) {
			c.domain, c.sharedDomain = points, domain
		}
	}
	if c.zone >= 0 {
		return c
	}
	c.time = min(c.time, 0)
	c.atEmployers = c.domain == 0 && len(a.domains) > 0 && len(b.domains) > 0
	if c.atEmployers {
		c.zone--
	}
	if max(a.First, b.First) <= min(a.Last, b.Last) || monthsBetween(a.Months, b.Months) == 0 {
		if c.apart = -1; c.atEmployers {
			c.apart = -4
		}
	}
	return c
}

func (j *judge) zonePoints(a, b *profile) float64 {
	if len(a.Zones) == 0 || len(b.Zones) == 0 {
		return 0
	}
	ours, _ := mainZone(a.Zones)
	theirs, _ := mainZone(b.Zones)
	nearest := math.MaxInt
	for _, x := range a.Zones {
		for _, y := range b.Zones {
			if x.Minutes == y.Minutes && (x.Minutes == ours || x.Minutes == theirs) {
				return min(0.3-0.5*math.Log(max(j.zoneShares[x.Minutes], 0.01)), 1.5)
			}
			nearest = min(nearest, max(int(x.Minutes)-int(y.Minutes), int(y.Minutes)-int(x.Minutes)))
		}
	}
	switch {
	case nearest <= summerOffset:
		return 0
	case len(a.Zones) == 1 && ours == 0, len(b.Zones) == 1 && theirs == 0:
		return -0.5 // UTC is also what a machine shows that was never set
	}
	return -1.5
}

func timePoints(a, b *profile) float64 {
	if len(a.Months) == 0 || len(b.Months) == 0 {
		return 0
	}
	switch months := monthsBetween(a.Months, b.Months); {
	case months <= 1:
		return 1.5
	case months <= 4:
		return 0.75
	case months <= 24:
		return 0
	}
	return -0.75
}

// monthsBetween returns the least distance between the months of two ascending lists.
func monthsBetween(a, b []record.Month) int {
	least := math.MaxInt
	for len(a) > 0 && len(b) > 0 {
		if a[0] > b[0] {
			a, b = b, a
		}
		least, a = min(least, int(b[0]-a[0])), a[1:]
	}
	return least
}
