package roster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
)

// Change is one thing that an import does.
type Change struct {
	Line   int    `json:"line"`   // in the file; 0 for what follows from a missing line
	Action string `json:"action"` // add, update, retire, remove, link or unlink
	ID     string `json:"id"`
	Detail string `json:"detail"`
}

// Plan is what importing a file would record.
type Plan struct {
	Steps     []record.Step
	Changes   []Change
	Unchanged int // rows
	Notes     []string
}

func (p *Plan) add(step record.Step, change Change) {
	p.Steps, p.Changes = append(p.Steps, step), append(p.Changes, change)
}

func errNoRows(what string) error {
	return exchange.Errorf(0, "", "the file has no rows, and replacing with it would retire all %s", what)
}

// planUsers compares users.csv with the roster. With replace, it retires the users not listed.
func (d *Directory) planUsers(rows []exchange.UserRow, replace bool) (Plan, error) {
	if replace && len(rows) == 0 {
		return Plan{}, errNoRows("users")
	}
	var plan Plan
	unlisted := maps.Clone(d.Users)
	for _, row := range rows {
		if err := d.checkTeams(row); err != nil {
			return Plan{}, err
		}
		delete(unlisted, row.ID)
		if earlier := d.Users[row.ID]; earlier == nil {
			d.planNewUser(&plan, row)
		} else {
			d.planKnownUser(&plan, row, *earlier)
		}
	}
	if replace {
		for _, id := range slices.Sorted(maps.Keys(unlisted)) {
			plan.add(record.Step{Action: record.RetireUser, Value: id}, Change{0, "retire", id, describe(unlisted[id].Name, unlisted[id].Email)})
		}
	}
	return plan, nil
}

func (r *Roster) checkTeams(row exchange.UserRow) error {
	for _, id := range row.Teams {
		switch {
		case r.Teams[id].ID != "":
		case strings.ContainsAny(id, ", |"):
			return exchange.Errorf(row.Line, "TeamIds", "unknown team %q: separate teams with a semicolon", id)
		default:
			return exchange.Errorf(row.Line, "TeamIds", "unknown team %q: import the teams first", id)
		}
	}
	return nil
}

// planNewUser passes over an exported row for someone who is not on the roster, unless it was
// edited: then that person joins the roster under the id they have.
func (d *Directory) planNewUser(plan *Plan, row exchange.UserRow) {
	user := row.Over(nil)
	known := d.user(row.ID)
	if known != nil {
		person := known.Person
		if user.Equal(&record.RosterUser{ID: row.ID, Name: strings.TrimSpace(person.Name), Email: strings.TrimSpace(person.Email)}) {
			plan.Unchanged++
			return
		}
		if d.listed(person) {
			plan.Unchanged++
			plan.Notes = append(plan.Notes, fmt.Sprintf("line %d is left out: %s has since become the user %s", row.Line, row.ID, person.UserID))
			return
		}
	}
	label := describe(user.Name, user.Email)
	plan.add(record.Step{Action: record.SetUser, User: user}, Change{row.Line, "add", row.ID, label})
	if known != nil {
		entry := record.Target{Account: record.RosterKey(row.ID).UUID(), Label: label}
		plan.Steps = append(plan.Steps, record.Step{Action: record.Assign, Value: row.ID, Left: []record.Target{known.target()},
			Right: []record.Target{entry}, Apart: d.apartBefore(known.UUID)})
	}
}

func (d *Directory) planKnownUser(plan *Plan, row exchange.UserRow, earlier record.RosterUser) {
	earlier.Teams = d.TeamsOf(&earlier)
	user := row.Over(&earlier)
	if user.Equal(&earlier) {
		plan.Unchanged++
		return
	}
	var changed differences
	changed.compare("name", earlier.Name, user.Name)
	changed.compare("email", earlier.Email, user.Email)
	for i, field := range []string{"teams", "emails", "GitHub", "GitLab", "Azure", "Jira"} {
		changed.compare(field, strings.Join(*earlier.Lists()[i], ";"), strings.Join(*user.Lists()[i], ";"))
	}
	plan.add(record.Step{Action: record.SetUser, User: user}, Change{row.Line, "update", row.ID, changed.String()})
}

type differences []string

func (d differences) String() string { return strings.Join(d, ", ") }

func (d *differences) compare(field, before, after string) {
	if before != after {
		*d = append(*d, fmt.Sprintf("%s %q to %q", field, before, after))
	}
}

// PlanTeams compares teams.csv with the teams. With replace, it retires those not listed.
func (r *Roster) PlanTeams(rows []exchange.TeamRow, replace bool) (Plan, error) {
	if replace && len(rows) == 0 {
		return Plan{}, errNoRows("teams")
	}
	var plan Plan
	after := map[string]record.Team{}
	if !replace {
		maps.Copy(after, r.Teams)
	}
	for _, row := range rows {
		earlier, known := r.Teams[row.ID]
		earlier.Parent = r.Teams[earlier.Parent].ID
		team := row.Over(earlier)
		after[row.ID] = team
		step := record.Step{Action: record.SetTeam, Team: &team}
		switch {
		case !known:
			plan.add(step, Change{row.Line, "add", row.ID, team.Name})
		case team != earlier:
			plan.add(step, Change{row.Line, "update", row.ID, teamDifferences(earlier, team)})
		default:
			plan.Unchanged++
		}
	}
	for _, team := range r.TeamRows() {
		if after[team.ID].ID == "" {
			plan.add(record.Step{Action: record.RetireTeam, Value: team.ID}, Change{0, "retire", team.ID, team.Name})
		}
	}
	return plan, checkParents(rows, after)
}

func teamDifferences(before, after record.Team) string {
	var changed differences
	changed.compare("name", before.Name, after.Name)
	changed.compare("alias", before.Alias, after.Alias)
	changed.compare("parent", before.Parent, after.Parent)
	changed.compare("sorting index", fmt.Sprint(before.SortingIndex), fmt.Sprint(after.SortingIndex))
	return changed.String()
}

func checkParents(rows []exchange.TeamRow, teams map[string]record.Team) error {
	walkedFrom := map[string]string{}
	for _, row := range rows {
		if parent := teams[row.ID].Parent; parent != "" && teams[parent].ID == "" {
			return exchange.Errorf(row.Line, "ParentId", "unknown team %q", parent)
		}
		var path []string
		id := row.ID
		for ; id != "" && walkedFrom[id] == ""; id = teams[id].Parent {
			walkedFrom[id], path = row.ID, append(path, id)
		}
		if start := slices.Index(path, id); start >= 0 {
			cycle := path[start:]
			if at := slices.IndexFunc(rows, func(r exchange.TeamRow) bool { return slices.Contains(cycle, r.ID) }); at >= 0 {
				row = rows[at]
			}
			return exchange.Errorf(row.Line, "ParentId", "the teams form a cycle: %s", strings.Join(append(cycle, id), " > "))
		}
	}
	return nil
}
