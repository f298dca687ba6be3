package store

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/whodid/whodid/internal/record"
)

var mailDetail = detail{
	table: "mail",
	columns: `message_id, platform_msg_id, fullness, from_header, sender_email, sender, archive, list_address, list_id,
		in_reply_to, thread_root, reference_ids, patch_attached, ` + mailDerivedColumns,
	fill: func(r *row, f *fact) {
		m := f.Mail
		if m == nil {
			return
		}
		r.int(f.id).text(m.MessageID).int(record.SpecHash(m.MessageID)).int(f.fullness()).
			text(m.From).text(m.SenderEmail).id(f.sender).text(m.Archive).text(m.ListAddress).text(m.ListID).
			text(m.InReplyTo).text(m.ThreadRoot()).text(strings.Join(m.References, " ")).flag(m.PatchAttached).
			mailDerived(&m.Derived, f.Body)
	},
}

const mailDerivedColumns = `has_patch, class, class_source, class_rule,
	notice_key, notice_action, notice_title, notice_host, notice_comment_id, notice_actor,
	mirror_node_id, mirror_repo, mirror_kind, mirror_number, mirror_url, mirror_login, clean_rule, clean_text`

// mailDerived adds the values of mailDerivedColumns.
func (r *row) mailDerived(d *record.MailDerived, body string) *row {
	n, m := &d.Notice, &d.Mirror
	r.flag(d.HasPatch).text(string(d.Class)).text(d.ClassSource).text(d.ClassRule).
		text(n.Key).text(n.Action).text(n.Title).text(n.Host).int(n.CommentID).text(n.Actor).
		text(m.NodeID).text(m.Repo).text(string(m.Kind)).int(m.Number).text(m.URL).text(m.Login).text(d.CleanRule)
	if d.CleanText == body {
		return r.add(value{})
	}
	return r.text(d.CleanText)
}

// fullness orders the copies of a mail by the length of their text, and then by a hash of all in
// which they can differ.
func (f *fact) fullness() int64 {
	const hashBits = 36
	m, hash := f.Mail, xxhash.New()
	if m == nil {
		return 0
	}
	for _, text := range [...]string{f.Title, f.Body, m.From, m.Sender.Key, m.Archive, m.ListAddress, m.ListID, m.InReplyTo, m.ThreadRoot()} {
		_, _ = hash.WriteString(text)
	}
	return int64(len(f.Body))<<hashBits | int64(hash.Sum64()>>(64-hashBits))
}

// outranksCopy decides between two copies of a mail in one source, so that the order of its files
// does not. The one sent first stays, and so a reused Message-ID overwrites nothing. After that it
// is the fuller one. Only a public-inbox has an order of its own, in which the later copy is an edit.
func (f *fact) outranksCopy(sentAt, fullness int64) bool {
	switch at := unix(f.At); {
	case f.Mail.Archive == record.InboxArchive:
		return true
	case at != sentAt:
		return at != 0 && (at < sentAt || sentAt == 0)
	}
	return f.fullness() > fullness
}
