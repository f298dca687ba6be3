package quotes

import (
	"regexp"
	"slices"
	"strings"
)

// saidWords are the verbs with which mail programs introduce a quote, in lower case.
var saidWords = []string{
	"wrote", "writes", "said", "says", "schrieb", "schreibt", "écrit", "ecrit", "?crit", "escribi", "escreveu",
	"scritto", "schreef", "geschreven", "skrev", "skriver", "kirjoitti", "napisa", "pisze", "napsal", "píše",
	"írta", "rašė", "a scris", "yazdı", "va escriure", "написа", "пише", "писал", "έγραψε", "写道", "寫道",
	"書きました", "작성", "đã viết", "menulis", "كتب", "כתב",
}

// openers start an attribution that may have been wrapped.
var openers = []string{
	"On ", "At ", "Am ", "Le ", "El ", "Il ", "Em ", "Op ", "Den ", "Dne ", "Dnia ", "W dniu ", "På ", "Vào ",
	"In message", "In article", "--- On ", "在 ", "20",
}

var (
	datePattern    = regexp.MustCompile(`\d:\d\d|\d[-/.]\d\d?[-/.]\d|\b(19|20)\d\d\b|\d-\pL{3}-\d`)
	addressPattern = regexp.MustCompile(`\w(@| at )[\w-]+\.\w`)
	// trackerPattern is the line with which Jira or Bugzilla introduces a comment.
	trackerPattern = regexp.MustCompile(`^-{3,} (Additional )?Comments? (#\d+ )?[Ff]rom |@\S+ changed:$`)
)

// markAttributions marks lines such as "On Monday, Ann wrote:".
func (ls lines) markAttributions() {
	topJudged := false // all attributions below the top get the same answer from markRest
	for i := range ls {
		if ls[i].label != prose {
			continue
		}
		next := ls.nextText(i + 1)
		text := ls[i].text
		colon := strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
		if !colon && !ls.is(next, quoted) && !strings.HasPrefix(text, "---") || len(text) > 300 {
			continue
		}
		if start, ok := ls.attribution(i, colon, ls.is(next, quoted)); ok {
			ls[start : i+1].mark(frame)
			if ls.is(next, prose) && headerName(ls[next].text) == "" && !ls.markBarredQuote(next) && !topJudged {
				ls.markRest(start, next)
				topJudged = start >= top
			}
		} else if (text[0] == '-' || strings.HasSuffix(text, " changed:")) && trackerPattern.MatchString(text) {
			ls[i].label = frame
		}
	}
}

// attribution finds the start of the attribution that ends on a line. Before a quote, one sign of
// a mail program is enough. Elsewhere it takes a verb and a date or an address.
func (ls lines) attribution(end int, colon, beforeQuote bool) (start int, ok bool) {
	start = end
	if text := ls[end].text; text[0] == '-' && strings.HasSuffix(text, "-") && strings.HasSuffix(strings.TrimRight(text, "- "), " wrote") {
		return start, true
	}
	if !colon && !strings.ContainsAny(ls[end].text, "@<") && !strings.HasSuffix(ls[end].text, "wrote") {
		return start, false
	}
	for i := end; i >= end-2 && ls.is(i, prose); i-- {
		if hasAnyPrefix(ls[i].text, openers) && datePattern.MatchString(ls[i].text) {
			start = i
			break
		}
	}
	if start == end && ls.is(end-1, prose) && !ls.is(end-2, prose) && isNameAndVerb(ls[end-1].text) {
		start--
	}
	text := ls[start].text
	for _, l := range ls[start+1 : end+1] {
		text += " " + l.text
	}
	lower := strings.ToLower(text)
	said := containsAny(lower, saidWords)
	if !said && !beforeQuote {
		return start, false
	}
	if said && beforeQuote && isBareAttribution(lower) {
		return start, true
	}
	dated, addressed := datePattern.MatchString(text), addressPattern.MatchString(text)
	if !beforeQuote {
		return start, colon && (addressed || dated && hasAnyPrefix(text, openers))
	}
	return start, said && (dated || addressed) || dated && (addressed || colon && hasAnyPrefix(text, openers)) ||
		addressed && colon && len(strings.Fields(text)) <= 7
}

// isNameAndVerb matches the first half of "Ann <ann@kiln.example> schrieb am 3. Mai um 9:15:".
func isNameAndVerb(text string) bool {
	_, rest, found := strings.Cut(text, "> ")
	return found && hasAnyPrefix(rest, saidWords)
}

// isBareAttribution matches "Ann Kerr wrote:" but not a sentence that has the verb in it.
func isBareAttribution(lower string) bool {
	words := strings.Fields(lower)
	return len(words) <= 6 && containsAny(strings.Join(words[max(len(words)-2, 0):], " "), saidWords)
}

// markBarredQuote marks a quote whose prefix is a bar or a colon, if one starts on the line.
func (ls lines) markBarredQuote(first int) bool {
	prefix := ls[first].raw[0]
	if prefix != '|' && prefix != ':' {
		return false
	}
	for i := first; i < len(ls); i++ {
		if ls[i].label == prose && ls[i].raw[0] == prefix {
			ls[i].label = quoted
		}
	}
	return true
}

// top is how many lines can show that a mail was answered on top.
const top = 100

// opening is as much of a line as any paragraph needs.
func (l line) opening() string { return l.text[:min(len(l.text), 8<<10)] }

// markRest marks all from a line on as the earlier mail, if the sender has had their say above it.
func (ls lines) markRest(above, first int) {
	const greeting = 2 // words
	words, above := 0, min(above, top)
	for i := 0; i < above && words <= greeting; i++ {
		if text := ls[i].opening(); ls[i].label == prose && !strings.HasSuffix(text, ",") {
			words += len(strings.Fields(text))
			if !hasAnyPrefix(text, greetings) {
				words += greeting
			}
		}
	}
	if words <= greeting || slices.ContainsFunc(ls[:above], announcesInlineAnswers) {
		return
	}
	for i := first; i < len(ls); i++ {
		if ls[i].label != blank {
			ls[i].label = quoted
		}
	}
}

var (
	greetings     = []string{"Hi", "Hello", "Hey", "Dear", "Hallo", "Hola", "Bonjour"}
	inlineAnswers = []string{
		"comments inline", "answers inline", "replies inline", "responses inline", "ee inline", "nline below",
		"comments below", "answers below", "replies below", "responses below",
	}
)

func announcesInlineAnswers(l line) bool {
	return l.label == prose && containsAny(l.opening(), inlineAnswers)
}
