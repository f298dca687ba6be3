package store

import (
	"context"

	"github.com/whodid/whodid/internal/record"
)

// ThreadedRole is a row of the view activity, with its place in a conversation.
type ThreadedRole struct {
	At              int64 // Unix seconds; 0 if unknown
	Kind            record.ActivityKind
	Ref             string
	Role            record.RoleName
	Account, Source int64
	Thread, ReplyTo string // refs
}

// PublicIDs are those of an account and of its person, if it has one.
type PublicIDs struct{ Account, Person string }

// PublicIDs returns those of every account, by its private id.
func (r Reader) PublicIDs(ctx context.Context) (map[int64]PublicIDs, error) {
	all := map[int64]PublicIDs{}
	var id int64
	var ids PublicIDs
	return all, r.scan(ctx, []param{&id, &ids.Account, &ids.Person}, func() { all[id] = ids },
		"SELECT a.id, a.public_id, COALESCE(s.cntrb_id, '') FROM account a LEFT JOIN standing s ON s.id = a.id")
}

// threadRoot follows a mail's oldest known ancestors up, since some clients name only the parent.
// Forged headers can make a circle. With "counted = 1", SQLite would build an index for every row.
const threadRoot = `(WITH RECURSIVE up (ref, depth) AS (
		SELECT 'mail:' || m.thread_root, 0
		UNION ALL
		SELECT 'mail:' || above.thread_root, up.depth + 1
		FROM up JOIN mail above ON above.id = (SELECT p.id FROM fact p WHERE p.ref = up.ref AND p.counted <> 0)
		WHERE above.thread_root NOT IN ('', above.message_id) AND up.depth < 1000)
	SELECT ref FROM up ORDER BY depth DESC LIMIT 1)`

// EachThreadedRole visits all activity, by time and then by ref. A thread is named by its ticket, pull request or first mail.
func (r Reader) EachThreadedRole(ctx context.Context, visit func(ThreadedRole)) error {
	var words schemaWords
	var t ThreadedRole
	fields := []param{&t.At, &t.Ref, (*string)(&t.Role), &t.Account, (*string)(&t.Kind), &t.Source, &t.Thread, &t.ReplyTo}
	return r.scan(ctx, fields, func() { visit(t) }, `SELECT r.occurred_at, `+publicRef+`, r.name, r.account_id, f.kind, o.id,
			CASE WHEN f.kind IN ('commit', 'pipeline', 'deployment') THEN '' ELSE COALESCE(
				(SELECT `+words.Ref("head.ref", "home")+` FROM fact head JOIN source home ON home.id = head.source_id WHERE head.id = COALESCE(
					(SELECT COALESCE(l.pull_id, (SELECT lead_id FROM ticket WHERE id = l.ticket_id)) FROM ticket_link l WHERE l.id = f.id),
					(SELECT min(t.lead_id) FROM issue i JOIN ticket t ON t.key = i.key AND t.jira_id = i.platform_id WHERE i.id = f.id))),
				`+words.Ref("c.parent", "o")+`, CASE WHEN m.thread_root <> '' THEN `+threadRoot+` END, `+publicRef+`) END,
			COALESCE(`+words.Ref("c.parent", "o")+`, 'mail:' || NULLIF(m.in_reply_to, ''), '')
		FROM fact f LEFT JOIN comment c ON c.id = f.id LEFT JOIN mail m ON m.id = f.id CROSS JOIN source o CROSS JOIN role r
		WHERE f.counted = 1 AND o.id = f.source_id AND r.fact_id = f.id AND `+notRepeated+` ORDER BY 1, 2`)
}
