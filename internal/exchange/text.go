package exchange

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/whodid/whodid/internal/limit"
)

// decoded drops a byte order mark, and reads UTF-16 if the mark says so. Where there is no LF, as in
// Excel's Macintosh CSV, CR ends a line.
func decoded(r io.Reader) *bufio.Reader {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headBytes)
	// The transform repeats an error, so the next read reports it.
	if head, _ := text.Peek(headBytes); bytes.IndexByte(head, '\n') < 0 {
		return bufio.NewReaderSize(carriageReturns{text}, headBytes)
	}
	return text
}

type carriageReturns struct{ io.Reader }

func (c carriageReturns) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

const maxTextMiB = 256

// ReadText reads a whole text file.
func ReadText(r io.Reader) (string, error) {
	text, err := limit.ReadAll(decoded(r), "the file", maxTextMiB)
	return string(text), err
}

// readUTF8 reads a whole file of another tool's, which must be UTF-8 text.
func readUTF8(r io.Reader, mostMiB int64) ([]byte, error) {
	text, err := limit.ReadAll(decoded(r), "the file", mostMiB)
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, Errorf(number, "", "this is not UTF-8 text: save the file as UTF-8")
		}
	}
	return text, nil
}

// notes gathers the first few remarks on a file, and counts the rest.
type notes struct {
	shown  []string
	hidden int
}

func (n *notes) add(format string, args ...any) {
	const most = 20
	if len(n.shown) < most {
		n.shown = append(n.shown, fmt.Sprintf(format, args...))
	} else {
		n.hidden++
	}
}

func (n *notes) list() []string {
	if n.hidden > 0 {
		return append(slices.Clip(n.shown), fmt.Sprintf("there are %d more notes like these", n.hidden))
	}
	return n.shown
}
