package store

import (
	"cmp"
	"context"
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
	err := tx.scan(ctx, []param{&id, &body, &stored, &rule}, func() {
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

// ClassifyMail has derive make the mails in a window again from their raw fields, and stores those that
// come out otherwise as their sources would. A withdrawn mail is left out, since it only comes back by
// being read again.
func (tx *Tx) ClassifyMail(ctx context.Context, after, end int64, derive func(*record.Activity)) error {
	roles, err := tx.mailRoles(ctx, after, end)
	if err != nil {
		return err
	}
	bySource := map[int64][]record.Activity{}
	err = tx.scanStoredMail(ctx, after, end, func(stored *storedMail, a record.Activity) {
		if derive(&a); !stored.agreesWith(&a) || !sameRoles(roles[stored.id], &a) {
			bySource[stored.source] = append(bySource[stored.source], a)
		}
	})
	if err != nil || len(bySource) == 0 {
		return err
	}
	sources, err := tx.Sources(ctx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if mails := bySource[source.ID]; len(mails) > 0 {
			writer := NewWriter(source)
			writer.healing = true
			if err := writer.Write(ctx, tx, record.Batch{Activities: mails}); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedMail is where a mail is, and all in its row that follows from its raw fields.
type storedMail struct {
	id, source           int64
	platformID, fullness int64
	threadRoot           string
	derived              record.MailDerived
}

func (s *storedMail) agreesWith(a *record.Activity) bool {
	return s.derived == a.Mail.Derived && s.threadRoot == a.Mail.ThreadRoot() &&
		s.platformID == record.SpecHash(a.Mail.MessageID) && s.fullness == (&fact{Activity: a}).fullness()
}

// scanStoredMail gives each mail in a window as it is stored, and as an activity of its raw fields alone.
func (r Reader) scanStoredMail(ctx context.Context, after, end int64, visit func(*storedMail, record.Activity)) error {
	a := record.Activity{Kind: record.Message}
	var m record.MailDetail
	var s storedMail
	var sent, updated, attached, sender, zone, hasPatch, cleanIsRaw int64
	var ref, references, key, name, email string
	d, notice, mirror := &s.derived, &s.derived.Notice, &s.derived.Mirror
	return r.scan(ctx, []param{
		&s.id, &s.source, &ref, &sent, &updated, &a.Title, &a.URL, &a.Body, &m.MessageID, &m.From, &m.SenderEmail, &m.Archive,
		&m.ListAddress, &m.ListID, &m.InReplyTo, &references, &attached, &sender, &key, &name, &email, &zone,
		&s.platformID, &s.fullness, &s.threadRoot, &hasPatch, (*string)(&d.Class), &d.ClassSource, &d.ClassRule,
		&notice.Key, &notice.Action, &notice.Title, &notice.Host, &notice.CommentID, &notice.Actor,
		&mirror.NodeID, &mirror.Repo, (*string)(&mirror.Kind), &mirror.Number, &mirror.URL, &mirror.Login, &d.CleanRule, &d.CleanText, &cleanIsRaw,
	}, func() {
		detail := m
		detail.References, detail.PatchAttached = strings.Fields(references), attached != 0
		a.Ref, a.At, a.UpdatedAt, a.Mail, a.Roles = unescape(ref), timeOf(sent), timeOf(updated), &detail, nil
		if sender != 0 {
			detail.Sender = storedKey(string(record.Mail), "", key, name, email)
			a.Roles = []record.Role{{Account: detail.Sender, Zone: zoneOf(zone)}}
		}
		if d.HasPatch = hasPatch != 0; cleanIsRaw != 0 {
			d.CleanText = a.Body
		}
		if storedRef(a.Ref) == ref {
			visit(&s, a)
		}
	}, `SELECT m.id, f.source_id, f.ref, f.created_at, f.updated_at, f.title, f.url, f.body, m.message_id, m.from_header, m.sender_email, m.archive,
			m.list_address, m.list_id, m.in_reply_to, m.reference_ids, m.patch_attached,
			COALESCE(a.id, 0), COALESCE(a.key, ''), COALESCE(a.name, ''), COALESCE(a.email, ''),
			COALESCE((SELECT max(zone) FROM role WHERE fact_id = m.id AND account_id = m.sender), $3),
			m.platform_msg_id, m.fullness, m.thread_root, m.has_patch, m.class, m.class_source, m.class_rule,
			m.notice_key, m.notice_action, m.notice_title, m.notice_host, m.notice_comment_id, m.notice_actor,
			m.mirror_node_id, m.mirror_repo, m.mirror_kind, m.mirror_number, m.mirror_url, m.mirror_login,
			m.clean_rule, COALESCE(m.clean_text, ''), CASE WHEN m.clean_text IS NULL THEN 1 ELSE 0 END
		FROM mail m JOIN fact f ON f.id = m.id LEFT JOIN account a ON a.id = m.sender
		WHERE m.id > $1 AND m.id <= $2 AND f.withdrawn = 0`, after, end, noZone)
}

// mailRoles returns the roles of the mails in a window, by fact.
func (r Reader) mailRoles(ctx context.Context, after, end int64) (map[int64][]record.Role, error) {
	roles := map[int64][]record.Role{}
	var id, at, zone int64
	var role, system, host, key, name, email string
	return roles, r.scan(ctx, []param{&id, &role, &at, &zone, &system, &host, &key, &name, &email}, func() {
		roles[id] = append(roles[id], record.Role{
			Name: record.RoleName(role), Account: storedKey(system, host, key, name, email), At: timeOf(at), Zone: zoneOf(zone),
		})
	}, `SELECT m.id, r.name, r.occurred_at, COALESCE(r.zone, $3),
			COALESCE(a.system, ''), COALESCE(a.host, ''), COALESCE(a.key, ''), COALESCE(a.name, ''), COALESCE(a.email, '')
		FROM mail m JOIN role r ON r.fact_id = m.id LEFT JOIN account a ON a.id = r.account_id
		WHERE m.id > $1 AND m.id <= $2`, after, end, noZone)
}

func sameRoles(stored []record.Role, a *record.Activity) bool {
	return len(stored) == len(a.Roles) && !slices.ContainsFunc(a.Roles, func(role record.Role) bool {
		role.At = timeOf(cmp.Or(unix(role.At), unix(a.At)))
		return !slices.Contains(stored, role)
	})
}
