package quotes

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// markVerbatim protects the hunks of unified diffs and the inside of code fences.
func (ls lines) markVerbatim() {
	for i := 0; i < len(ls); i++ {
		end := i + 1
		switch {
		case strings.HasPrefix(ls[i].raw, "@@ -"):
			end = ls.hunkEnd(i)
		case strings.HasPrefix(ls[i].raw, "```"):
			end += 1 + slices.IndexFunc(ls[i+1:], func(l line) bool { return strings.HasPrefix(l.raw, "```") })
		default:
			continue
		}
		ls[i:end].mark(verbatim)
		i = end - 1
	}
}

// hunkEnd counts off the lines that a hunk's header announces, so that the "-- " after a patch is
// not taken for a removed line.
func (ls lines) hunkEnd(header int) int {
	ranges := strings.Fields(ls[header].raw)
	if len(ranges) < 3 {
		return header + 1
	}
	before, after := rangeLength(ranges[1]), rangeLength(ranges[2])
	i := header + 1
	for ; i < len(ls) && (before > 0 || after > 0); i++ {
		switch raw := ls[i].raw; {
		case ls[i].label == blank || raw[0] == ' ' || raw[0] == '\t':
			before, after = before-1, after-1
		case raw[0] == '-':
			before--
		case raw[0] == '+':
			after--
		case raw[0] != '\\':
			return i
		}
	}
	return i
}

func rangeLength(hunkRange string) int {
	_, count, _ := strings.Cut(hunkRange, ",")
	if length, err := strconv.Atoi(count); err == nil {
		return length
	}
	return 1
}

// markPrefixed marks the lines that carry a quote prefix, and the ends that wrapping tore off them.
func (ls lines) markPrefixed() {
	prompts := ls.onlyPythonPrompts()
	for i := range ls {
		if ls[i].label != prose {
			continue
		}
		if ls[i].text[0] == '>' && !prompts || ls.hasInitials(i) {
			ls[i].label = quoted
		}
	}
	for i := range ls {
		if ls.is(i, prose) && ls.is(i-1, quoted) && ls.is(i+1, quoted) && isTornOff(ls[i-1].text, ls[i].text) {
			ls[i].label = quoted
		}
	}
}

// onlyPythonPrompts relies on a third level of quoting coming with a first or second.
func (ls lines) onlyPythonPrompts() bool {
	for _, l := range ls {
		if l.label == prose && l.text[0] == '>' && l.text != ">>>" && !strings.HasPrefix(l.text, ">>> ") {
			return false
		}
	}
	return true
}

// shellPrompts look like the initials of Supercite and The Bat.
var shellPrompts = []string{"SQL>", "PS>", "GDB>", "CLI>", "DB>", "CMD>", "ARM>"}

// hasInitials reports whether the line and a neighbour both start like "AK> ".
func (ls lines) hasInitials(i int) bool {
	text := ls[i].text
	end := strings.IndexByte(text[:min(len(text), 4)], '>')
	if end < 2 || strings.ContainsFunc(text[:end], func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return false
	}
	prefix := text[:end+1]
	return !slices.Contains(shellPrompts, prefix) &&
		(ls.is(i-1, quoted) || i+1 < len(ls) && strings.HasPrefix(ls[i+1].text, prefix))
}

// isTornOff tells the last words of a long quoted line from a short answer to it.
func isTornOff(above, text string) bool {
	const wrapsAt = 70
	return len(above)+len(text) >= wrapsAt && len(above) >= 50 && len(text) <= 30 &&
		strings.Count(text, " ") < 3 &&
		!strings.ContainsAny(above[len(above)-1:], ".?!;{})") && !unicode.IsUpper(rune(text[0]))
}
