package mail

import (
	"bytes"
	"mime"
	"regexp"
	"strings"

	"github.com/emersion/go-message/charset"

	"github.com/whodid/whodid/internal/record"
)

// header is a message's fields in order. It is read here, and not by a mail library, because those
// give up on a whole message at its first malformed line.
type header []field

type field struct {
	name  []byte
	value []byte // still folded
}

// splitMessage separates the header from the body. A stray line continues the field above it,
// unless no further field follows: then the empty line before the body is missing.
func splitMessage(raw []byte) (h header, body []byte) {
	h = make(header, 0, 16)
	valueStart, stray := 0, -1
	at := 0
	for line := range bytes.Lines(raw) {
		end := at + len(line)
		switch name := fieldName(line); {
		case isBlank(line) && stray < 0:
			return h, raw[end:]
		case name != nil:
			valueStart, stray = at+bytes.IndexByte(line, ':')+1, -1
			h = append(h, field{name, raw[valueStart:end]})
		case len(h) == 0:
			return nil, raw
		case isBlank(line):
			return h, raw[stray:]
		case stray >= 0:
		case line[0] == ' ' || line[0] == '\t':
			h[len(h)-1].value = raw[valueStart:end]
		default:
			stray = at
		}
		at = end
	}
	if stray >= 0 {
		return h, raw[stray:]
	}
	return h, nil
}

func isBlank(line []byte) bool { return string(line) == "\n" || string(line) == "\r\n" }

// fieldName returns the name of the field that a line starts, or nil.
func fieldName(line []byte) []byte {
	for i, c := range line {
		if c == ':' && i > 0 {
			return line[:i]
		}
		if c <= ' ' || c > '~' || c == ':' {
			break
		}
	}
	return nil
}

// all returns the unfolded values of a field.
func (h header) all(name string) (values []string) {
	for _, f := range h {
		if len(f.name) == len(name) && bytes.EqualFold(f.name, []byte(name)) {
			values = append(values, unfold(f.value))
		}
	}
	return values
}

// get returns the first value of a field that is not empty.
func (h header) get(name string) string {
	for _, value := range h.all(name) {
		if value != "" {
			return value
		}
	}
	return ""
}

func unfold(value []byte) string {
	value = bytes.TrimSpace(value)
	if bytes.IndexByte(value, '\n') < 0 {
		return string(value)
	}
	var unfolded strings.Builder
	for line := range bytes.Lines(value) {
		if unfolded.Len() > 0 {
			unfolded.WriteByte(' ')
		}
		unfolded.Write(bytes.TrimSpace(line))
	}
	return unfolded.String()
}

// isMail tells a message's header from a text that happens to start with "Word:".
func (h header) isMail() bool {
	known := 0
	for _, name := range []string{"From", "Date", "Subject", "Message-ID", "To", "Received", "Return-Path", "List-Id"} {
		known += min(len(h.all(name)), 1)
	}
	return known >= 2
}

var wordDecoder = mime.WordDecoder{CharsetReader: charset.Reader}

// decodeWords undoes RFC 2047. Words in an unknown character set stay as they are.
func decodeWords(value string) string {
	if decoded, err := wordDecoder.DecodeHeader(value); err == nil {
		return decoded
	}
	return value
}

// messageIDs lists the ids in angle brackets, or else a bare one.
func messageIDs(value string) (ids []string) {
	if !strings.Contains(value, "<") && value != "" && !strings.Contains(value, " ") {
		return []string{record.Text(value)}
	}
	for {
		before, rest, closed := strings.Cut(value, ">")
		if !closed {
			return ids
		}
		if _, inside, opened := strings.CutLast(before, "<"); opened {
			if id := strings.Join(strings.Fields(inside), ""); id != "" {
				ids = append(ids, record.Text(id))
			}
		}
		value = rest
	}
}

var listPatterns = []struct {
	field   string
	address *regexp.Regexp // its groups, joined, are the address
}{
	{"List-Post", regexp.MustCompile(`(?i)mailto:([^\s<>?,@]+@[^\s<>?,]+)`)},
	{"X-Mailing-List", regexp.MustCompile(`([^\s<>@]+@[^\s<>]+)`)},
	{"Mailing-List", regexp.MustCompile(`^list ([^\s;@]+@[^\s;]+)|^contact (\S+)-help(@[^\s;]+)`)},
	{"X-BeenThere", regexp.MustCompile(`([^\s<>@]+@[^\s<>]+)`)},
}

// listAddress is where the list that delivered the message takes posts.
func (h header) listAddress() string {
	for _, p := range listPatterns {
		if groups := p.address.FindStringSubmatch(h.get(p.field)); groups != nil {
			return record.Text(record.FoldAddress(strings.Join(groups[1:], "")))
		}
	}
	return ""
}
