package exchange

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/testenv/property"
)

var testColumns = []Column{{Name: "Id", Required: true}, {Name: "FullName", Required: true}, {Name: "Note"}}

func readTable(text string) (rows [][]string, err error) {
	table, err := NewTable(strings.NewReader(text), testColumns)
	if err != nil {
		return nil, err
	}
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, slices.Clone(row.Cells))
	}
	return rows, nil
}

func TestTableReadsFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "Id,FullName,Note\n1,\"Ruiz, Ána\",a;b\n2,Bo,\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := [][]string{{"1", "Ruiz, Ána", "a;b"}, {"2", "Bo", ""}}
	for name, text := range map[string]string{
		"clean":      clean,
		"BOM":        "\uFEFF" + clean,
		"UTF-16":     utf16,
		"CRLF":       strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":         strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons": "sep=;\nId;FullName;Note\n1;Ruiz, Ána;\"a;b\"\n2;Bo;\n",
		"tabs":       "Note\tId\tFullName\na;b\t1\tRuiz, Ána\n\t2\tBo",
		"headings":   " NOTE ,extra,full_name,ID\na;b,x,\"Ruiz, Ána\",1\n,y,Bo,2\n",
		"title":      "Our \"staff\", by id\n,,\n\n" + clean,
		"blank rows": "Id,FullName,Note\n\n , ,\n1, \"Ruiz, Ána\", a;b ,,\nId,FullName,Note\n2,Bo\n,,\n",
	} {
		got, err := readTable(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestTableNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                             "the file is empty",
		"PK\x03\x04":                     "save it as CSV UTF-8",
		"1,Bo\n":                         "found no header line with the columns Id, FullName",
		"Staff\nId;Nom\n":                "line 2: the header has no column FullName",
		"Id,FullName,id\n":               "line 1, column Id: the header has this column twice",
		"Staff\n\nId,FullName\n1,Bo,x\n": `line 4, column FullName: "x" follows the last column`,
		"Id,FullName\n1\n":               "line 2, column FullName: the line ends before",
		"Id,FullName\n1,Jos\xe9\n":       `line 2, column FullName: "Jos\xe9" is not UTF-8`,
		"x\nId,FullName\n1,\"Bo\n2,Al\n": `line 3: extraneous or missing "`,
	} {
		if _, err := readTable(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWrittenCellsAreNoFormulasAndReadBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		cell := rapid.StringOf(rapid.RuneFrom([]rune("=+-@' \t\n\",;a1"))).Draw(t, "cell")
		var file bytes.Buffer
		w := NewCSVWriter(&file)
		for _, row := range [][]string{{"Id", "FullName"}, {"1", cell}} {
			if err := w.Write(row); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		raw, err := csv.NewReader(bytes.NewReader(file.Bytes())).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		shown := strings.TrimSpace(raw[1][1])
		if strings.IndexAny(shown, "=+-@") == 0 && strings.Trim(shown[1:], "1") != "" {
			t.Fatalf("%q is a formula", shown)
		}
		if cell != strings.TrimSpace(cell) {
			return
		}
		if rows, err := readTable(file.String()); err != nil || rows[0][1] != cell {
			t.Fatalf("read back %q, %v", rows, err)
		}
	})
}

func TestTableReportsAFailedRead(t *testing.T) {
	_, err := NewTable(io.MultiReader(strings.NewReader("Id,FullName\n1,Bo\n"), iotest.ErrReader(io.ErrClosedPipe)), testColumns)
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Fatal(err)
	}
}

func TestTeamsAsSpreadsheetsSaveThem(t *testing.T) {
	const header = "Id;Name;SortingIndex\n"
	if rows, err := ReadTeams(strings.NewReader(header + "1;Kiln;1200,00\n")); err != nil || rows[0].SortingIndex != 1200 {
		t.Errorf("got %+v, %v", rows, err)
	}
	for row, want := range map[string]string{"1;Kiln;1.200": "not a whole number", "Total;;1205": "line 2, column Name: cannot be empty"} {
		if _, err := ReadTeams(strings.NewReader(header + row)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", row, err, want)
		}
	}
}
