package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/ticket"
)

// ticketProject is a project as far as tickets depend on it.
type ticketProject struct {
	name    string
	basis   string  // changes whenever its tickets could
	sources []int64 // those that can hold issues or mail
	git     []int64 // those whose commits can cite its Jira's tickets
	jira    bool
	moves   ticket.Moves
}

// JiraMoves returns the declared moves between Jira hosts.
func (r Reader) JiraMoves(ctx context.Context) (ticket.Moves, error) {
	decisions, err := r.StandingDecisions(ctx, record.JiraMove)
	moves := ticket.Moves{}
	for _, decision := range decisions {
		for _, step := range decision.Steps {
			from, to, _ := strings.Cut(step.Value, " ")
			moves[from] = to
		}
	}
	return moves, err
}

// ticketProjects returns, by name, the projects that can have tickets.
func (r Reader) ticketProjects(ctx context.Context) (map[string]*ticketProject, error) {
	projects := map[string]*ticketProject{}
	var name, kind string
	var id, revision int64
	err := r.each(ctx, []param{&name, &kind, &id, &revision}, func() {
		p := projects[name]
		if kind != string(record.Git) {
			if p == nil {
				p = &ticketProject{name: name}
				projects[name] = p
			}
			p.sources, p.jira = append(p.sources, id), p.jira || kind == string(record.Jira)
		} else {
			p.git = append(p.git, id)
		}
		p.basis += fmt.Sprintf("%d.%d ", id, revision)
	}, `SELECT project, kind, id, revision FROM source
		WHERE disabled = 0 AND (kind IN ('github', 'gitlab', 'jira', 'mail')
			OR kind = 'git' AND project IN (SELECT project FROM source WHERE kind = 'jira' AND disabled = 0))
		ORDER BY kind = 'git', id`)
	if err != nil || len(projects) == 0 {
		return nil, err
	}
	moves, err := r.JiraMoves(ctx)
	for _, p := range projects {
		p.moves, p.basis = moves, fmt.Sprint(p.basis, moves, ticket.Version)
	}
	return projects, err
}

// staleTickets lists the projects whose tickets are behind their facts. One that has lost its last
// source has no basis.
func (r Reader) staleTickets(ctx context.Context) ([]*ticketProject, error) {
	projects, err := r.ticketProjects(ctx)
	if err != nil {
		return nil, err
	}
	var stale []*ticketProject
	var name, basis string
	err = r.each(ctx, []param{&name, &basis}, func() {
		if p := projects[name]; p == nil {
			stale = append(stale, &ticketProject{name: name})
		} else if p.basis == basis {
			delete(projects, name)
		}
	}, "SELECT project, basis FROM ticket_basis")
	for _, name := range sortedKeys(projects) {
		stale = append(stale, projects[name])
	}
	return stale, err
}

// deriveTickets brings the tickets of every project whose facts changed up to date.
func (tx *Tx) deriveTickets(ctx context.Context) error {
	stale, err := tx.staleTickets(ctx)
	if err != nil {
		return err
	}
	for _, project := range stale {
		if err := tx.deriveProject(ctx, project); err != nil {
			return fmt.Errorf("deriving the tickets of the project %s: %w", project.name, err)
		}
	}
	return nil
}

// claimsPerBatch is about how many issues, comments and mails are in memory at a time.
const claimsPerBatch = 2000

func (tx *Tx) deriveProject(ctx context.Context, project *ticketProject) error {
	groups, err := tx.groupClaims(ctx, project)
	if err != nil {
		return err
	}
	batches := groups.Batches(claimsPerBatch)
	tables, err := tx.syncTickets(ctx, project.name)
	if err != nil {
		return err
	}
	var moves []ticket.Tie
	citable := citableTickets{}
	for batch := range batches {
		claims, err := tx.loadClaims(ctx, project, batch, groups.MayHoldCopies())
		if err != nil {
			return err
		}
		result := ticket.Derive(claims.Claims)
		if err := tables.put(ctx, claims, result); err != nil {
			return err
		}
		if moves = append(moves, result.Ties...); len(project.git) > 0 {
			citable.add(result.Rows)
		}
	}
	if err := tables.finish(ctx); err != nil {
		return err
	}
	if err := tx.saveTicketTies(ctx, project, moves, citable); err != nil {
		return err
	}
	if _, err := tx.exec(ctx, "DELETE FROM ticket_basis WHERE project = $1", project.name); err != nil || project.basis == "" {
		return err
	}
	_, err = tx.exec(ctx, "INSERT INTO ticket_basis VALUES ($1, $2)", project.name, project.basis)
	return err
}

// JiraHosts lists the Jira hosts that sources, accounts or notifications name.
func (r Reader) JiraHosts(ctx context.Context) ([]string, error) {
	return r.column[string](ctx, `
		SELECT host FROM source WHERE kind = 'jira' AND host <> '' UNION SELECT host FROM account WHERE system = 'jira'
		UNION SELECT notice_host FROM mail WHERE notice_key <> '' AND notice_host <> '' ORDER BY 1`)
}
