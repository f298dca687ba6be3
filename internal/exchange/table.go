package exchange

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/limit"
)

const (
	headBytes  = 64 << 10 // the header must lie within this much of the file
	titleLines = 50       // and below at most this many other lines
	maxRowMiB  = 1
	separators = ",;\t|"
)

// Column is a column that a format knows. Headers match whatever their case, spaces and punctuation.
type Column struct {
	Name     string
	Aliases  []string
	Required bool
}

// Error is a fault in a file, with its place.
type Error struct {
	Line   int    // from 1; 0 for the whole file
	Column string // empty for the whole line
	Err    error
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return e.Err.Error()
	case e.Column == "":
		return fmt.Sprintf("line %d: %v", e.Line, e.Err)
	}
	return fmt.Sprintf("line %d, column %s: %v", e.Line, e.Column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error.
func Errorf(line int, column, format string, args ...any) error {
	return &Error{Line: line, Column: column, Err: fmt.Errorf(format, args...)}
}

// Table is the reader of all CSV input. It finds the separator and the header, and skips titles,
// blank rows and repeats of the header.
type Table struct {
	in      *csv.Reader
	row     *limit.Reader // under in
	columns []Column
	header  []string
	places  []int // for each column, its position in the header or -1
	skipped int   // lines above the header
}

// Row is a line of a Table.
type Row struct {
	Line  int
	Cells []string // trimmed, in the order of the Table's columns; reused by the next row
}

// NewTable reads up to the first line that has all the required columns.
func NewTable(r io.Reader, columns []Column) (*Table, error) {
	return newTable(decoded(r), columns)
}

func newTable(text *bufio.Reader, columns []Column) (*Table, error) {
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := refuseOtherFormats(head); err != nil {
		return nil, err
	}
	t := &Table{columns: columns}
	offset, separator, err := t.findHeader(head)
	if err != nil {
		return nil, err
	}
	if _, err := text.Discard(offset); err != nil {
		return nil, err
	}
	t.row = limit.NewReader(text, "the row", maxRowMiB)
	t.in = newCSVReader(t.row, separator)
	t.in.ReuseRecord = true
	return t, nil
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	in := csv.NewReader(r)
	in.Comma, in.FieldsPerRecord, in.TrimLeadingSpace = separator, -1, separator != '\t'
	return in
}

func refuseOtherFormats(head []byte) error {
	switch {
	case len(bytes.TrimSpace(head)) == 0:
		return Errorf(0, "", "the file is empty")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.IndexByte(head, 0) >= 0:
		return Errorf(0, "", "the file is not UTF-8 text: save it as CSV UTF-8")
	}
	return nil
}

// findHeader returns where the header starts. Failing that, it names what the likeliest line lacks.
func (t *Table) findHeader(head []byte) (offset int, separator rune, err error) {
	fewest, likeliest := t.missing(t.locate(nil)), 0
	for line := range bytes.Lines(head) {
		for _, separator := range separators {
			cells, _ := newCSVReader(bytes.NewReader(line), separator).Read() // a title need not be CSV
			places := t.locate(cells)
			missing := t.missing(places)
			if len(missing) == 0 {
				t.header, t.places = cells, places
				return offset, separator, t.refuseRepeatedColumns()
			}
			if len(missing) < len(fewest) {
				fewest, likeliest = missing, t.skipped+1
			}
		}
		offset += len(line)
		if t.skipped++; t.skipped > titleLines {
			break
		}
	}
	if likeliest == 0 {
		return 0, 0, Errorf(0, "", "found no header line with the columns %s in the first %d lines and %d KiB", strings.Join(fewest, ", "), titleLines, headBytes>>10)
	}
	return 0, 0, Errorf(likeliest, "", "the header has no column %s", strings.Join(fewest, " and no column "))
}

func (t *Table) locate(header []string) []int {
	places := make([]int, len(t.columns))
	for i, column := range t.columns {
		places[i] = slices.IndexFunc(header, column.matches)
	}
	return places
}

func (t *Table) missing(places []int) (names []string) {
	for i, column := range t.columns {
		if column.Required && places[i] < 0 {
			names = append(names, column.Name)
		}
	}
	return names
}

func (t *Table) refuseRepeatedColumns() error {
	for i, column := range t.columns {
		if slices.ContainsFunc(t.header[t.places[i]+1:], column.matches) {
			return Errorf(t.skipped+1, column.Name, "the header has this column twice")
		}
	}
	return nil
}

func (c Column) matches(heading string) bool {
	heading = foldHeading(heading)
	return heading == foldHeading(c.Name) ||
		slices.ContainsFunc(c.Aliases, func(alias string) bool { return heading == foldHeading(alias) })
}

func foldHeading(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// Has reports whether the file has a column, given by its position among the Table's.
func (t *Table) Has(column int) bool { return t.places[column] >= 0 }

// Rows yields the rows, and stops after an error.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		row := Row{Cells: make([]string, len(t.columns))}
		for {
			t.row.Renew()
			cells, err := t.in.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(Row{}, t.place(err, row.Line))
				return
			}
			if !slices.ContainsFunc(cells, isFilled) || slices.Equal(cells, t.header) {
				continue
			}
			line, _ := t.in.FieldPos(0)
			row.Line = t.skipped + line
			if err := t.fill(row, cells); !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (t *Table) place(err error, lastLine int) error {
	if _, ok := errors.AsType[*limit.Error](err); ok {
		return Errorf(0, "", "after line %d: %w; is a double quote left open?", max(lastLine, t.skipped+1), err)
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return &Error{Line: t.skipped + syntax.StartLine, Err: syntax.Err}
	}
	return err
}

func (t *Table) fill(row Row, cells []string) error {
	for i, cell := range cells {
		if i >= len(t.header) && isFilled(cell) {
			return Errorf(row.Line, t.header[len(t.header)-1],
				"%q follows the last column: a value that contains %q must be in double quotes", cell, t.in.Comma)
		}
	}
	for i, place := range t.places {
		row.Cells[i] = ""
		switch {
		case place >= len(cells) && t.columns[i].Required:
			return Errorf(row.Line, t.columns[i].Name, "the line ends before this column")
		case place < 0 || place >= len(cells):
		case !utf8.ValidString(cells[place]) || strings.IndexByte(cells[place], 0) >= 0:
			return Errorf(row.Line, t.columns[i].Name, "%q is not UTF-8 text: save the file as CSV UTF-8", cells[place])
		default:
			row.Cells[i] = strings.TrimSpace(unguard(strings.TrimSpace(cells[place])))
		}
	}
	return nil
}
