package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// MailWindow returns the end of the next window of up to size mails after a position, or 0 if there
// is none. Windows go by primary key, so that each costs the same however far a pass has come.
func (r Reader) MailWindow(ctx context.Context, after int64, size int) (end int64, err error) {
	err = r.one(ctx, []param{&end}, "SELECT COALESCE(max(id), 0) FROM (SELECT id FROM mail WHERE id > $1 ORDER BY id"+limitClause(size)+") w", after)
	return end, err
}

// StripMail makes the clean text of the mails in a window again.
func (tx *Tx) StripMail(ctx context.Context, after, end int64, strip func(body string) string, version string) error {
	var changed []*row
	var id int64
	var body, stored, rule string
	err := tx.each(ctx, []param{&id, &body, &stored, &rule}, func() {
		clean := strip(body)
		switch {
		case clean == stored && rule == version:
		case clean == body:
			changed = append(changed, new(row).int(id).text(version).add(value{}))
		default:
			changed = append(changed, new(row).int(id).text(version).text(clean))
		}
	}, `SELECT m.id, f.body, COALESCE(m.clean_text, f.body), m.clean_rule FROM mail m JOIN fact f ON f.id = m.id
		WHERE m.id > $1 AND m.id <= $2`, after, end)
	if err != nil {
		return err
	}
	return tx.repeat(ctx, "UPDATE mail SET clean_rule = $2, clean_text = $3 WHERE id = $1", slices.Values(changed))
}

// ClassifyMail has derive make the mails in a window again from their raw fields, and stores them
// as their sources would. A withdrawn mail is left out, since it only comes back by being read again.
func (tx *Tx) ClassifyMail(ctx context.Context, after, end int64, derive func(*record.Activity)) error {
	bySource, err := tx.rawMail(ctx, after, end)
	if err != nil {
		return err
	}
	sources, err := tx.Sources(ctx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		mails := bySource[source.ID]
		if len(mails) == 0 {
			continue
		}
		for i := range mails {
			derive(&mails[i])
		}
		writer := NewWriter(source)
		writer.healing = true
		if err := writer.Write(ctx, tx, record.Batch{Activities: mails}); err != nil {
			return err
		}
	}
	return nil
}

func (r Reader) rawMail(ctx context.Context, after, end int64) (map[int64][]record.Activity, error) {
	bySource := map[int64][]record.Activity{}
	a := record.Activity{Kind: record.Message}
	var m record.MailDetail
	var source int64
	var ref, references, key, name, email string
	var hasSender bool
	var zone sql.NullInt16
	err := r.each(ctx, []param{
		&source, &ref, unixTime{&a.At}, unixTime{&a.UpdatedAt}, &a.Title, &a.URL, &a.Body, &m.MessageID, &m.From, &m.SenderEmail, &m.Archive,
		&m.ListAddress, &m.ListID, &m.InReplyTo, &references, &m.PatchAttached, &hasSender, &key, &name, &email, &zone,
	}, func() {
		detail := m
		a.Ref, a.Mail, a.Roles, detail.References = unescape(ref), &detail, nil, strings.Fields(references)
		if hasSender {
			detail.Sender = storedKey(string(record.Mail), "", key, name, email)
			a.Roles = []record.Role{{Account: detail.Sender, Zone: record.Zone{Minutes: zone.Int16, Known: zone.Valid}}}
		}
		if storedRef(a.Ref) == ref {
			bySource[source] = append(bySource[source], a)
		}
	}, `SELECT f.source_id, f.ref, f.created_at, f.updated_at, f.title, f.url, f.body, m.message_id, m.from_header, m.sender_email, m.archive,
			m.list_address, m.list_id, m.in_reply_to, m.reference_ids, m.patch_attached,
			a.id IS NOT NULL, COALESCE(a.key, ''), COALESCE(a.name, ''), COALESCE(a.email, ''),
			(SELECT max(zone) FROM role WHERE fact_id = m.id AND account_id = m.sender)
		FROM mail m JOIN fact f ON f.id = m.id LEFT JOIN account a ON a.id = m.sender
		WHERE m.id > $1 AND m.id <= $2 AND f.withdrawn = 0`, after, end)
	return bySource, err
}
