package store

import (
	"context"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/ticket"
)

// ofProject picks the counted facts f of a kind from the sources in $1, by way of fact_by_source.
func ofProject(kind record.ActivityKind) string {
	return " WHERE f.source_id = ANY($1) AND f.kind = '" + string(kind) + "' AND f.counted = 1"
}

// ofBatch picks the facts f in $1.
const ofBatch = " WHERE f.id = ANY($1)"

// groupClaims reads as little of a project's claims as it takes to tell which belong together.
func (r Reader) groupClaims(ctx context.Context, project *ticketProject) (*ticket.Groups, error) {
	groups, sources := ticket.NewGroups(project.moves), project.sources
	if len(sources) == 0 {
		return groups, nil
	}
	var i ticket.Issue
	var id int64
	var formerKeys, body, parent string
	err := r.scan(ctx, []param{&id, &i.Ref, (*string)(&i.System), &i.Title, &i.URL, &i.NodeID, &i.Key, &formerKeys, &body}, func() {
		i.FormerKeys, i.MigratedFrom = strings.Fields(formerKeys), ticket.MigratedFrom(body)
		groups.AddIssue(id, &i)
	}, "SELECT f.id, f.ref, o.kind, f.title, f.url, i.node_id, i.key, i.former_keys, "+forgeBody+fromIssues+ofProject(record.Issue), sources)
	if hasIssues := id != 0; err == nil && hasIssues {
		err = r.scan(ctx, []param{&id, &parent}, func() { groups.AddComment(id, parent) },
			"SELECT f.id, c.parent"+fromComments+ofProject(record.Message), sources)
	}
	if err != nil {
		return nil, err
	}
	return groups, r.groupMail(ctx, groups, sources)
}

// groupMail reads nothing from lists that no tracker or forge writes to.
func (r Reader) groupMail(ctx context.Context, groups *ticket.Groups, sources []int64) error {
	const aboutTickets = "(m.notice_key <> '' OR m.class = 'github_mirror')"
	found, err := r.column[int64](ctx, "SELECT m.id FROM mail m WHERE "+aboutTickets+
		" AND (SELECT source_id FROM fact WHERE id = m.id) = ANY($1) LIMIT 1", sources)
	if err != nil || len(found) == 0 {
		return err
	}
	err = r.scanMails(ctx, groups.AddMail, ofProject(record.Message)+" AND (m.thread_root <> '' OR "+aboutTickets+")", sources)
	if err != nil {
		return err
	}
	return r.scanPulls(ctx, groups.AddPull, ofProject(record.PullRequest), sources)
}

// loadedClaims is a batch's claims, with the private id behind each ref.
type loadedClaims struct {
	ticket.Claims
	facts map[string]int64
}

// loadClaims reads a batch. Bodies are needed only where an issue or comment may be a copy.
func (r Reader) loadClaims(ctx context.Context, project *ticketProject, batch ticket.Batch, bodies bool) (*loadedClaims, error) {
	c := &loadedClaims{
		Project: project.name, Moves: project.moves, Issues: make([]ticket.Issue, 0, len(batch.Issues)),
		Comments: make([]ticket.Comment, 0, len(batch.Comments)), Mails: make([]ticket.Mail, 0, len(batch.Mails)),
		facts: make(map[string]int64, len(batch.Issues)+len(batch.Comments)+len(batch.Mails)),
	}
	err := c.loadIssues(ctx, r, batch, bodies)
	if err == nil {
		err = c.loadComments(ctx, r, batch, bodies)
	}
	if err != nil || len(batch.Mails) == 0 {
		return c, err
	}
	err = r.scanMails(ctx, func(id int64, m *ticket.Mail) { c.Mails, c.facts[m.Ref] = append(c.Mails, *m), id }, ofBatch, batch.Mails)
	if err != nil {
		return nil, err
	}
	return c, r.scanPulls(ctx, func(id int64, p *ticket.Pull) { c.Pulls, c.facts[p.Ref] = append(c.Pulls, *p), id }, ofBatch, batch.Pulls)
}

const (
	fromIssues   = " FROM fact f JOIN issue i ON i.id = f.id JOIN source o ON o.id = f.source_id"
	fromComments = " FROM fact f JOIN comment c ON c.id = f.id"
	forgeBody    = "CASE WHEN o.kind = 'jira' THEN '' ELSE f.body END"
)

// textIf is a column that is empty unless it is needed.
func textIf(needed bool, column string) string {
	if needed {
		return column
	}
	return "''"
}

// holderOf is an account with a role in the fact f, the same one on every database.
func holderOf(role record.RoleName) string {
	holders := " WHERE r.fact_id = f.id AND r.name = '" + string(role) + "'"
	return `(SELECT CASE WHEN count(*) < 2 THEN COALESCE(min(r.account_id), 0) ELSE
		(SELECT r.account_id FROM role r JOIN account a ON a.id = r.account_id` + holders + ` ORDER BY r.occurred_at DESC, a.uuid LIMIT 1)
		END FROM role r` + holders + ")"
}

func (c *loadedClaims) loadIssues(ctx context.Context, r Reader, batch ticket.Batch, bodies bool) error {
	var i ticket.Issue
	var id, created, updated, closed, closedAt int64
	var formerKeys, body string
	return r.scan(ctx, []param{
		&id, &i.Ref, (*string)(&i.System), &i.Title, &i.URL, &created, &updated, &i.PlatformID, &i.Number, &i.NodeID,
		&i.Key, &formerKeys, &closed, &closedAt, (*int64)(&i.Reporter), (*int64)(&i.Assignee), (*int64)(&i.Closer), &body,
	}, func() {
		i.CreatedAt, i.UpdatedAt, i.Closed, i.ClosedAt = timeOf(created), timeOf(updated), closed != 0, timeOf(closedAt)
		i.Host, i.FormerKeys, i.MigratedFrom = hostInRef(i.Ref), strings.Fields(formerKeys), ticket.MigratedFrom(body)
		c.Issues, c.facts[i.Ref] = append(c.Issues, i), id
	}, `SELECT f.id, f.ref, o.kind, f.title, f.url, f.created_at, f.updated_at, i.platform_id, i.number, i.node_id,
			i.key, i.former_keys, i.closed, i.closed_at, `+holderOf(record.Reporter)+", "+holderOf(record.Assignee)+", "+holderOf(record.Closer)+
		", "+textIf(bodies, forgeBody)+fromIssues+ofBatch, batch.Issues)
}

// hostInRef reads "PLUGIN:ENTITY:HOST:ID". The source's own host will not do, as one file can hold several.
func hostInRef(ref string) string {
	parts := strings.Split(ref, ":")
	if len(parts) < 4 {
		return ""
	}
	return strings.Join(parts[2:len(parts)-1], ":")
}

// loadComments reads the authors' names only if there is mail to match them with.
func (c *loadedClaims) loadComments(ctx context.Context, r Reader, batch ticket.Batch, bodies bool) error {
	const author = "COALESCE((SELECT account_id FROM role WHERE fact_id = f.id AND name = 'author' LIMIT 1), 0)"
	var comment ticket.Comment
	var id, created int64
	return r.scan(ctx, []param{
		&id, &comment.Ref, &created, &comment.Parent, &comment.ID, (*int64)(&comment.Author), &comment.AuthorName, &comment.Body,
	}, func() {
		comment.At = timeOf(created)
		c.Comments, c.facts[comment.Ref] = append(c.Comments, comment), id
	}, "SELECT f.id, f.ref, f.created_at, c.parent, c.platform_id, "+author+", "+
		textIf(len(batch.Mails) > 0, "COALESCE((SELECT a.name FROM account a WHERE a.id = "+author+"), '')")+", "+
		textIf(bodies, "substr(f.body, 1, 1000)")+fromComments+ofBatch, batch.Comments)
}

func (r Reader) scanMails(ctx context.Context, visit func(int64, *ticket.Mail), where string, ids []int64) error {
	var m ticket.Mail
	var id, sent int64
	var class, references, inReplyTo string
	notice, mirror := &m.Notice, &m.Mirror
	return r.scan(ctx, []param{
		&id, &m.Ref, &sent, (*int64)(&m.Sender), &class, &references, &inReplyTo, &notice.Key, &notice.Action, &notice.Title,
		&notice.Host, &notice.CommentID, &notice.Actor, &mirror.NodeID, &mirror.Repo, &mirror.Number,
	}, func() {
		m.At, m.IsMirror, m.Ancestors = timeOf(sent), record.MailClass(class).IsMirror(), strings.Fields(references+" "+inReplyTo)
		for i, messageID := range m.Ancestors {
			m.Ancestors[i] = storedRef(record.MailRef(messageID))
		}
		visit(id, &m)
	}, `SELECT f.id, f.ref, f.created_at, COALESCE(m.sender, 0), m.class, m.reference_ids, m.in_reply_to, m.notice_key, m.notice_action,
			m.notice_title, m.notice_host, m.notice_comment_id, m.notice_actor, m.mirror_node_id, m.mirror_repo, m.mirror_number
		FROM fact f JOIN mail m ON m.id = f.id`+where, ids)
}

func (r Reader) scanPulls(ctx context.Context, visit func(int64, *ticket.Pull), where string, ids []int64) error {
	var pull ticket.Pull
	var id int64
	return r.scan(ctx, []param{&id, &pull.Ref, &pull.URL, &pull.NodeID}, func() { visit(id, &pull) },
		"SELECT f.id, f.ref, f.url, p.node_id FROM fact f JOIN pull p ON p.id = f.id"+where, ids)
}
