package mail

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// mailbox is a display name and an address. Either can be empty.
type mailbox struct {
	name, address string
}

// pipermailNobody is what pipermail writes for a message without a sender.
const pipermailNobody = "bogus@does.not.exist.com"

// atWords are what archives put in place of "@", in the languages that Mailman speaks.
var atWords = []string{"at", "AT", "en", "à", "em", "op", "bei", "na", "w", "a", "på", "ved", "(at)", "[at]"}

// parseMailbox reads "Name <address>", "address (Name)" or either part alone. It takes what real
// senders write and net/mail refuses: unquoted commas, raw bytes and obscured addresses.
func parseMailbox(value string) mailbox {
	name, address := cutMailbox(value)
	box := mailbox{name: cleanName(name), address: unobscure(address)}
	if box.name == "" && !strings.Contains(box.address, "@") && strings.Contains(box.address, " ") {
		return mailbox{name: cleanName(box.address)}
	}
	if strings.EqualFold(unobscure(box.name), box.address) {
		box.name = ""
	}
	return box
}

// remarkedAddress is what follows the name in "Name <address> (remark)".
var remarkedAddress = regexp.MustCompile(`(?s)^<([^<>]*)>\s*\((.*)\)$`)

// nameEnd is the place of the first "<" outside quotes and remarks, which may hold other addresses.
func nameEnd(value string) int {
	quoted, remarks := false, 0
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\' && (quoted || remarks > 0):
			i++
		case c == '"' && remarks == 0:
			quoted = !quoted
		case quoted:
		case c == '(':
			remarks++
		case c == ')' && remarks > 0:
			remarks--
		case c == '<' && remarks == 0:
			return i
		}
	}
	return len(value)
}

func cutMailbox(value string) (name, address string) {
	open := strings.LastIndexByte(value, '<')
	if open >= 0 && strings.HasSuffix(value, ")") {
		end := nameEnd(value)
		if parts := remarkedAddress.FindStringSubmatch(value[end:]); parts != nil {
			return cmp.Or(strings.TrimSpace(value[:end]), parts[2]), parts[1]
		}
	}
	before, comment, commented := strings.Cut(value, " (")
	if commented && (open < 0 || open > len(before) && strings.HasSuffix(value, ")") && strings.Contains(unobscure(before), "@")) {
		return strings.TrimSuffix(comment, ")"), before
	}
	if open < 0 {
		return "", value
	}
	address, after, _ := strings.Cut(value[open+1:], ">")
	if name = value[:open]; strings.TrimSpace(name) == "" {
		name = strings.Trim(after, " ()")
	}
	return name, address
}

var unescapeName = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\(`, `(`, `\)`, `)`)

func cleanName(name string) string {
	name = strings.TrimSpace(name)
	if strings.HasPrefix(name, `"`) && strings.Count(name, `"`) == 2 {
		name = strings.ReplaceAll(name, `"`, "")
	}
	name = unquote(decodeWords(unescapeName.Replace(unquote(name))))
	return strings.Join(strings.Fields(name), " ")
}

func unquote(name string) string {
	for len(name) >= 2 && (name[0] == '"' || name[0] == '\'') && name[len(name)-1] == name[0] {
		name = name[1 : len(name)-1]
	}
	return name
}

func unobscure(address string) string {
	address = strings.TrimSpace(address)
	if strings.Contains(address, "@") {
		return address
	}
	if words := strings.Fields(address); len(words) == 3 && slices.Contains(atWords, words[1]) &&
		(words[1] == "at" || strings.Contains(words[2], ".")) {
		return words[0] + "@" + words[2]
	}
	return strings.Replace(address, "(a)", "@", 1)
}

// mailboxPattern finds the entries of an address list, which has commas inside quotes too.
var mailboxPattern = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^,])+`)

// cutVia splits a name of the form "Ann Kerr via dev".
func cutVia(name string) (person, via string, ok bool) {
	if person, via, ok = strings.CutLast(name, " via "); ok {
		person = unquote(person)
	}
	return person, via, ok
}

// rewritingList is the address of the list that put itself into From, as in
// "Ann via dev <dev@kiln.example>". It gives a list away where an archive kept no List- header.
func (from mailbox) rewritingList() string {
	_, via, rewritten := cutVia(from.name)
	if local, _, _ := strings.Cut(from.address, "@"); rewritten && strings.EqualFold(local, via) {
		return record.Text(record.FoldAddress(from.address))
	}
	return ""
}

// account is who sent the message. If a list rewrote From and no header names the person, it is
// the list under that display name.
func (from mailbox) account(h header, list string) record.AccountKey {
	if original, ok := from.original(h, list); ok {
		from = original
	}
	if from == (mailbox{}) || from.address == pipermailNobody {
		return record.AccountKey{}
	}
	return record.Sender(from.name, trimInvalid(from.address))
}

// original undoes the rewriting that lists do to pass DMARC.
func (from mailbox) original(h header, list string) (mailbox, bool) {
	name, _, via := cutVia(from.name)
	isList := list != "" && strings.EqualFold(from.address, list)
	if !via && !isList {
		return mailbox{}, false
	}
	usable := func(box mailbox) bool {
		return strings.Contains(box.address, "@") && !strings.EqualFold(box.address, from.address) && !strings.EqualFold(box.address, list)
	}
	for _, field := range []string{"X-Original-From", "Original-From"} {
		if box := parseMailbox(h.get(field)); usable(box) {
			return box, true
		}
	}
	if box := parseMailbox(h.get("X-Original-Sender")); isList && via && usable(box) {
		return mailbox{name, box.address}, true
	}
	for _, value := range append(h.all("Reply-To"), h.all("Cc")...) {
		for _, entry := range mailboxPattern.FindAllString(value, -1) {
			if box := parseMailbox(strings.TrimSpace(entry)); usable(box) && box.isShownAs(name) {
				return box, true
			}
		}
	}
	// Groups.io spells the address out: ann=kiln.example@groups.io.
	local, _, _ := strings.Cut(from.address, "@")
	if user, host, spelled := strings.Cut(local, "="); via && spelled && strings.Contains(host, ".") {
		return mailbox{name, user + "@" + host}, true
	}
	return mailbox{}, false
}

// isShownAs reports whether a list would show the mailbox under a name. For one without a name,
// Mailman shows "ann---" or the address.
func (from mailbox) isShownAs(name string) bool {
	if from.name != "" {
		return strings.EqualFold(from.name, name)
	}
	local, _, _ := strings.Cut(from.address, "@")
	return name == local+"---" || strings.EqualFold(name, from.address)
}

// trimInvalid removes the suffix that Apache's lists add, but not a domain's own ".invalid".
func trimInvalid(address string) string {
	const suffix = ".invalid"
	end := len(address) - len(suffix)
	if end > 0 && strings.EqualFold(address[end:], suffix) &&
		strings.LastIndexByte(address[:end], '.') > strings.LastIndexByte(address, '@') {
		return address[:end]
	}
	return address
}
