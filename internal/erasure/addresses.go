package erasure

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/record"
)

// atSigns are the ways in which archives, URLs and cautious people write an @.
var atSigns = []string{"@", " at ", " AT ", "(at)", "[at]", " (at) ", " [at] ", "(a)", "%40", "&#64;"}

var (
	spelledDots = strings.NewReplacer(" dot ", ".", " DOT ", ".")
	// generated is what stands before an address without being part of it: the time in a Message-ID
	// that ends in its sender's address, or the sign of a line in a patch.
	generated = regexp.MustCompile(`\d{6}|^[^\pL]*$`)
)

// noDomain ends the address that git makes up on a machine without a domain.
const noDomain = "(none)"

func isDomainByte(c byte) bool { return isASCIIWord(c) || c == '.' || c == '-' || c == '_' }
func isLocalByte(c byte) bool {
	return isDomainByte(c) || c == '+' || c == '\'' || c >= utf8.RuneSelf
}

func (l *List) replaceAddresses(text string) string {
	for _, sign := range atSigns {
		e := edit{text: text}
		for from := 0; ; {
			at := strings.Index(text[from:], sign)
			if at < 0 {
				break
			}
			at += from
			from = at + len(sign)
			if start, end, address := l.addressAround(text[e.done:], at-e.done, from-e.done); address != "" {
				start, from = e.done+start, e.done+end
				l.report(l.digest(addressKind, address), occurrence{text, start, from})
				e.replace(start, from, l.anonymousAddress(address))
			}
		}
		text = e.result()
	}
	return text
}

// addressAround returns the erased address, folded, whose @ is text[at:domain].
func (l *List) addressAround(text string, at, domain int) (start, end int, address string) {
	const longestLocal = 200
	for end = domain; end < len(text); end++ {
		if rest := text[end:]; strings.HasPrefix(rest, " dot ") || strings.HasPrefix(rest, " DOT ") {
			end += len(" dot")
		} else if !isDomainByte(text[end]) {
			break
		}
	}
	if strings.HasPrefix(text[end:], noDomain) {
		end += len(noDomain)
	}
	end = domain + len(strings.TrimRight(text[domain:end], ".-_"))
	host := strings.ToLower(spelledDots.Replace(text[domain:end]))
	if host == "" || text[at] != '@' && !strings.Contains(host, ".") && !strings.HasPrefix(text[end:], ":~") {
		return 0, 0, ""
	}
	usual := strings.TrimSuffix(host, ".invalid") // which Apache's lists add
	if !strings.Contains(host, ".") {
		usual += "." + noDomain // a shell's prompt has the machine's name alone
	}
	for start = at; start > 0 && at-start < longestLocal; start-- {
		if strings.HasSuffix(text[:start], " dot ") {
			start -= len(" dot")
		} else if !isLocalByte(text[start-1]) {
			break
		}
	}
	for i := start; i < at; i++ {
		if i > start && (isASCIIWord(text[i-1]) || !utf8.RuneStart(text[i]) || !generated.MatchString(text[start:i])) {
			continue
		}
		local := record.FoldAddress(spelledDots.Replace(text[i:at]))
		untagged, _, _ := strings.Cut(local, "+")
		for _, address := range slices.Compact([]string{local + "@" + host, untagged + "@" + usual}) {
			if l.find(addressKind, address).Alias != "" {
				return i, end, address
			}
		}
	}
	return 0, 0, ""
}
