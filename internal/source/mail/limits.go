package mail

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// What is read of one message. Its text comes first, so what lies beyond is usually attachments.
const (
	maxMessage  = 32 << 20
	maxLines    = 500_000 // more than maxMessage holds in base64
	maxHeader   = 1 << 20
	maxField    = 64 << 10
	maxParts    = 1000
	maxNesting  = 20
	maxEnclosed = 3 // messages within messages
)

// excess is the set of limits that a message went past.
type excess uint8

const (
	pastSize excess = 1 << iota
	pastLines
	pastHeader
	pastField
	pastParts
	pastNesting
	pastEnclosed
)

var excessNames = [...]string{
	fmt.Sprintf("%d MiB", maxMessage>>20), fmt.Sprintf("%d lines", maxLines),
	fmt.Sprintf("%d MiB of header", maxHeader>>20), fmt.Sprintf("%d KiB in a header field", maxField>>10),
	fmt.Sprintf("%d MIME parts", maxParts), fmt.Sprintf("%d levels of MIME", maxNesting),
	fmt.Sprintf("%d levels of enclosed mail", maxEnclosed),
}

func (e excess) String() string {
	var names []string
	for bit, name := range excessNames {
		if e&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

var errTooManyParts = errors.New("too many MIME parts")

// firstLines cuts a text after maxLines.
func firstLines(text []byte) ([]byte, excess) {
	if len(text) <= maxLines {
		return text, 0
	}
	end := 0
	for range maxLines {
		next := bytes.IndexByte(text[end:], '\n')
		if end += next + 1; next < 0 || end == len(text) {
			return text, 0
		}
	}
	return text[:end], pastLines
}

// withinLimits drops the fields that are too long or come too late. Half of one could name somebody else.
func (h header) withinLimits() (_ header, past excess) {
	kept, size := h[:0], 0
	for _, f := range h {
		if len(f.value) > maxField {
			past |= pastField
		} else if size += len(f.name) + len(f.value); size > maxHeader {
			past |= pastHeader
		} else {
			kept = append(kept, f)
		}
	}
	return kept, past
}

// A file may unpack to this allowance and this many times its size. Real mail shrinks to about a tenth.
const (
	unpackedAllowance = 64 << 20
	maxExpansion      = 200
)

var errExpands = fmt.Errorf("it unpacks to more than the limit of %d times its size; if it is real mail, gunzip it first", maxExpansion)

// countingReader adds up what it has read.
type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

// expansionGuard stops a file that was made to unpack without end.
type expansionGuard struct{ packed, unpacked *countingReader }

func (g expansionGuard) Read(p []byte) (int, error) {
	if g.unpacked.count > unpackedAllowance+maxExpansion*g.packed.count {
		return 0, errExpands
	}
	return g.unpacked.Read(p)
}
