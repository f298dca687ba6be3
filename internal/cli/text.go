package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// isUnsafe reports the characters that a terminal obeys, or that reorder or break a line.
func isUnsafe(c rune) bool {
	return unicode.IsControl(c) || c >= 0x61c && unicode.In(c, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// escapeUnsafe replaces unsafe characters, other than those kept, with what spell returns.
func escapeUnsafe(text, kept string, spell func(rune) string) string {
	if isPlainASCII(text) {
		return text
	}
	unsafe := func(c rune) bool { return isUnsafe(c) && !strings.ContainsRune(kept, c) }
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var escaped strings.Builder
	for _, c := range text {
		if unsafe(c) {
			escaped.WriteString(spell(c))
		} else {
			escaped.WriteRune(c)
		}
	}
	return escaped.String()
}

func goEscape(c rune) string { return strings.Trim(strconv.QuoteRuneToASCII(c), "'") }

// printable makes collected text safe for one line of a terminal.
func printable(text string) string { return escapeUnsafe(text, "", goEscape) }

// printableLines is printable for text whose line breaks and tabs are meant.
func printableLines(text string) string { return escapeUnsafe(text, "\n\t", goEscape) }

// terminalWriter guards what reaches a terminal without passing through printable: exported files.
func terminalWriter(w io.Writer) io.Writer {
	return transform.NewWriter(w, runes.Map(func(c rune) rune {
		if c != '\n' && c != '\t' && isUnsafe(c) {
			return unicode.ReplacementChar
		}
		return c
	}))
}

// say prints a line of results.
func (a *app) say(parts ...string) { fmt.Fprintln(a.out, printable(strings.Join(parts, ""))) }

func day(at time.Time) string { return at.UTC().Format(time.DateOnly) }

// shellWord quotes a word of a command that we suggest, so that pasting it runs nothing else.
func shellWord(word string) string {
	plain := func(c rune) bool {
		return unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("@._+-/:", c)
	}
	if word != "" && !strings.ContainsFunc(word, func(c rune) bool { return !plain(c) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
