// Package exchange reads and writes other tools' file formats. It knows no database.
package exchange

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CSVWriter writes CSV in which no cell is a formula to a spreadsheet. It puts an apostrophe
// before such a cell, and Table takes that off again.
type CSVWriter struct {
	out   *csv.Writer
	cells []string
}

// NewCSVWriter returns a buffered writer of comma-separated lines that end in LF.
func NewCSVWriter(w io.Writer) *CSVWriter {
	return &CSVWriter{out: csv.NewWriter(w)}
}

// Write adds a row. It neither changes nor keeps cells.
func (w *CSVWriter) Write(cells []string) error {
	w.cells = w.cells[:0]
	for _, cell := range cells {
		if needsGuard(cell) {
			cell = "'" + cell
		}
		w.cells = append(w.cells, cell)
	}
	return w.out.Write(w.cells)
}

// Flush writes what is buffered and reports any error so far.
func (w *CSVWriter) Flush() error {
	w.out.Flush()
	return w.out.Error()
}

var negativeNumber = regexp.MustCompile(`^-\d+(\.\d+)?$`)

// needsGuard looks past apostrophes, so that a value that has one of its own gets another and
// survives unguard.
func needsGuard(cell string) bool {
	cell = strings.TrimLeft(cell, "'")
	if strings.HasPrefix(cell, "\t") || strings.HasPrefix(cell, "\r") {
		return true
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(cell, unicode.IsSpace))
	return strings.ContainsRune("=+-@＝＋－＠", first) && !negativeNumber.MatchString(cell)
}

func unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && needsGuard(cell) {
		return cell[1:]
	}
	return cell
}
