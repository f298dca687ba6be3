// Package quotes finds the part of a mail that its sender wrote. Where it is in doubt it keeps the
// text, because a lost sentence is worse than a leftover quote.
package quotes

import "strings"

// Version names these rules. Change it whenever Strip's result can change.
const Version = "qs-w1"

type label uint8

const (
	prose    label = iota
	blank          // only white space
	verbatim       // part of a patch or a fenced block, which no other rule may touch
	quoted         // somebody else's line
	frame          // an attribution, header block, signature or footer
)

type line struct {
	raw   string
	text  string // raw without the white space around it
	label label
}

type lines []line

// Strip returns the body without quotes, attribution lines, signatures and list footers. Kept
// lines are unchanged. Blank lines go at both ends, and shrink to one where something was removed.
func Strip(body string) string {
	var clean strings.Builder
	all := analyse(body)
	last := -1
	for i, l := range all {
		if l.label != prose && l.label != verbatim {
			continue
		}
		if last < 0 {
			clean.Grow(all.keptSize())
		} else {
			clean.WriteByte('\n')
			all[last+1 : i].writeGap(&clean)
		}
		clean.WriteString(l.raw)
		last = i
	}
	return clean.String()
}

// Removed reports, for each line of the body, whether Strip removes its text.
func Removed(body string) []bool {
	all := analyse(body)
	removed := make([]bool, len(all))
	for i, l := range all {
		removed[i] = l.label == quoted || l.label == frame
	}
	return removed
}

func analyse(body string) lines {
	all := make(lines, 0, strings.Count(body, "\n")+1)
	for raw := range strings.SplitSeq(body, "\n") {
		l := line{raw: raw, text: strings.TrimSpace(raw)}
		if l.text == "" {
			l.label = blank
		}
		all = append(all, l)
	}
	all.markVerbatim()
	all.markPrefixed()
	all.markAttributions()
	all.markHeaderBlocks()
	all.markFooters()
	all.markSignatures()
	return all
}

func (ls lines) keptSize() (size int) {
	for _, l := range ls {
		if l.label <= verbatim {
			size += len(l.raw) + 1
		}
	}
	return size
}

func (ls lines) writeGap(clean *strings.Builder) {
	if ls.nextText(0) < len(ls) {
		clean.WriteByte('\n')
		return
	}
	for _, l := range ls {
		clean.WriteString(l.raw)
		clean.WriteByte('\n')
	}
}

// mark relabels the prose among the lines.
func (ls lines) mark(as label) {
	for i := range ls {
		if ls[i].label == prose {
			ls[i].label = as
		}
	}
}

func (ls lines) is(i int, want label) bool { return i >= 0 && i < len(ls) && ls[i].label == want }

// nextText is the first line from i on that is not blank, or len(ls).
func (ls lines) nextText(i int) int {
	for ls.is(i, blank) {
		i++
	}
	return i
}

// paragraphEnd is the first line from i on that is not prose, or len(ls).
func (ls lines) paragraphEnd(i int) int {
	for ls.is(i, prose) {
		i++
	}
	return i
}

// isRule reports whether the text is a horizontal line, such as a row of hyphens.
func isRule(text string) bool {
	return len(text) >= 8 && strings.IndexByte("-_=*~", text[0]) >= 0 && strings.Trim(text, "-_=*~ ") == ""
}

func hasAnyPrefix(text string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func containsAny(text string, phrases []string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
