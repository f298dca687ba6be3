package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
)

// Grouping is what the counts of work are split by. The zero value splits nothing.
type Grouping string

// The groupings.
const (
	ByProject Grouping = "project"
	BySource  Grouping = "source"
	ByMonth   Grouping = "month"
	// ByOrganization and ByTeam split by who had a role, so an activity counts for each group that took part.
	ByOrganization Grouping = "organization"
	ByTeam         Grouping = "team"
)

// The groups of work without an organization, and of work without a team.
const (
	NoOrganization = "(unknown)"
	NoTeam         = "(no team)"
)

// Groupings lists every Grouping but the zero one.
var Groupings = []Grouping{ByProject, BySource, ByMonth, ByOrganization, ByTeam}

// line is who a row of the report is about.
type line int8

const (
	people line = iota
	unlinked
	bots
	agents
	relays
	placeholders
	deleted
	nobody
	total
)

var (
	lineNames = [...]string{"people", "unlinked", "bots", "agents", "relays", "placeholders", "deleted", "not recorded", "total"}
	kindLines = map[record.Kind]line{
		record.Bot: bots, record.Agent: agents, record.Relay: relays, record.Placeholder: placeholders, record.Deleted: deleted,
	}
)

func lineOf(account Account) line {
	if account.Person != 0 {
		return people
	}
	return cmp.Or(kindLines[account.Kind], unlinked)
}

// Count is the work of one sort of contributor in one group. An activity counts once in each.
type Count struct {
	Group string `json:"group"`
	Who   string `json:"who"`
	// Contributors counts people on their line, and accounts on the others.
	Contributors int                         `json:"contributors"`
	Activities   int                         `json:"activities"`
	Kinds        map[record.ActivityKind]int `json:"kinds"`
}

// Coverage says how much of a source's activity has a person.
type Coverage struct {
	Source     string  `json:"source"`
	Activities int     `json:"activities"`
	Attributed int     `json:"attributed"`
	Share      float64 `json:"share"`
	// Rules splits Attributed by match method, and Others splits the rest by who did it.
	Rules     map[string]int `json:"rules"`
	Others    map[string]int `json:"others"`
	People    int            `json:"people"`
	Elsewhere int            `json:"also_elsewhere"` // those of People who are also seen in another source
}

// Counter counts Work.
type Counter struct {
	Directory
	by   Grouping
	role record.RoleName

	cells    map[cellKey]*cell
	coverage map[int64]*Coverage
	seen     map[presence]bool
	roles    []Role
}

type cellKey struct {
	group string
	line  line
}

type cell struct {
	contributors map[int64]bool
	kinds        map[record.ActivityKind]int
	activities   int
	last         int64 // the Work that was last counted
}

type presence struct{ person, source int64 }

// NewCounter returns a counter of one role, or with none of all that are work.
func NewCounter(directory Directory, by Grouping, role record.RoleName) *Counter {
	c := &Counter{
		Directory: directory, by: by, role: role,
		cells: map[cellKey]*cell{}, coverage: map[int64]*Coverage{}, seen: map[presence]bool{},
	}
	for id, source := range directory.Sources {
		c.coverage[id] = &Coverage{Source: source.Name, Rules: map[string]int{}, Others: map[string]int{}}
	}
	return c
}

// Add counts an activity.
func (c *Counter) Add(work *Work) {
	c.roles = c.roles[:0]
	for _, role := range work.Roles {
		if role.Name == c.role || c.role == "" && c.isWork(role) {
			c.roles = append(c.roles, role)
		}
	}
	if len(work.Roles) == 0 && c.role == "" {
		c.count(work, Role{At: work.At}, nobody, 0)
		c.cover(work, nobody, "")
	}
	if len(c.roles) == 0 {
		return
	}
	for _, role := range c.roles {
		account := c.Accounts[role.Account]
		c.count(work, role, lineOf(account), cmp.Or(account.Person, role.Account))
		if account.Person != 0 {
			c.seen[presence{account.Person, work.Source}] = true
		}
	}
	lead := c.Accounts[c.lead(c.roles).Account]
	c.cover(work, lineOf(lead), lead.Method)
}

func (c *Counter) count(work *Work, role Role, who line, contributor int64) {
	var teams []string
	if c.by == ByTeam {
		teams = c.Teams[c.Accounts[role.Account].Person]
	}
	for _, team := range teams {
		c.countIn(team, work, who, contributor)
	}
	if len(teams) == 0 {
		c.countIn(c.group(work, role), work, who, contributor)
	}
}

func (c *Counter) countIn(group string, work *Work, who line, contributor int64) {
	for _, key := range []cellKey{{group, who}, {group, total}} {
		counts := c.cells[key]
		if counts == nil {
			counts = &cell{contributors: map[int64]bool{}, kinds: map[record.ActivityKind]int{}}
			c.cells[key] = counts
		}
		if contributor != 0 {
			counts.contributors[contributor] = true
		}
		if counts.last != work.ID {
			counts.last = work.ID
			counts.activities++
			counts.kinds[work.Kind]++
		}
	}
}

func (c *Counter) group(work *Work, role Role) string {
	switch at := role.At; c.by {
	case ByOrganization:
		return cmp.Or(affiliation.At(c.Affiliations[role.Account], c.Sources[work.Source].Project, at), NoOrganization)
	case ByTeam:
		return NoTeam
	case ByProject:
		return c.Sources[work.Source].Project
	case BySource:
		return c.Sources[work.Source].Name
	case ByMonth:
		// A commit that was applied in a later month than it was written still counts once.
		if work.Kind == record.Commit && len(c.roles) > 0 {
			at = c.lead(c.roles).At
		}
		if at == 0 {
			return "undated"
		}
		return time.Unix(at, 0).UTC().Format("2006-01")
	}
	return "all"
}

func (c *Counter) cover(work *Work, who line, method string) {
	coverage := c.coverage[work.Source]
	if coverage.Activities++; who == people {
		coverage.Attributed++
		coverage.Rules[method]++
	} else {
		coverage.Others[lineNames[who]]++
	}
}

// Counts returns the counts by group, each with its people first and its total last. The
// busiest organization or team comes first, and the work without one last.
func (c *Counter) Counts() []Count {
	weight := func(group string) int {
		if c.by != ByOrganization && c.by != ByTeam || group == NoOrganization || group == NoTeam {
			return 0
		}
		return c.cells[cellKey{group, total}].activities
	}
	keys := slices.SortedFunc(maps.Keys(c.cells), func(a, b cellKey) int {
		return cmp.Or(weight(b.group)-weight(a.group), cmp.Compare(a.group, b.group), cmp.Compare(a.line, b.line))
	})
	counts := make([]Count, len(keys))
	for i, key := range keys {
		cell := c.cells[key]
		counts[i] = Count{key.group, lineNames[key.line], len(cell.contributors), cell.activities, cell.kinds}
	}
	return counts
}

// Coverage returns the coverage of each source with activity, by name, and how many people are seen in several.
func (c *Counter) Coverage() (coverage []Coverage, inSeveral int) {
	sources := map[int64]int{}
	for at := range c.seen {
		if sources[at.person]++; sources[at.person] == 2 {
			inSeveral++
		}
	}
	people, elsewhere := map[int64]int{}, map[int64]int{}
	for at := range c.seen {
		if people[at.source]++; sources[at.person] > 1 {
			elsewhere[at.source]++
		}
	}
	for _, id := range c.sourcesInOrder() {
		one := *c.coverage[id]
		one.Share, one.People, one.Elsewhere = share(one.Attributed, one.Activities), people[id], elsewhere[id]
		if one.Activities > 0 {
			coverage = append(coverage, one)
		}
	}
	return coverage, inSeveral
}

func (d Directory) sourcesInOrder() []int64 {
	return slices.SortedFunc(maps.Keys(d.Sources), func(a, b int64) int {
		return cmp.Compare(d.Sources[a].Name, d.Sources[b].Name)
	})
}
