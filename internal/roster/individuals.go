package roster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// individuals is SortingHat's registry as far as it was imported.
type individuals struct {
	byID   map[string]record.Grouping
	owners map[string]string // from an identity's id to its individual's
}

func replayIndividuals(decisions []record.Decision) map[string]record.Grouping {
	s := individuals{map[string]record.Grouping{}, map[string]string{}}
	for i := range decisions {
		for _, step := range decisions[i].Steps {
			if step.Action == record.SetIndividual && step.Individual != nil {
				s.set(record.Grouping{Individual: step.Individual, Decision: &decisions[i]})
			} else if step.Action == record.RetireIndividual {
				delete(s.byID, step.Value)
			}
		}
	}
	return s.byID
}

// set takes the identities from whoever had them. An individual that loses its last one was merged away.
func (s individuals) set(g record.Grouping) {
	for _, identity := range g.Identities {
		if former, ok := s.byID[s.owners[identity.ID]]; ok && former.ID != g.ID {
			rest := *former.Individual
			rest.Identities = slices.DeleteFunc(slices.Clone(rest.Identities), func(own record.Identity) bool { return own.ID == identity.ID })
			if s.byID[rest.ID] = (record.Grouping{Individual: &rest, Decision: former.Decision}); len(rest.Identities) == 0 && len(former.Identities) > 0 {
				delete(s.byID, rest.ID)
			}
		}
		s.owners[identity.ID] = g.ID
	}
	s.byID[g.ID] = g
}

const sortingHat = string(record.SortingHat)

// planRegistry compares a SortingHat registry with what was imported before. Origin is what its
// periods cite. With replace, it retires the individuals that are not listed.
func (h *History) planRegistry(registry record.Registry, origin string, replace bool) (Plan, error) {
	if replace && len(registry.People) == 0 {
		return Plan{}, errNoRows("individuals")
	}
	plan := Plan{Notes: registry.Notes}
	for _, organization := range registry.Organizations {
		h.planOrganization(&plan, sortingHat, 0, organization)
	}
	for _, value := range registry.Exclusions {
		if folded := record.FoldAddress(value); h.excluded[folded] != "" {
			plan.Unchanged++
		} else {
			h.excluded[folded] = value
			plan.add(record.Step{Action: record.Exclude, Value: value}, Change{0, "add", "exclusion", value})
		}
	}
	unlisted, listed := maps.Clone(h.individuals), map[string]bool{}
	for i := range registry.People {
		h.planIndividual(&plan, &registry.People[i], origin)
		delete(unlisted, registry.People[i].ID)
		for _, identity := range registry.People[i].Identities {
			listed[identity.ID] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(unlisted)) {
		// One whose identities all are somebody else's now was merged away.
		old := unlisted[id].Individual
		if replace || len(old.Identities) > 0 && !slices.ContainsFunc(old.Identities, func(i record.Identity) bool { return !listed[i.ID] }) {
			plan.add(record.Step{Action: record.RetireIndividual, Value: id}, Change{0, "retire", id, describeIndividual(old)})
			h.enroll(&plan, sortingHat, headOf(old), nil)
		}
	}
	return plan, nil
}

func headOf(individual *record.Individual) []record.Target {
	return []record.Target{{Account: individual.Members()[0].Key().UUID()}}
}

func (h *History) planIndividual(plan *Plan, person *record.Enrolled, origin string) {
	individual, earlier := &person.Individual, h.individuals[person.ID].Individual
	var changed differences
	if earlier == nil || !earlier.Equal(individual) {
		plan.Steps = append(plan.Steps, record.Step{Action: record.SetIndividual, Individual: individual})
		if earlier != nil {
			changed = individualDifferences(earlier, individual)
		}
	}
	head := headOf(individual)
	if earlier != nil && headOf(earlier)[0] != head[0] {
		h.enroll(plan, sortingHat, headOf(earlier), nil)
	}
	periods := slices.Clone(person.Employments)
	for i := range periods {
		periods[i].Origin = origin + ", individual " + individual.ID
	}
	if before, differs := h.enroll(plan, sortingHat, head, periods); differs {
		changed.compare("enrollments", describePeriods(before), describePeriods(periods))
	}
	switch {
	case earlier == nil:
		plan.Changes = append(plan.Changes, Change{0, "add", individual.ID, describeIndividual(individual)})
	case len(changed) > 0:
		plan.Changes = append(plan.Changes, Change{0, "update", individual.ID, describeIndividual(individual) + ": " + changed.String()})
	default:
		plan.Unchanged++
	}
}

func describeIndividual(i *record.Individual) string {
	text := describe(i.Name, i.Email)
	if text == "" && len(i.Identities) > 0 {
		text = describe(cmp.Or(i.Identities[0].Name, i.Identities[0].Username), i.Identities[0].Email)
	}
	return text
}

func individualDifferences(before, after *record.Individual) (changed differences) {
	changed.compare("name", before.Name, after.Name)
	changed.compare("email", before.Email, after.Email)
	changed.compare("bot", fmt.Sprint(before.Bot), fmt.Sprint(after.Bot))
	changed.compare("locked", fmt.Sprint(before.Locked), fmt.Sprint(after.Locked))
	if before.Traits != after.Traits {
		changed = append(changed, "gender or country")
	}
	if !slices.Equal(before.Identities, after.Identities) {
		changed = append(changed, fmt.Sprintf("identities (%d before, %d now)", len(before.Identities), len(after.Identities)))
	}
	return changed
}
