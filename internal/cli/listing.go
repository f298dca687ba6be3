package cli

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/store"
)

// format is the value of --format.
type format string

const (
	asTable format = "table"
	asCSV   format = "csv"
	asJSON  format = "json"
)

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if *f = format(strings.ToLower(value)); !slices.Contains([]format{asTable, asCSV, asJSON}, *f) {
		return errors.New("it is table, csv or json")
	}
	return nil
}

func formatFlag(cmd *cobra.Command) *format {
	chosen := asTable
	cmd.Flags().Var(&chosen, "format", "table, csv or json")
	return &chosen
}

// listing prints rows in one format. Nothing is printed if the first row fails to come.
type listing interface {
	whodid.ResultWriter
	Close() error
}

func (f format) listing(out io.Writer) listing {
	switch f {
	case asCSV:
		return &csvListing{out: exchange.NewCSVWriter(out)}
	case asJSON:
		return &jsonListing{out: out}
	}
	return &tableListing{out: out, table: table.NewWriter()}
}

// column is one column of a listing of T.
type column[T any] struct {
	name  string
	value func(T) whodid.Cell
	// wide columns are left out of tables, which must fit a screen.
	wide bool
}

func textColumn[T any, S ~string](name string, value func(T) S) column[T] {
	return column[T]{name: name, value: func(item T) whodid.Cell { return store.TextCell(string(value(item))) }}
}

// idColumn shows a missing id as NULL.
func idColumn[T any](name string, value func(T) string) column[T] {
	return column[T]{name: name, value: func(item T) whodid.Cell {
		if id := value(item); id != "" {
			return store.TextCell(id)
		}
		return whodid.Cell{}
	}}
}

func numberColumn[T any](name string, value func(T) int64) column[T] {
	return column[T]{name: name, value: func(item T) whodid.Cell { return store.NumberCell(value(item)) }}
}

func timeColumn[T any](name string, value func(T) time.Time) column[T] {
	return column[T]{name: name, value: func(item T) whodid.Cell { return store.TimeCell(value(item).Truncate(time.Second)) }}
}

func (c column[T]) notInTables() column[T] {
	c.wide = true
	return c
}

// list prints items.
func list[T any](out io.Writer, f format, columns []column[T], items iter.Seq2[T, error]) error {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column[T]) bool { return c.wide && f == asTable })
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	rows := f.listing(out)
	if err := rows.Header(names); err != nil {
		return err
	}
	cells := make([]whodid.Cell, len(columns))
	for item, err := range items {
		if err != nil {
			return err
		}
		for i, c := range columns {
			cells[i] = c.value(item)
		}
		if err := rows.Row(cells); err != nil {
			return err
		}
	}
	return rows.Close()
}

// listed turns the result of a call that returns a slice into items for list.
func listed[T any](items []T, err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err != nil {
			var zero T
			yield(zero, err)
			return
		}
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

type tableListing struct {
	out     io.Writer
	table   table.Writer
	numbers []table.ColumnConfig
}

func (t *tableListing) Header(names []string) error {
	header := make(table.Row, len(names))
	t.numbers = make([]table.ColumnConfig, len(names))
	for i, name := range names {
		header[i], t.numbers[i].Number = printable(name), i+1
	}
	t.table.AppendHeader(header)
	return nil
}

func (t *tableListing) Row(cells []whodid.Cell) error {
	row := make(table.Row, len(cells))
	for i, cell := range cells {
		if row[i] = printable(cell.Text); cell.Type == store.Number {
			t.numbers[i].Align, t.numbers[i].AlignHeader = text.AlignRight, text.AlignRight
		}
	}
	t.table.AppendRow(row)
	return nil
}

func (t *tableListing) Close() error {
	style := t.table.Style()
	style.Options, style.Box.PaddingLeft, style.Box.PaddingRight = table.OptionsNoBordersAndSeparators, "", "  "
	t.table.SetColumnConfigs(t.numbers)
	t.table.SuppressTrailingSpaces()
	_, err := fmt.Fprintln(t.out, t.table.Render())
	return err
}

type csvListing struct {
	out   *exchange.CSVWriter
	texts []string // scratch
}

func (c *csvListing) Header(names []string) error {
	cells := make([]whodid.Cell, len(names))
	for i, name := range names {
		cells[i].Text = name
	}
	return c.Row(cells)
}

func (c *csvListing) Row(cells []whodid.Cell) error {
	c.texts = c.texts[:0]
	for _, cell := range cells {
		c.texts = append(c.texts, printableLines(cell.Text))
	}
	return c.out.Write(c.texts)
}

func (c *csvListing) Close() error { return c.out.Flush() }

// jsonListing prints one array of objects, an object a line.
type jsonListing struct {
	out    io.Writer
	keys   []string
	rows   int
	object []byte // scratch
}

func (j *jsonListing) Header(names []string) error {
	for _, name := range names {
		j.keys = append(j.keys, encodeJSON(name, "")+":")
	}
	return nil
}

func (j *jsonListing) Row(cells []whodid.Cell) error {
	object := j.object[:0]
	for i, cell := range cells {
		if i > 0 {
			object = append(object, ',')
		}
		switch object = append(object, j.keys[i]...); cell.Type {
		case store.Null:
			object = append(object, "null"...)
		case store.Text:
			object, _ = jsontext.AppendQuote(object, cell.Text) // a cell's text is valid
		default:
			object = append(object, cell.Text...)
		}
	}
	opening := ",\n{"
	if j.object, j.rows = object, j.rows+1; j.rows == 1 {
		opening = "[\n{"
	}
	_, err := io.WriteString(j.out, opening+safeJSON(string(object))+"}")
	return err
}

func (j *jsonListing) Close() error {
	closing := "\n]\n"
	if j.rows == 0 {
		closing = "[]\n"
	}
	_, err := io.WriteString(j.out, closing)
	return err
}

// encodeJSON is for our own values, which always encode.
func encodeJSON[T any](value T, indent string) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
	return safeJSON(strings.TrimSuffix(encoded.String(), "\n"))
}

// safeJSON escapes the unsafe characters that JSON allows raw.
func safeJSON(encoded string) string {
	return escapeUnsafe(encoded, "\n", func(c rune) string { return fmt.Sprintf(`\u%04x`, c) })
}
