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
		if err := checkMove(ctx, tx.Reader, from, to); err != nil {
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

// checkMove refuses a mistyped host, and a move that contradicts the standing ones.
func checkMove(ctx context.Context, r store.Reader, from, to string) error {
	known, err := r.JiraHosts(ctx)
	if err != nil {
		return err
	}
	for _, host := range []string{from, to} {
		if !slices.Contains(known, host) {
			return notFound(fmt.Errorf("nothing was collected from a Jira at %s; the known hosts are %q", host, known))
		}
	}
	moves, err := r.JiraMoves(ctx)
	if err != nil {
		return err
	}
	if moves[from] != "" {
		return conflict(fmt.Errorf("%s has already moved to %s; undo that first", from, moves[from]))
	}
	if end, _ := moves.Destination(to); end == from {
		return conflict(fmt.Errorf("%s has moved to %s, so not the other way; undo that first", to, from))
	}
	return nil
}
