package store

import (
	"context"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
)

// CellType says how to read a Cell's text.
type CellType uint8

// The types of cell.
const (
	Null CellType = iota
	Text
	Number
)

// Cell is one value of a query's result. The zero value is NULL.
type Cell struct {
	Type CellType
	Text string
}

// TextCell holds text.
func TextCell(text string) Cell { return Cell{Text, record.Text(text)} }

// NumberCell holds an integer.
func NumberCell(number int64) Cell { return Cell{Number, strconv.FormatInt(number, 10)} }

// FloatCell holds a real number. JSON has no infinity or NaN, so those are text.
func FloatCell(number float64) Cell {
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if math.IsInf(number, 0) || math.IsNaN(number) {
		return TextCell(text)
	}
	return Cell{Number, text}
}

// TimeCell holds a time as UTC ISO 8601 text, with the zero time as NULL.
func TimeCell(at time.Time) Cell {
	if at.IsZero() {
		return Cell{}
	}
	return Cell{Text, at.UTC().Format(time.RFC3339Nano)}
}

// ResultWriter takes a query's column names, and then its rows.
type ResultWriter interface {
	Header(names []string) error
	Row(cells []Cell) error
}

var errReadOnly = errors.New("only statements that read are allowed")

// ReadOnly runs one statement that a user wrote, and refuses it if it would write.
func (s *Store) ReadOnly(ctx context.Context, query string, out ResultWriter) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	return errors.Join(s.engine.readOnly(ctx, s.on(conn, conn), query, out), conn.Close())
}

// automationFunction tells whether an address is a bot's, an agent's, a relay's or a list's. Both
// engines get it from the automation rules, the user's included. It is false for NULL.
const automationFunction = "is_automation_email"

// listAddresses selects the addresses of lists, as value. The condition is a prefix of the primary
// key of evidence. The argument qualifies the tables.
const listAddresses = `SELECT e.value FROM %[1]sevidence e
	WHERE e.type = '` + string(record.ListAddress) + `' AND e.account_id = 0 AND e.other_id = 0 AND e.withdrawn = 0
	  AND (SELECT s.disabled FROM %[1]ssource s WHERE s.id = e.source_id) = 0`

func (r Reader) automationRules(ctx context.Context) (*automation.Rules, error) {
	userRules, err := r.UserRules(ctx)
	if err != nil {
		return nil, err
	}
	return automation.Load(userRules)
}
