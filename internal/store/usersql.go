package store

import (
	"context"
	"errors"
	"math"
	"strconv"
	"time"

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
	if err = s.lendAutomationFunction(ctx, conn, query); err == nil {
		err = s.engine.readOnly(ctx, conn, query, out)
	}
	return errors.Join(err, conn.Close())
}
