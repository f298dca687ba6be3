package erasure

import (
	"math/bits"
	"mime"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/whodid/whodid/internal/record"
)

// Text replaces erased addresses, names and logins. Owners are the aliases of those whose own
// activity the text is part of.
func (l *List) Text(text string, owners ...string) string {
	if strings.Contains(text, "=?") {
		text = encodedWords.ReplaceAllStringFunc(text, func(encoded string) string {
			decoded, err := new(mime.WordDecoder).DecodeHeader(encoded)
			if clean := l.plainText(decoded, owners); err == nil && clean != decoded {
				return clean
			}
			return encoded
		})
	}
	return l.plainText(text, owners)
}

// encodedWords are RFC 2047's, which the headers of a pasted patch have.
var encodedWords = regexp.MustCompile(`=\?[\w-]+\?[QqBb]\?[^?\s]*\?=(?:\s+=\?[\w-]+\?[QqBb]\?[^?\s]*\?=)*`)

func (l *List) plainText(text string, owners []string) string {
	return l.replacePhrases(l.replaceAddresses(text), func(m Mark, at occurrence) bool {
		switch {
		case m.Reach == Everywhere, m.Reach == Capitalized && !at.isProse(), m.Reach >= Mentioned && at.isMention():
			return true
		case at.followsErasedAddress():
			return true
		}
		if address, ok := at.nextAddress(); ok {
			return strings.HasSuffix(address, record.ErasedDomain) ||
				l.owner(record.Signature(at.text(), address)) == m.Alias || l.owner(record.Sender(at.text(), address)) == m.Alias
		}
		return slices.Contains(owners, m.Alias) && (m.Words > 1 && !at.isProse() || at.isSignature())
	})
}

// label is Text for the name of somebody else's account, where only what cannot be chance counts.
func (l *List) label(text string) string {
	return l.replacePhrases(l.replaceAddresses(text), func(m Mark, _ occurrence) bool {
		return m.Reach == Everywhere || m.Reach == Capitalized && m.Words > 1
	})
}

// MessageID replaces an id that names an erased person as a whole, so that it stays unique.
func (l *List) MessageID(id string) string {
	if l.original.plainText(id, nil) == id {
		return id
	}
	return l.token(messageKind, id) + record.ErasedDomain
}

// edit builds a text with some parts replaced, and copies nothing if there are none.
type edit struct {
	text string
	out  []byte
	done int
}

func (e *edit) replace(start, end int, with string) {
	e.out, e.done = append(append(e.out, e.text[e.done:start]...), with...), end
}

func (e *edit) result() string {
	if e.out == nil {
		return e.text
	}
	return string(e.out) + e.text[e.done:]
}

// replacePhrases puts an alias in place of each longest phrase that is accepted.
func (l *List) replacePhrases(text string, accept func(Mark, occurrence) bool) string {
	e := edit{text: text}
	for start, end := nextWord(text, 0); start < len(text); start, end = nextWord(text, end) {
		if lengths := l.lengths[l.hint(text[start:end])]; lengths != 0 {
			if alias, last := l.matchPhrase(occurrence{text, start, end}, lengths, accept); alias != "" {
				e.replace(start, last, alias)
				end = last
			}
		}
	}
	return e.result()
}

func (l *List) matchPhrase(at occurrence, lengths uint16, accept func(Mark, occurrence) bool) (alias string, end int) {
	words, ends := []string{fold(at.text())}, []int{at.end}
	for len(words) < bits.Len16(lengths)-1 {
		last := ends[len(ends)-1]
		start, end := nextWord(at.in, last)
		if start == len(at.in) || !joinsWords(words[len(words)-1], at.in[last:start]) {
			break
		}
		words, ends = append(words, fold(at.in[start:end])), append(ends, end)
	}
	for n := len(words); n > 0; n-- {
		if lengths&(1<<n) == 0 {
			continue
		}
		phrase := strings.Join(words[:n], " ")
		at.end = ends[n-1]
		for _, m := range l.marks[l.digest(phraseKind, phrase)] {
			if m.Reach > Mentioned && l.find(sharedKind, phrase).Alias != "" {
				m.Reach = Mentioned
			}
			if accept(m, at) {
				l.report(m.Digest, at)
				return m.Alias, at.end
			}
		}
	}
	return "", 0
}

func (l *List) report(digest int64, at occurrence) {
	if l.found != nil {
		l.found(digest, at)
	}
}

// occurrence is a place in a text.
type occurrence struct {
	in         string
	start, end int
}

func (o occurrence) text() string   { return o.in[o.start:o.end] }
func (o occurrence) before() string { return o.in[max(0, o.start-80):o.start] }
func (o occurrence) after() string  { return o.in[o.end:min(len(o.in), o.end+200)] }

var (
	sentenceGoesOn = regexp.MustCompile(`^(?:[.,;:!?)"']*(?:\s|$)|'s\b)`)
	mentionOpens   = regexp.MustCompile(`(?:(?:^|[^\w.+-])@|\[~|(?:github|gitlab)\.com[/:]|ViewProfile\.jspa\?name=|Git[Hh]ub user )$`)
	loginGoesOn    = regexp.MustCompile(`^[-_.]\w`)
	addressFollows = regexp.MustCompile(`^["']?\s*(?:<|\[mailto:|&lt;)([^<>\[\]&]*)`)
	onlyMarks      = regexp.MustCompile(`^[\s\pP\pS]*$`)
)

// isProse reports whether its first or last word is in lower case, and it is set off as the words of a sentence are.
func (o occurrence) isProse() bool {
	before, words := o.before(), strings.Fields(o.text())
	isLower := func(word string) bool {
		return !strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
	}
	return (isLower(words[0]) || isLower(words[len(words)-1])) &&
		(before == "" || strings.ContainsAny(before[len(before)-1:], " \t\n(\"'")) && sentenceGoesOn.MatchString(o.after())
}

func (o occurrence) isMention() bool {
	before, after := o.before(), o.after()
	if strings.HasSuffix(before, " from ") && strings.Contains(before, "pull request #") {
		return strings.HasPrefix(after, "/")
	}
	return mentionOpens.MatchString(before) && !loginGoesOn.MatchString(after)
}

// isSignature reports whether it has a line to itself, or opens a relay's account of what was done.
func (o occurrence) isSignature() bool {
	before := o.before()
	rest, _, _ := strings.Cut(o.after(), "\n")
	return onlyMarks.MatchString(before[strings.LastIndexByte(before, '\n')+1:]) &&
		(onlyMarks.MatchString(rest) || strings.HasPrefix(rest, " commented on ") || strings.HasPrefix(rest, " opened a "))
}

// nextAddress reads the address of "Name <address>".
func (o occurrence) nextAddress() (string, bool) {
	if match := addressFollows.FindStringSubmatch(o.after()); match != nil {
		return match[1], true
	}
	return "", false
}

// followsErasedAddress reads "address (Name)".
func (o occurrence) followsErasedAddress() bool {
	return strings.HasSuffix(o.before(), record.ErasedDomain+" (") && strings.HasPrefix(o.after(), ")")
}
