// Package mail reads mailing list archives: mbox files, Maildirs, public-inbox repositories, and
// Pony Mail, pipermail and HyperKitty servers.
package mail

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Origin is what an archive knows about a message that the message may not say itself.
type Origin struct {
	Archive string    // the format, as in record.MailDetail
	List    string    // the list's folded address
	At      time.Time // when the archive took it in
}

// Parse reads one message, and makes the best of whatever is wrong with it.
func Parse(raw []byte, origin Origin) record.Activity {
	activity, _, _ := parse(raw, origin)
	return activity
}

// parse also reports whether some part of the message could not be decoded, and the limits that cut it.
func parse(raw []byte, origin Origin) (_ record.Activity, damaged bool, past excess) {
	if raw = trimStart(raw); bytes.HasPrefix(raw, fromPrefix) {
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	raw, past = firstLines(raw)
	h, body := splitMessage(raw)
	h, headerPast := h.withinLimits()
	parts := readContent(h, body, 0)
	text := parts.text()
	if strings.Count(text, "\n") > maxLines { // decoding can make more lines than were sent
		kept, _ := firstLines([]byte(text))
		text, past = string(kept), past|pastLines
	}
	fromHeader := h.get("From")
	from := parseMailbox(fromHeader)
	detail := &record.MailDetail{
		MessageID:     h.messageID(),
		From:          record.Text(decodeWords(fromHeader)),
		SenderEmail:   record.Text(from.address),
		Archive:       origin.Archive,
		ListAddress:   cmp.Or(h.listAddress(), origin.List, from.rewritingList()),
		ListID:        record.Text(decodeWords(h.get("List-Id"))),
		References:    messageIDs(h.get("References")),
		PatchAttached: parts.patchAttached,
	}
	detail.Sender = from.account(h, detail.ListAddress)
	if ids := messageIDs(h.get("In-Reply-To")); len(ids) > 0 {
		detail.InReplyTo = ids[0]
	}
	at, zone := h.sentAt()
	activity := record.Activity{
		Kind:  record.Message,
		At:    cmp.Or(at, origin.At),
		Title: record.Text(decodeWords(h.get("Subject"))),
		Body:  strings.TrimRight(text, "\n"), // how many empty lines end it depends on the archive's format
		Roles: []record.Role{{Name: record.Author, Account: detail.Sender, Zone: zone}},
		Mail:  detail,
	}
	if detail.MessageID == "" {
		detail.MessageID = contentID(&activity)
	}
	activity.Ref = record.MailRef(detail.MessageID)
	Derive(&activity)
	return activity, parts.damaged, past | headerPast | parts.past
}

// trimStart drops what editors and exports put before the first line.
func trimStart(raw []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(raw, []byte("\uFEFF")), " \t\r\n")
}

// messageID is the first Message-ID. The exception is the one that public-inbox adds, ending in
// "@z", to tell apart different messages that came with the same id.
func (h header) messageID() (id string) {
	const longest = 998 // RFC 5322's limit for a line, which also fits a database index
	for _, value := range h.all("Message-ID") {
		if ids := messageIDs(value); len(ids) > 0 && (id == "" || strings.HasSuffix(ids[0], "@z")) {
			id = ids[0]
		}
	}
	if len(id) > longest {
		return ""
	}
	return id
}

// contentID names a message that has no Message-ID, by what every export of it has in common.
func contentID(a *record.Activity) string {
	date := a.At.Format(time.RFC3339)
	sum := sha256.Sum256([]byte(strings.Join([]string{a.Mail.SenderEmail, date, a.Title, a.Body}, "\x00")))
	return fmt.Sprintf("%x%s", sum[:16], contentIDHost)
}

const contentIDHost = "@whodid.invalid"

func isContentID(id string) bool { return strings.HasSuffix(id, contentIDHost) }
