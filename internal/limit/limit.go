// Package limit bounds how much of its input a reader takes in at once.
package limit

import (
	"bytes"
	"fmt"
	"io"
)

// Error says that something is larger than its limit.
type Error struct {
	What string // such as "the row"
	MiB  int64
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s is larger than the limit of %d MiB", e.What, e.MiB)
}

// Reader fails with an *Error once more than its limit was read since the last Renew. What a parser
// buffers ahead counts, so the limit is only as exact as that buffer is small.
type Reader struct {
	in       io.Reader
	exceeded *Error
	left     int64
}

// NewReader limits each of the things that in holds, or else the whole of it.
func NewReader(in io.Reader, what string, mib int64) *Reader {
	r := &Reader{in: in, exceeded: &Error{what, mib}}
	r.Renew()
	return r
}

// Renew starts the count for the next thing.
func (r *Reader) Renew() { r.left = r.exceeded.MiB << 20 }

func (r *Reader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, r.exceeded
	}
	n, err := r.in.Read(p[:min(int64(len(p)), r.left+1)])
	if r.left -= int64(n); r.left < 0 {
		return n - 1, r.exceeded
	}
	return n, err
}

// ReadAll reads the whole of something within a limit. Unlike io.ReadAll, it makes no second copy
// of what it refuses.
func ReadAll(in io.Reader, what string, mib int64) ([]byte, error) {
	const largestChunk = 1 << 20
	var chunks [][]byte
	limited := NewReader(in, what, mib)
	for size := int64(4 << 10); ; size = min(2*size, largestChunk) {
		chunk := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		n, err := chunk.ReadFrom(io.LimitReader(limited, size))
		if chunks = append(chunks, chunk.Bytes()); err != nil {
			return nil, err
		} else if n < size {
			return bytes.Join(chunks, nil), nil
		}
	}
}
