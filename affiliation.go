package whodid

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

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
