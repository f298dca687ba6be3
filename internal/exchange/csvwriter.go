// Package exchange reads and writes other tools' file formats. It knows no database.
package exchange

import (
	"bufio"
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
	buffer *bufio.Writer // out writes straight into it
	out    *csv.Writer
	cells  []string
}

// NewCSVWriter returns a buffered writer of comma-separated lines that end in LF.
func NewCSVWriter(w io.Writer) *CSVWriter {
	buffer := bufio.NewWriterSize(w, 1<<16)
	return &CSVWriter{buffer: buffer, out: csv.NewWriter(buffer)}
}

// Write adds a row. It neither changes nor keeps cells.
func (w *CSVWriter) Write(cells []string) error {
	if len(cells) == 1 && cells[0] == "" { // readers would drop a blank line
		_, err := w.buffer.WriteString(`""` + "\n")
		return err
	}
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
