package testenv

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/store"
)

// Querier is a whodid.DB.
type Querier interface {
	SQL(ctx context.Context, query string, out store.ResultWriter) error
}

// PeopleViews are the public names that show accounts, people and their activity.
var PeopleViews = []string{
	"accounts", "users", "user_accounts", "contributors", "contributors_aliases", "links", "suggestions", "commits", "activity",
}

// Snapshot returns every row of some public views, as sorted lines.
func Snapshot(t testing.TB, db Querier, views ...string) []string {
	t.Helper()
	var all []string
	for _, view := range views {
		for _, line := range Rows(t, db, "SELECT * FROM "+view) {
			all = append(all, view+": "+line)
		}
	}
	slices.Sort(all)
	return all
}

// Rows returns a query's rows, with "|" between the cells and NULL spelled out.
func Rows(t testing.TB, db Querier, query string) []string {
	t.Helper()
	var rows lines
	if err := db.SQL(context.Background(), query, &rows); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return rows
}

type lines []string

func (*lines) Header([]string) error { return nil }

func (l *lines) Row(cells []store.Cell) error {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if texts[i] = cell.Text; cell.Type == store.Null {
			texts[i] = "NULL"
		}
	}
	*l = append(*l, strings.Join(texts, "|"))
	return nil
}
