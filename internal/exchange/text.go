package exchange

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// ReadText reads a whole text file.
func ReadText(r io.Reader) (string, error) {
	text, err := io.ReadAll(decoded(r))
	return string(text), err
}
