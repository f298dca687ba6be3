package roster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
)

// History is what the standing imports from SortingHat and gitdm have said, so that another import
// records only what is new.
type History struct {
	individuals map[string]record.Grouping
	enrolled    map[string]*record.Step // by enrollmentKey
	declared    map[declaration]string  // to the organization's folded name
	excluded    map[string]string       // by the folded value
}

// declaration is a name, an alias or a domain as one tool gave it.
type declaration struct {
	tool, name string
	domain     record.Domain
}

// NewHistory reads standing decisions, oldest first.
func NewHistory(decisions []record.Decision) *History {
	h := &History{replayIndividuals(decisions), map[string]*record.Step{}, map[declaration]string{}, map[string]string{}}
	for _, decision := range decisions {
		for i := range decision.Steps {
			switch step := &decision.Steps[i]; {
			case step.Action == record.Enroll:
				h.enrolled[enrollmentKey(step.Value, step.Left)] = step
			case step.Action == record.Declare && step.Organization != nil:
				h.declare(step.Value, *step.Organization)
			case step.Action == record.Exclude:
				h.excluded[record.FoldAddress(step.Value)] = step.Value
			}
		}
	}
	return h
}

func enrollmentKey(tool string, targets []record.Target) string {
	key := []byte(tool)
	for _, target := range targets {
		key = append(append(append(key, 0), target.Account[:]...), target.Address+"\x00"+target.Login...)
	}
	return string(key)
}

// enroll plans a step if the targets' periods are not those imported before.
func (h *History) enroll(plan *Plan, tool string, targets []record.Target, periods []record.Employment) (before []record.Employment, differs bool) {
	key := enrollmentKey(tool, targets)
	if earlier := h.enrolled[key]; earlier != nil {
		before = earlier.Employments
	}
	if slices.EqualFunc(before, periods, record.SamePeriod) {
		return before, false
	}
	plan.Steps = append(plan.Steps, record.Step{Action: record.Enroll, Value: tool, Left: targets, Employments: periods})
	if len(periods) == 0 {
		delete(h.enrolled, key)
	}
	return before, true
}

// declare notes an organization, and reports whether any part of it is news.
func (h *History) declare(tool string, o record.Organization) (news bool) {
	name := record.FoldName(o.Name)
	note := func(d declaration) {
		news, h.declared[d] = news || h.declared[d] != name, name
	}
	for _, alias := range append([]string{o.Name}, o.Aliases...) {
		note(declaration{tool: tool, name: record.FoldName(alias)})
	}
	for _, domain := range o.Domains {
		note(declaration{tool: tool, domain: domain})
		domain.Exact = !domain.Exact
		delete(h.declared, declaration{tool: tool, domain: domain})
	}
	return news
}

func (h *History) planOrganization(plan *Plan, tool string, line int, o record.Organization) {
	action := "add"
	if h.declared[declaration{tool: tool, name: record.FoldName(o.Name)}] != "" {
		action = "update"
	}
	if !h.declare(tool, o) {
		plan.Unchanged++
		return
	}
	parts := []string{o.Name}
	for _, domain := range o.Domains {
		parts = append(parts, domain.Name)
	}
	plan.add(record.Step{Action: record.Declare, Value: tool, Organization: &o}, Change{line, action, "organization", strings.Join(parts, ", ")})
}

// planGitdm compares one of gitdm's files with what was imported before.
func (h *History) planGitdm(file exchange.Gitdm) Plan {
	plan := Plan{Notes: file.Notes}
	for _, o := range file.Organizations {
		h.planOrganization(&plan, file.Tool, o.Line, o.Organization)
	}
	outdated := h.outdatedEntries(file)
	for _, entry := range file.Entries {
		action, id := "add", cmp.Or(entry.Targets[0].Address, "@"+entry.Targets[0].Login)
		var withdrawn []record.Employment
		for _, old := range outdated[entry.Line] {
			before, _ := h.enroll(&plan, file.Tool, old, nil)
			withdrawn = append(withdrawn, before...)
		}
		before, differs := h.enroll(&plan, file.Tool, entry.Targets, entry.Employments)
		switch {
		case !differs && withdrawn == nil:
			plan.Unchanged++
			continue
		case len(entry.Employments) == 0:
			action = "remove"
		case len(before)+len(withdrawn) > 0:
			action = "update"
		}
		plan.Changes = append(plan.Changes, Change{entry.Line, action, id, describePeriods(entry.Employments)})
	}
	return plan
}

// outdatedEntries finds, for each line, the earlier forms of its entry: those that the file no
// longer has, with the same login and one of the same addresses.
func (h *History) outdatedEntries(file exchange.Gitdm) map[int][][]record.Target {
	if len(h.enrolled) == 0 {
		return nil
	}
	pairs := func(targets []record.Target, yield func(pair record.Target)) {
		for _, target := range targets {
			if login := targets[len(targets)-1].Login; login != "" && (target.Address != "" || len(targets) == 1) {
				yield(record.Target{Address: target.Address, Login: login})
			}
		}
	}
	lines, current := map[record.Target]int{}, map[string]bool{}
	for _, entry := range file.Entries {
		current[enrollmentKey(file.Tool, entry.Targets)] = true
		pairs(entry.Targets, func(pair record.Target) { lines[pair] = entry.Line })
	}
	var keys []string
	for key, step := range h.enrolled {
		if step.Value == file.Tool && !current[key] {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	outdated := map[int][][]record.Target{}
	for _, key := range keys {
		targets := h.enrolled[key].Left
		pairs(targets, func(pair record.Target) {
			if line, ok := lines[pair]; ok {
				outdated[line] = append(outdated[line], targets)
			}
		})
	}
	return outdated
}

func describePeriods(periods []record.Employment) string {
	parts := make([]string, len(periods))
	for i, p := range periods {
		if parts[i] = p.Organization; p.From != "" {
			parts[i] += " from " + string(p.From)
		}
		if p.Until != "" {
			parts[i] += " until " + string(p.Until)
		}
	}
	return strings.Join(parts, "; ")
}
