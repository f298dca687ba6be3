package quotes

import (
	"slices"
	"strings"
)

// footerStarts begin the lines that lists, trackers and mail programs append, in lower case.
var footerStarts = []string{
	"to unsubscribe", "unsubscribe:", "to subscribe", "for additional commands", "to post to this group",
	"you received this message", "you are receiving this", "you're receiving this", "you are currently subscribed",
	"this message is sent to you because", "this message is automatically generated", "this message was sent by atlassian",
	"this message was sent using", "this message has been scanned", "this email has been checked",
	"this is an automated message from", "this is an automatically generated", "this sf.net email is sponsored",
	"this email sponsored by", "reply to this email directly", "configure bugmail", "view this message in context",
	"sent from my ", "sent from mail for", "sent from yahoo", "sent with ", "get outlook for", "sendt fra min",
	"envoyé de mon", "envoyé depuis mon", "sent from outlook", "enviado desde mi", "enviado do meu", "inviato da", "von meinem i", "von meinem mobil", "verstuurd vanaf mijn",
	"do you yahoo!?", "yahoo! groups links", "your use of yahoo! groups", "no virus found in this",
	"the official user-to-user support forum", "if your project is set up for it", "confidentiality notice",
}

// footerPhrases mark a footer below a horizontal line, and listPhrases do if it also has a link.
var (
	footerPhrases = []string{"/listinfo/", "p.sf.net/sfu/", "yahoo! groups sponsor", "you are receiving this"}
	listPhrases   = []string{"mailing list", "mailinglist", "unsubscribe", "listserv", "majordomo"}
)

// disclaimers are the words of a company's legal notice.
var disclaimers = []string{"intended recipient", "intended solely for", "intended only for"}

// scrubNotes are what pipermail leaves in place of an attachment.
var scrubNotes = []string{"An HTML attachment was", "A non-text attachment was", "An embedded "}

const nextPart = "-------------- next part --------------"

// markFooters works up from the end of the mail, and of each of its parts, for as long as it finds
// footers. The same words further up are the sender's own.
func (ls lines) markFooters() {
	start := 0
	for i := range ls {
		if ls[i].label != prose || ls[i].text != nextPart {
			continue
		}
		ls[start:i].markTrailingFooters()
		start = i + 1
		if ls.is(start, prose) && hasAnyPrefix(ls[start].text, scrubNotes) {
			for ls.is(start, prose) && ls[start].text != nextPart {
				start++
			}
		}
		ls[i:start].mark(frame)
	}
	ls[start:].markTrailingFooters()
}

func (ls lines) markTrailingFooters() {
	const (
		longest = 16 // lines in one paragraph of a footer
		reach   = 2  // paragraphs that a footer can have below the one that gives it away
	)
	end, misses, sponsored := len(ls), 0, false
	for i := len(ls) - 1; i >= 0 && misses <= reach; i-- {
		if ls[i].label != prose {
			if ls[i].label != blank {
				end = i
			}
			continue
		}
		start := i
		for ls.is(start-1, prose) && !isRule(ls[start].text) && i-start < longest {
			start--
		}
		first, ruled := ls.footerStart(start, i+1, sponsored && misses == 0)
		if first < 0 || misses > 0 && (!ruled || !ls.hasOwnText(first)) {
			misses, i = misses+1, start
			continue
		}
		sponsored = sponsored || ls[first:end].mention("lists.sourceforge.net")
		ls[first:end].mark(frame)
		end, misses, i = first, 0, first
	}
}

// footerStart finds where a footer starts in a paragraph, or returns -1. It also reports whether a
// horizontal line sets the footer off. A sponsored list puts an advert above its own footer.
func (ls lines) footerStart(start, end int, sponsored bool) (first int, ruled bool) {
	top := start
	if ls.is(start-1, blank) && ls.is(start-2, prose) && isRule(ls[start-2].text) {
		top = start - 2
	}
	ruled = strings.HasPrefix(ls[top].text, "-----") || isRule(ls[top].text)
	ruled = ruled && !ls.isUnderline(top)
	linked := ls[start:end].mention("http") || ls[start:end].mention("@") || ls[start:end].mention(" at ")
	if ruled && sponsored && top == start && (linked || end-start == 1) {
		return top, true
	}
	for i := start; i < end; i++ {
		lower := strings.ToLower(ls[i].text)
		switch {
		case ruled && (containsAny(lower, footerPhrases) || linked && containsAny(lower, listPhrases)):
			return top, true
		case hasAnyPrefix(lower, footerStarts) && (len(lower) < 50 || !strings.HasPrefix(lower, "sent ")):
			if ruled {
				return top, true
			}
			return i, false
		case containsAny(lower, disclaimers) && end-start > 2 && ls.hasOwnText(start),
			strings.HasSuffix(lower, " mailing list") && i == start && ls[start:end].mention("/listinfo/"):
			return top, ruled
		}
	}
	return -1, false
}

// isUnderline reports whether a horizontal line belongs to a heading of its own length.
func (ls lines) isUnderline(i int) bool {
	return ls.is(i-1, prose) && ls[i].text[0] != '_' && max(len(ls[i].text)-len(ls[i-1].text), len(ls[i-1].text)-len(ls[i].text)) <= 2
}

func (ls lines) mention(phrase string) bool {
	return slices.ContainsFunc(ls, func(l line) bool { return strings.Contains(l.text, phrase) })
}

func (ls lines) hasOwnText(before int) bool {
	for _, l := range slices.Backward(ls[:before]) { // forwards, every footer would pass over the same quotes
		if l.label == prose || l.label == verbatim {
			return true
		}
	}
	return false
}

// markSignatures marks what follows a "-- " line, up to the next quote or footer. Writers also use
// two hyphens as a divider, so a long text below them stays.
func (ls lines) markSignatures() {
	const longest = 10 // lines
	for i := range ls {
		if ls[i].label != prose || ls[i].text != "--" {
			continue
		}
		end, count := i+1, 0
		for ; count <= longest && (ls.is(end, prose) || ls.is(end, blank)); end++ {
			if ls[end].label == prose {
				count++
			}
		}
		standard := strings.HasPrefix(ls[i].raw, "-- ")
		if !standard && slices.ContainsFunc(ls[i+1:min(end+1, len(ls))], func(l line) bool { return l.text == "--" }) {
			continue // the signature is the later one
		}
		if count > longest || ls.is(end, verbatim) {
			if end = ls[:end].paragraphEnd(i); !standard || end-i > longest {
				continue
			}
		}
		ls[i:ls[:end].postscript(i)].mark(frame)
	}
}

// postscript finds where the sender speaks again below a signature, or returns len(ls).
func (ls lines) postscript(signature int) int {
	for i := signature; i < len(ls); i++ {
		if hasAnyPrefix(strings.ToLower(ls[i].text), []string{"ps:", "ps.", "ps ", "p.s", "[1]", "[0]"}) {
			return i
		}
	}
	return len(ls)
}
