package mail

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"hash/crc32"
	"io"
	"regexp"
	"time"
)

var (
	errNotMbox = errors.New(`not an mbox file: it does not start with a "From " line`)
	fromPrefix = []byte("From ")
	// stampPattern is the time on a separator line, as in "Sat Jan  3 01:05:34 1996".
	stampPattern = regexp.MustCompile(`[A-Z][a-z]{2} [A-Z][a-z]{2} +\d\d? \d\d?:\d\d(:\d\d)?( [A-Z]{3,4}| [+-]\d{4})? \d{4}( [+-]\d{4})?`)
	// patchStamp is the fixed time on the first line of what git format-patch writes.
	patchStamp = []byte(" Mon Sep 17 00:00:00 2001")
)

// position is a place between two messages, with a checksum of all that comes before it.
type position struct {
	Offset int64  `json:"offset,omitempty"`
	Sum    uint32 `json:"sum,omitempty"`
}

func (p *position) Write(data []byte) (int, error) {
	p.Offset += int64(len(data))
	p.Sum = crc32.Update(p.Sum, castagnoli, data)
	return len(data), nil
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// unpack buffers a file and undoes gzip, which some pipermail servers apply twice.
func unpack(file io.Reader, buffer int) (*bufio.Reader, error) {
	packed := &countingReader{Reader: file}
	in := bufio.NewReaderSize(packed, buffer)
	for range 2 {
		if magic, _ := in.Peek(2); string(magic) != "\x1f\x8b" {
			break
		}
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReaderSize(expansionGuard{packed, &countingReader{Reader: unpacked}}, buffer)
	}
	return in, nil
}

// preamble is how many bytes stand before the first separator. An empty text is an empty mbox.
func preamble(in *bufio.Reader) (int, error) {
	start, err := in.Peek(2048)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	text := trimStart(start)
	line, rest, ended := bytes.Cut(text, []byte("\n"))
	if len(text) > 0 && (!ended || !bytes.HasPrefix(line, fromPrefix) || fieldName(rest) == nil && !stampPattern.Match(line)) {
		return 0, errNotMbox
	}
	return len(start) - len(text), nil
}

// mboxReader cuts an mbox into messages. Many archives do not escape "From " in bodies, so such a
// line is a separator only if a header follows.
type mboxReader struct {
	in        *bufio.Reader
	read      position
	separator []byte // of the next message, if it has been read
	patches   bool   // the file is a series from git format-patch

	// The current message. Raw is valid until the next call of next.
	start position
	raw   []byte
	stamp time.Time
	cut   bool
}

// openMbox resumes at a position, if the content before it is what it was. Else it starts over.
func openMbox(file *io.SectionReader, resume position) (*mboxReader, error) {
	in, err := unpack(io.NewSectionReader(file, 0, file.Size()), 64<<10)
	if err != nil {
		return nil, err
	}
	skip, err := preamble(in)
	if err != nil {
		return nil, err
	}
	start, _ := in.Peek(2048)
	firstLine, _, _ := bytes.Cut(start[skip:], []byte("\n"))
	r := &mboxReader{in: in, patches: bytes.Contains(firstLine, patchStamp)}
	_, err = io.CopyN(&r.read, in, max(resume.Offset, int64(skip)))
	if resume.Offset > 0 && (err != nil || r.read != resume) {
		return openMbox(file, position{})
	}
	return r, err
}

// next reads a message, and returns io.EOF after the last one.
func (r *mboxReader) next() error {
	if r.separator == nil {
		line, err := r.appendLine(nil)
		if len(line) == 0 {
			return err
		}
		r.separator = line
	}
	r.start, r.raw, r.cut = r.read, r.raw[:0], false
	r.stamp = parseDate(string(stampPattern.Find(r.separator))).UTC()
	_, _ = r.read.Write(r.separator)
	r.separator = nil
	err := r.readToSeparator()
	_, _ = r.read.Write(r.raw)
	r.raw = unescapeFrom(r.raw)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r *mboxReader) readToSeparator() (err error) {
	for afterBlank := false; err == nil; {
		start := len(r.raw)
		r.raw, err = r.appendLine(r.raw)
		line := r.raw[start:]
		if bytes.HasPrefix(line, fromPrefix) && r.isSeparator(line, afterBlank) {
			r.separator, r.raw = bytes.Clone(line), r.raw[:start]
			return nil
		}
		afterBlank = isBlank(line)
		if len(r.raw) > maxMessage {
			r.cut = true
		}
		if r.cut { // the lost bytes spoil the checksum, so the next run reads the file from its start
			r.raw = r.raw[:start]
		}
	}
	return err
}

// appendLine stops keeping a line that is too long for any message.
func (r *mboxReader) appendLine(to []byte) ([]byte, error) {
	for {
		chunk, err := r.in.ReadSlice('\n')
		if len(to) <= maxMessage+len(chunk) {
			to = append(to, chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return to, err
		}
	}
}

func (r *mboxReader) isSeparator(line []byte, afterBlank bool) bool {
	if !r.patches && bytes.Contains(line, patchStamp) {
		return false
	}
	ahead, _ := r.in.Peek(4096)
	if fieldName(ahead) == nil {
		return false
	}
	if stampPattern.Match(line) {
		return true
	}
	if !afterBlank {
		return false
	}
	// A line without a time has an address or two words at most, unlike "From the last digest:".
	h, _ := splitMessage(ahead)
	return h.isMail() && !bytes.HasSuffix(bytes.TrimSpace(line), []byte(":")) &&
		(len(bytes.Fields(line)) <= 2 || h.get("Message-ID") != "" && bytes.ContainsAny(line, "@0123456789"))
}

// unescapeFrom removes one ">" from each line that is any number of them and then "From ".
func unescapeFrom(raw []byte) []byte {
	if !bytes.Contains(raw, []byte(">From ")) {
		return raw
	}
	unescaped := make([]byte, 0, len(raw))
	for line := range bytes.Lines(raw) {
		if line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), fromPrefix) {
			line = line[1:]
		}
		unescaped = append(unescaped, line...)
	}
	return unescaped
}
