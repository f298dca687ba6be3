package affiliation_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv/property"
)

// world is accounts with their people, and decisions of a step each.
type world struct {
	accounts  []record.Summary
	standings []record.Standing
	decisions []record.Decision
}

func (w *world) add(person record.Index, name, email string, days ...record.Day) {
	account := record.Summary{Key: record.Signature(name, email), Name: name, Email: email}
	account.ID, account.Activities = account.Key.UUID(), int32(len(days))
	for _, day := range days {
		account.AddTime(day.Start().Unix())
	}
	w.accounts, w.standings = append(w.accounts, account), append(w.standings, record.Standing{Person: person})
}

func (w *world) decide(step record.Step) {
	w.decisions = append(w.decisions, record.Decision{Number: int64(len(w.decisions) + 1), Steps: []record.Step{step}})
}

func (w *world) declare(tool, name string, domains ...record.Domain) {
	w.decide(record.Step{Action: record.Declare, Value: tool, Organization: &record.Organization{Name: name, Domains: domains}})
}

func (w *world) periodsOf(account record.Index) (own []affiliation.Claim) {
	for _, period := range affiliation.Derive(w.accounts, w.standings, w.decisions).Periods {
		if period.Account == account {
			own = append(own, period.Claim)
		}
	}
	return own
}

func (w *world) expect(t *testing.T, account record.Index, want map[record.Day]string) {
	t.Helper()
	for day, organization := range want {
		if got := affiliation.At(w.periodsOf(account), "", day.Start().Unix()); got != organization {
			t.Errorf("%s on %s is at %q, want %q", w.accounts[account].Email, day, got, organization)
		}
	}
}

func TestWorkAddressesSpeakAroundTheirUse(t *testing.T) {
	var w world
	w.declare("", "Kiln", record.Domain{Name: "kiln.example"})
	w.declare("", "Fern", record.Domain{Name: "fern.example"})
	w.add(0, "Ida Frost", "ida@gmail.com", "2010-01-01", "2030-01-01")
	w.add(0, "Ida Frost", "ida@kiln.example", "2015-03-10", "2016-02-01", "2020-01-05", "2020-06-10")
	w.add(0, "Ida Frost", "ida@fern.example", "2020-07-20", "2020-09-01")
	w.expect(t, 0, map[record.Day]string{
		"2014-12-09": "", "2014-12-10": "Kiln", "2015-09-01": "Kiln", "2018-01-01": "",
		"2020-07-19": "Kiln", "2020-07-20": "Fern", "2020-11-30": "Fern", "2020-12-01": "",
	})
}

func TestADomainChangesHandsAndMayHaveNoSubdomains(t *testing.T) {
	var w world
	w.declare("gitdm", "Fern", record.Domain{Name: "kiln.example", Exact: true})
	w.declare("gitdm", "Kiln", record.Domain{Name: "kiln.example", Exact: true, Until: "2019-01-01"})
	w.add(0, "Ida Frost", "Ida@Kiln.example", "2018-01-01", "2020-01-01")
	w.add(1, "Max Orr", "max@lab.kiln.example", "2018-01-01")
	w.add(2, "Bo Hale", "bo@lab.kiln.example", "2018-01-01")
	w.expect(t, 0, map[record.Day]string{"2018-12-31": "Kiln", "2019-01-01": "Fern"})
	w.expect(t, 1, map[record.Day]string{"2018-01-01": ""})
}

func TestAPersonsOrAFamilysDomainIsNoEmployer(t *testing.T) {
	var w world
	w.add(0, "Una Vik", "una@vik.example", "2018-01-01")
	w.add(1, "Tor Vik", "tor@vik.example", "2018-01-01")
	w.add(2, "Bo Hale", "me@shed.example", "2018-01-01")
	w.add(3, "bobo", "me@shed.example", "2018-01-01")
	w.add(4, "Max Orr", "max@loft.example", "2018-01-01")
	w.add(4, "maxo", "git@loft.example", "2018-01-01")
	w.add(record.Nobody, "Loft CI", "ci@loft.example", "2018-01-01")
	if periods := affiliation.Derive(w.accounts, w.standings, nil).Periods; len(periods) > 0 {
		t.Errorf("there are the periods %+v", periods)
	}
}

func TestEveryDayGoesToTheFirstGroundThatApplies(t *testing.T) {
	const days = 8
	day := func(n int) record.Day { return record.DayOf(time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC)) }
	type ground struct {
		record.Employment
		rank, number int
	}
	property.Check(t, func(t *rapid.T) {
		var w world
		w.add(0, "Ida Frost", "ida@kiln.example", day(1), day(days))
		var grounds []ground
		if rapid.Bool().Draw(t, "declared") {
			w.declare("", "Kiln", record.Domain{Name: "kiln.example"})
			grounds = append(grounds, ground{Organization: "Kiln", rank: 3})
		}
		for i := range rapid.IntRange(0, 7).Draw(t, "periods") {
			g := ground{record.Employment{Organization: fmt.Sprint("org", i)}, rapid.SampledFrom([]int{0, 1, 2, 4}).Draw(t, "rank"), i}
			step := record.Step{Action: record.Affiliate, Left: []record.Target{{Account: w.accounts[0].ID}}}
			from := rapid.IntRange(0, days).Draw(t, "from")
			if from > 0 && g.rank != 4 {
				g.From = day(from)
			}
			if g.rank != 4 && (rapid.Bool().Draw(t, "ends") || g.rank == 2 && from == 0) {
				g.Until = day(from + rapid.IntRange(1, days).Draw(t, "length"))
			}
			if g.rank == 0 {
				g.Project = rapid.SampledFrom([]string{"a", "b"}).Draw(t, "project")
			} else if g.rank > 1 {
				step.Action, step.Value = record.Enroll, fmt.Sprint("tool", i)
			}
			step.Employments = []record.Employment{g.Employment}
			w.decide(step)
			grounds = append(grounds, g)
		}
		slices.SortFunc(grounds, func(a, b ground) int {
			return cmp.Or(a.rank-b.rank, cmp.Compare(b.From, a.From), cmp.Compare(cmp.Or(a.Until, "9"), cmp.Or(b.Until, "9")), b.number-a.number)
		})
		periods := w.periodsOf(0)
		for n := 1; n <= days; n++ {
			for _, project := range []string{"a", "b", "c"} {
				want := ""
				if first := slices.IndexFunc(grounds, func(g ground) bool {
					return g.From <= day(n) && day(n) < cmp.Or(g.Until, "9") && cmp.Or(g.Project, project) == project
				}); first >= 0 {
					want = grounds[first].Organization
				}
				if got := affiliation.At(periods, project, day(n).Start().Unix()); got != want {
					t.Fatalf("day %d in %s goes to %q, want %q", n, project, got, want)
				}
			}
		}
		for i, a := range periods {
			for _, b := range periods[:i] {
				if a.Project == b.Project && a.From < b.Until && b.From < a.Until {
					t.Fatalf("%+v and %+v overlap", a, b)
				}
			}
		}
	})
}
