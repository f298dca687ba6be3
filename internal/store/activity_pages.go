package store

import (
	"context"
	"database/sql"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Sorting all of somebody's roles for one page takes seconds. But an index has them in lanes, each
// in order of time: one for each account or, for everybody's, one for each role name. A page is
// read as a window of time that holds only so many roles of any lane, and then wider ones if the
// filters left too few.

// window is a stretch of time, with both of its ends.
type window struct{ from, to int64 }

var allTime = window{math.MinInt64, math.MaxInt64}

func (q ActivityQuery) window() window {
	w := allTime
	if !q.Since.IsZero() {
		w.from = q.Since.Unix()
	}
	if !q.Until.IsZero() {
		w.to = q.Until.Unix() - 1
	}
	if q.After != nil {
		w.to = min(w.to, unix(q.After.At))
	}
	return w
}

// lanes are the values of the column of role that its index begins with.
type lanes struct {
	column string
	values []string // as SQL literals
}

// lanesOf returns the lanes that a query reads, or none if it has no index.
func (r Reader) lanesOf(ctx context.Context, q ActivityQuery) (lanes, error) {
	if q.Accounts == nil {
		l := lanes{column: "(r.name || '')"}
		missing, err := r.missingIndexes(ctx, timeIndex)
		for _, name := range record.RoleNames {
			if len(missing) == 0 && (q.Role == "" || q.Role == name) {
				l.values = append(l.values, "'"+string(name)+"'")
			}
		}
		return l, err
	}
	var f filter
	f.require("a.public_id = ANY(" + f.bind(q.Accounts) + ")")
	if q.Project != "" {
		f.require(`a.stale = 1 OR EXISTS (SELECT 1 FROM tally t JOIN source o ON o.id = t.source_id
			WHERE t.account_id = a.id AND o.project = ` + f.bind(record.Text(q.Project)) + ")")
	}
	ids, err := r.column[string](ctx, "SELECT a.id FROM account a"+f.where(), f.args...)
	return lanes{"r.account_id", append(ids, "0")}, err // so that no accounts still make a lane
}

// Activity lists roles, the newest first.
func (r Reader) Activity(ctx context.Context, q ActivityQuery) iter.Seq2[Activity, error] {
	return func(yield func(Activity, error) bool) {
		q, rest := q, q.window()
		l, err := r.lanesOf(ctx, q)
		for depth := q.Limit; err == nil; depth *= 4 {
			w := rest
			if len(l.values) > 0 && depth > 0 {
				if w.from, err = r.reach(ctx, l, rest, depth); err != nil {
					break
				}
			}
			for activity, err := range r.activityIn(ctx, q, l, w) {
				if q.Limit--; !yield(activity, err) || err != nil || q.Limit == 0 {
					return
				}
			}
			if rest.to = w.from - 1; w.from == rest.from {
				return
			}
		}
		if err != nil {
			yield(Activity{}, err)
		}
	}
}

// reach returns how far back a window can go before some lane has more than depth roles in it.
func (r Reader) reach(ctx context.Context, l lanes, w window, depth int) (int64, error) {
	var from sql.NullInt64
	err := r.one(ctx, []param{&from}, `
		SELECT max((SELECT r.occurred_at FROM role r WHERE `+l.column+` = lane.column1 AND r.occurred_at BETWEEN $1 AND $2
			ORDER BY r.occurred_at DESC LIMIT 1 OFFSET $3))
		FROM (VALUES (`+strings.Join(l.values, "), (")+`)) lane`, w.from, w.to, int64(depth))
	if !from.Valid {
		return w.from, err
	}
	return from.Int64, err
}

// FirstActivity returns the earliest role of each of some accounts that has any, by its id.
func (r Reader) FirstActivity(ctx context.Context, accounts []string) (map[string]Activity, error) {
	all, err := All(r.stream(ctx, (*Activity).fields, "SELECT "+activityColumns+`
		FROM account a CROSS JOIN role r CROSS JOIN fact f JOIN source o ON o.id = f.source_id LEFT JOIN standing s ON s.id = r.account_id
		WHERE a.public_id = ANY($1) AND r.account_id = a.id AND `+countedRole+` AND r.occurred_at = (
			SELECT r.occurred_at FROM role r CROSS JOIN fact f WHERE r.account_id = a.id AND `+countedRole+` ORDER BY r.occurred_at LIMIT 1)
		ORDER BY 3, 4`, accounts))
	first := map[string]Activity{}
	for _, activity := range slices.Backward(all) {
		first[activity.Account] = activity
	}
	return first, err
}
