package store

import (
	"context"
	"iter"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// ThreadedRole is a row of the view activity, with its place in a conversation.
type ThreadedRole struct {
	At              time.Time
	Kind            record.ActivityKind
	Ref             string
	Role            record.RoleName
	Account, Person string
	Source          int64
	Organization    string
	Thread, ReplyTo string // refs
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

// ThreadedRoles lists all activity, the oldest first. A thread is named by its ticket, pull request or first mail.
func (r Reader) ThreadedRoles(ctx context.Context) iter.Seq2[ThreadedRole, error] {
	var words schemaWords
	return stream(ctx, r, func(t *ThreadedRole) []param {
		return []param{unixTime{&t.At}, &t.Ref, &t.Role, &t.Account, &t.Kind, &t.Person, &t.Source, &t.Organization, &t.Thread, &t.ReplyTo}
	}, `SELECT r.occurred_at, `+publicRef+`, r.name, a.public_id, f.kind, COALESCE(s.cntrb_id, ''), o.id, COALESCE(`+words.Organization()+`, ''),
			CASE WHEN f.kind IN ('commit', 'pipeline', 'deployment') THEN '' ELSE COALESCE(
				(SELECT `+words.Ref("head.ref", "home")+` FROM fact head JOIN source home ON home.id = head.source_id WHERE head.id = COALESCE(
					(SELECT COALESCE(l.pull_id, (SELECT lead_id FROM ticket WHERE id = l.ticket_id)) FROM ticket_link l WHERE l.id = f.id),
					(SELECT min(t.lead_id) FROM issue i JOIN ticket t ON t.key = i.key AND t.jira_id = i.platform_id WHERE i.id = f.id))),
				`+words.Ref("c.parent", "o")+`, CASE WHEN m.thread_root <> '' THEN `+threadRoot+` END, `+publicRef+`) END,
			COALESCE(`+words.Ref("c.parent", "o")+`, 'mail:' || NULLIF(m.in_reply_to, ''), '')
		FROM fact f JOIN role r ON r.fact_id = f.id JOIN source o ON o.id = f.source_id JOIN account a ON a.id = r.account_id
		LEFT JOIN standing s ON s.id = a.id LEFT JOIN comment c ON c.id = f.id LEFT JOIN mail m ON m.id = f.id
		WHERE f.counted = 1 AND `+notRepeated+` ORDER BY 1, 2, 3, 4`)
}
