package whodid

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Employment is a period with one organization, as a curator gives it.
type Employment struct {
	Organization string // its name, an alias or a domain; it need not be declared
	// From and Until are each a day, a month or a year, such as 2024-03-31, 2024-03 or 2024, and are
	// both part of the period. An empty one leaves that end open.
	From, Until string
	Project     string // if the period holds only for work there
}

// Affiliate records that somebody worked for an organization. It corrects the end of a period that
// an earlier decision gave with the same organization, start and project.
func (db *DB) Affiliate(ctx context.Context, by Curator, who string, period Employment) (Decision, error) {
	e, err := period.parse()
	if err != nil {
		return Decision{}, invalid(err)
	}
	if err := db.checkProject(ctx, e.Project); err != nil {
		return Decision{}, err
	}
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		person, targets, err := findPerson(ctx, tx.Reader, who)
		if err != nil {
			return record.Decision{}, err
		}
		register, err := tx.Register(ctx)
		if err != nil {
			return record.Decision{}, err
		}
		name, declared := register.Name(e.Organization)
		if e.Organization = name; !declared && affiliation.IsImpersonal(name) {
			return record.Decision{}, neverAnEmployer(name)
		}
		summary := fmt.Sprintf("%s is affiliated with %s", cmp.Or(person.Name, person.Email, person.Login), e.Organization)
		if when := stated(e).When(); when != "" {
			summary += " " + when
		}
		return saying(record.Step{Action: record.Affiliate, Left: targets, Employments: []record.Employment{e}}, summary), nil
	})
}

func (e Employment) parse() (record.Employment, error) {
	from, _, err := calendarSpan(e.From)
	if err != nil {
		return record.Employment{}, err
	}
	_, until, err := calendarSpan(e.Until)
	if err != nil {
		return record.Employment{}, err
	}
	parsed := record.Employment{Organization: oneLine(e.Organization), From: from, Until: until, Project: e.Project}
	return parsed, parsed.Check()
}

// calendarSpan returns the first day of a day, month or year, and the first day after it.
func calendarSpan(date string) (first, next record.Day, err error) {
	if date = strings.TrimSpace(date); date == "" {
		return "", "", nil
	}
	for _, unit := range []struct {
		layout              string
		years, months, days int
	}{{time.DateOnly, 0, 0, 1}, {"2006-01", 0, 1, 0}, {"2006", 1, 0, 0}} {
		if start, err := time.Parse(unit.layout, date); err == nil && start.Year() >= 1900 && start.Year() < 3000 {
			return record.DayOf(start), record.DayOf(start.AddDate(unit.years, unit.months, unit.days)), nil
		}
	}
	return "", "", fmt.Errorf("%q is not a date; write 2024-03-31, 2024-03 or 2024", date)
}

func oneLine(text string) string { return strings.Join(strings.Fields(record.Text(text)), " ") }

// findPerson returns the one person that a WHO names. The target is the most active account that it
// names, so that after a split what was said holds for one of the two.
func findPerson(ctx context.Context, r store.Reader, who string) (Person, []record.Target, error) {
	m, err := find(ctx, r, who)
	if err != nil {
		return Person{}, nil, err
	}
	if err := m.one(); err != nil {
		return Person{}, nil, err
	}
	people, err := store.All(r.People(ctx, PeopleQuery{IDs: []string{m.accounts[0].Person}}))
	switch {
	case err != nil:
		return Person{}, nil, err
	case m.accounts[0].Kind != Human:
		return Person{}, nil, notHuman(side{m, m.accounts})
	case len(people) == 0:
		return Person{}, nil, conflict(fmt.Errorf("%s could be several people; merge it with one of them first", m.accounts[0].Label()))
	}
	named := m.accounts
	if strings.TrimSpace(who) == people[0].ID {
		if named, err = m.person(ctx, r); err != nil {
			return Person{}, nil, err
		}
	}
	return people[0], []record.Target{{Account: uuid.MustParse(mostActive(named).UUID)}}, nil
}

// Affiliation is one ground for counting a person's work for an organization.
type Affiliation struct {
	Organization string `json:"organization"`
	// From and Until are the first and the last day, and are empty for an open end. For an address,
	// they bound the activity that it decides.
	From    record.Day `json:"from,omitempty"`
	Until   record.Day `json:"until,omitempty"`
	Project string     `json:"project,omitempty"`
	// Rule is project_decision, decision, dated_import, domain, undated_import, shared_domain or work_address.
	Rule     affiliation.Rule `json:"rule"`
	Reason   string           `json:"reason"`
	Decision int64            `json:"decision,omitempty"` // that gave the period or declared the domain
	Undoable bool             `json:"undoable,omitempty"` // the decision says nothing else
}

// When spells the period and the project. It is empty for one that always holds.
func (a Affiliation) When() string {
	var words []string
	for _, part := range [][2]string{{"from ", string(a.From)}, {"until ", string(a.Until)}, {"in the project ", a.Project}} {
		if part[1] != "" {
			words = append(words, part[0]+part[1])
		}
	}
	return strings.Join(words, " ")
}

func stated(e record.Employment) Affiliation {
	return Affiliation{Organization: e.Organization, From: e.From, Until: lastDay(e.Until), Project: e.Project}
}

// lastDay turns an exclusive end into an inclusive one.
func lastDay(until record.Day) record.Day {
	if until == "" {
		return ""
	}
	return record.DayOf(until.Start().AddDate(0, 0, -1))
}

// explainAffiliation adds the person's affiliations and preference.
func (e *Explanation) explainAffiliation(ctx context.Context, r store.Reader) error {
	if e.Affiliations = []Affiliation{}; e.Person == nil {
		return nil
	}
	employments, err := store.All(r.Employments(ctx, []string{e.Person.ID}))
	if err != nil {
		return err
	}
	for _, employment := range employments {
		a := stated(employment.Employment)
		a.Rule, a.Decision, a.Reason = employment.Rule, employment.Decision, "Decided"
		if employment.Tool != "" || employment.Origin != "" {
			a.Reason = "Imported from " + strings.Trim(employment.Tool+", "+employment.Origin, ", ") + ","
		}
		e.Affiliations = append(e.Affiliations, a)
	}
	uses, err := r.AddressUses(ctx, e.Person.ID)
	if err != nil {
		return err
	}
	for _, u := range uses {
		e.Affiliations = append(e.Affiliations, Affiliation{
			Organization: u.Organization, From: record.DayOf(u.First), Until: record.DayOf(u.Last),
			Rule: u.Rule, Decision: u.Decision, Reason: fmt.Sprintf(addressReasons[u.Rule], u.Address),
		})
	}
	slices.SortStableFunc(e.Affiliations, func(a, b Affiliation) int { return a.Rule.Compare(b.Rule) })
	for i := range e.Affiliations {
		if err := e.Affiliations[i].citeDecision(ctx, r); err != nil {
			return err
		}
	}
	e.Preference, err = r.PreferenceOf(ctx, e.Person.ID)
	return err
}

var addressReasons = map[affiliation.Rule]string{
	affiliation.Domain:       "The work was done as %s, whose domain was declared",
	affiliation.SharedDomain: "The work was done as %s, whose domain several people use and nobody has declared",
	affiliation.WorkAddress:  "The work has no work address, but they used %s around that time",
}

// citeDecision ends the reason, with who decided and when.
func (a *Affiliation) citeDecision(ctx context.Context, r store.Reader) error {
	if a.Decision != 0 {
		d, err := logEntry(ctx, r, a.Decision)
		if err != nil {
			return err
		}
		a.Undoable = d.Action == string(record.Affiliate)
		a.Reason += fmt.Sprintf(" by %s on %s (decision %d)", d.By, record.DayOf(d.At), d.Number)
		if d.Reason != "" {
			a.Reason += fmt.Sprintf(": %q", d.Reason)
		}
	}
	a.Reason += "."
	return nil
}
