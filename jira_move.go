package whodid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/jira"
	"github.com/whodid/whodid/internal/store"
)

// MoveJira records that one Jira's tickets moved to another, so that a key means the same ticket on
// both. Each is named by its host, by any of its addresses, or by the path of a collected export.
// It is enough that its notifications were collected.
func (db *DB) MoveJira(ctx context.Context, by Curator, from, to string) (Decision, error) {
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		sources, err := tx.Sources(ctx)
		if err != nil {
			return record.Decision{}, err
		}
		sources = slices.DeleteFunc(sources, func(s Source) bool { return s.Kind != jiraKind })
		from, to := jiraHost(sources, from), jiraHost(sources, to)
		if from == "" || to == "" || from == to {
			return record.Decision{}, invalid(errors.New("name two different Jira hosts, the old one first"))
		}
		if err := checkJiraHosts(ctx, tx.Reader, from, to); err != nil {
			return record.Decision{}, err
		}
		return saying(record.Step{Action: record.JiraMove, Value: from + " " + to}, fmt.Sprintf("the Jira at %s moved to %s", from, to)), nil
	})
}

func jiraHost(sources []Source, name string) string {
	path, _ := realPath(name)
	if at := slices.IndexFunc(sources, func(s Source) bool { return s.Location == path }); at >= 0 {
		return sources[at].Host
	}
	return jira.Host(strings.TrimSpace(name))
}

// checkJiraHosts refuses a mistyped host.
func checkJiraHosts(ctx context.Context, r store.Reader, hosts ...string) error {
	known, err := r.JiraHosts(ctx)
	if err != nil {
		return err
	}
	for _, host := range hosts {
		if !slices.Contains(known, host) {
			return notFound(fmt.Errorf("nothing was collected from a Jira at %s; the known hosts are %q", host, known))
		}
	}
	return nil
}

// contradictoryMoves returns each set of moves that sends a host to two places, or in a circle.
func contradictoryMoves(decisions []record.Decision) (found [][]*record.Decision) {
	type move struct {
		to       string
		decision *record.Decision
	}
	moves := map[string]move{} // by the old host; it never holds a circle
	for i, d := range decisions {
		for _, step := range d.Steps {
			from, to, _ := strings.Cut(step.Value, " ")
			chain, end := []*record.Decision{&decisions[i]}, to
			for ; end != from && moves[end].to != ""; end = moves[end].to {
				chain = append(chain, moves[end].decision)
			}
			switch earlier, moved := moves[from]; {
			case moved && earlier.to != to:
				found = append(found, []*record.Decision{earlier.decision, &decisions[i]})
			case end == from:
				found = append(found, chain)
			default:
				moves[from] = move{to, &decisions[i]}
			}
		}
	}
	return found
}
