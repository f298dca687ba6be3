package store

import (
	"context"
	"slices"
)

// lateIndex would slow the first collection of a history, which has no use for it. It is added
// when it is first needed.
type lateIndex struct {
	name, table, columns string
	hashed               bool // it is for equality on text of any length
}

var (
	// sourceIndex is needed once there are several sources.
	sourceIndex = lateIndex{name: "fact_by_source", table: "fact", columns: "source_id, kind"}
	// timeIndex serves pages of everybody's activity. It is on an expression, so that SQLite takes
	// it for no other query that names a role.
	timeIndex = lateIndex{name: "role_by_time", table: "role", columns: "(name || ''), occurred_at"}
	// personIndexes find one person's rows in the public views of a large database.
	personIndexes = []lateIndex{
		{"account_by_email", "account", "email", true}, {"person_by_user", "person", "user_id", true},
		{"team_member_by_user", "team_member", "user_id", true},
		{"mail_by_sender", "mail", "sender", false}, {"mail_by_sender_email", "mail", "sender_email", true},
		{"ticket_by_reporter", "ticket", "reporter_id", false}, {"ticket_by_closer", "ticket", "closer_id", false},
	}
)

// largeDatabase is how many facts and accounts make a database large.
const largeDatabase = 100_000

// PrepareToServe adds the indexes that only a served database needs, if they are missing. It also
// reads the finder and the resolver's input, so that the first search and decision need not.
func (s *Store) PrepareToServe(ctx context.Context, resolver Resolver) error {
	if _, err := s.finder(ctx); err != nil {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error {
		if err := tx.addIndexes(ctx, append([]lateIndex{timeIndex}, personIndexes...)); err != nil {
			return err
		}
		current, resolved, err := tx.progress(ctx, resolver.Version)
		if err == nil && current == resolved {
			tx.resolved, err = tx.currentFacts(ctx, current)
		}
		return err
	})
}

// indexForSize adds the indexes that the database has grown to need.
func (tx *Tx) indexForSize(ctx context.Context) error {
	var sources, rows int64
	err := tx.one(ctx, []param{&sources, &rows}, `
		SELECT (SELECT count(*) FROM source), COALESCE((SELECT max(id) FROM fact), 0) + COALESCE((SELECT max(id) FROM account), 0)`)
	var needed []lateIndex
	if sources > 1 {
		needed = append(needed, sourceIndex)
	}
	if rows > largeDatabase {
		needed = append(needed, personIndexes...)
	}
	if err != nil || len(needed) == 0 {
		return err
	}
	return tx.addIndexes(ctx, needed)
}

// addIndexes looks first, since IF NOT EXISTS would still wait for PostgreSQL's lock on the table.
func (tx *Tx) addIndexes(ctx context.Context, indexes []lateIndex) error {
	missing, err := tx.missingIndexes(ctx, indexes...)
	if err != nil {
		return err
	}
	for _, index := range missing {
		method := ""
		if index.hashed {
			method = tx.engine.dialect().words.Hashed
		}
		if _, err := tx.exec(ctx, "CREATE INDEX "+index.name+" ON "+index.table+" "+method+" ("+index.columns+")"); err != nil {
			return err
		}
	}
	return nil
}

func (r Reader) missingIndexes(ctx context.Context, indexes ...lateIndex) ([]lateIndex, error) {
	present, err := r.indexes(ctx)
	return slices.DeleteFunc(slices.Clone(indexes), func(index lateIndex) bool { return present[index.name] != "" }), err
}

// indexes returns, by name, the statement that made each index. Those of constraints are left out.
func (r Reader) indexes(ctx context.Context) (map[string]string, error) {
	definitions := map[string]string{}
	var name, definition string
	err := r.each(ctx, []param{&name, &definition}, func() { definitions[name] = definition }, r.engine.dialect().indexes)
	return definitions, err
}
