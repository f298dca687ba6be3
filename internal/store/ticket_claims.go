package store

import (
	"context"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/ticket"
)

// loadedClaims is a project's claims, with the private id behind each ref.
type loadedClaims struct {
	ticket.Claims
	facts map[string]int64
}

// ofProject picks the counted facts f of a kind from the sources in $1, by way of fact_by_source.
func ofProject(kind record.ActivityKind) string {
	return " WHERE f.source_id = ANY($1) AND f.kind = '" + string(kind) + "' AND f.counted = 1"
}

// holderOf is an account with a role in the fact f, the same one on every database.
func holderOf(role record.RoleName) string {
	return `COALESCE((SELECT r.account_id FROM role r JOIN account a ON a.id = r.account_id
		WHERE r.fact_id = f.id AND r.name = '` + string(role) + `' ORDER BY r.occurred_at DESC, a.uuid LIMIT 1), 0)`
}

func (r Reader) loadClaims(ctx context.Context, project *ticketProject) (*loadedClaims, error) {
	c := &loadedClaims{Claims: ticket.Claims{Project: project.name, Moves: project.moves}, facts: map[string]int64{}}
	if len(project.sources) == 0 {
		return c, nil
	}
	for _, load := range []func(context.Context, Reader, []int64) error{c.loadIssues, c.loadComments, c.loadMail} {
		if err := load(ctx, r, project.sources); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *loadedClaims) loadIssues(ctx context.Context, r Reader, sources []int64) error {
	var i ticket.Issue
	var id int64
	var formerKeys, body string
	return r.each(ctx, []param{
		&id, &i.Ref, &i.System, &i.Title, &i.URL, unixTime{&i.CreatedAt}, unixTime{&i.UpdatedAt}, &i.PlatformID, &i.Number, &i.NodeID,
		&i.Key, &formerKeys, &i.Closed, unixTime{&i.ClosedAt}, &i.Reporter, &i.Assignee, &i.Closer, &body,
	}, func() {
		i.Host, i.FormerKeys, i.MigratedFrom = hostInRef(i.Ref), strings.Fields(formerKeys), ticket.MigratedFrom(body)
		c.Issues, c.facts[i.Ref] = append(c.Issues, i), id
	}, `SELECT f.id, f.ref, o.kind, f.title, f.url, f.created_at, f.updated_at, i.platform_id, i.number, i.node_id,
			i.key, i.former_keys, i.closed, i.closed_at, `+holderOf(record.Reporter)+", "+holderOf(record.Assignee)+", "+holderOf(record.Closer)+`,
			CASE WHEN o.kind = 'jira' THEN '' ELSE f.body END
		FROM fact f JOIN issue i ON i.id = f.id JOIN source o ON o.id = f.source_id`+ofProject(record.Issue), sources)
}

// hostInRef reads "PLUGIN:ENTITY:HOST:ID". The source's own host will not do, as one file can hold several.
func hostInRef(ref string) string {
	parts := strings.Split(ref, ":")
	if len(parts) < 4 {
		return ""
	}
	return strings.Join(parts[2:len(parts)-1], ":")
}

func (c *loadedClaims) loadComments(ctx context.Context, r Reader, sources []int64) error {
	if len(c.Issues) == 0 {
		return nil
	}
	text := "''"
	if c.MayHoldCopies() {
		text = "substr(f.body, 1, 1000)"
	}
	var comment ticket.Comment
	var id int64
	var body string
	return r.each(ctx, []param{&id, &comment.Ref, unixTime{&comment.At}, &comment.Parent, &comment.ID, &comment.Author, &comment.AuthorName, &body}, func() {
		if c.facts[comment.Parent] != 0 {
			comment.Text = ticket.GistOf(body)
			c.Comments, c.facts[comment.Ref] = append(c.Comments, comment), id
		}
	}, `SELECT f.id, f.ref, f.created_at, c.parent, c.platform_id, COALESCE(a.id, 0), COALESCE(a.name, ''), `+text+`
		FROM fact f JOIN comment c ON c.id = f.id
		LEFT JOIN role r ON r.fact_id = f.id AND r.name = 'author' LEFT JOIN account a ON a.id = r.account_id`+ofProject(record.Message), sources)
}

// loadMail reads nothing from lists that no tracker or forge writes to.
func (c *loadedClaims) loadMail(ctx context.Context, r Reader, sources []int64) error {
	const aboutTickets = "(m.notice_key <> '' OR m.class = 'github_mirror')"
	found, err := column[int64](ctx, r, "SELECT m.id FROM mail m WHERE "+aboutTickets+
		" AND (SELECT source_id FROM fact WHERE id = m.id) = ANY($1) LIMIT 1", sources)
	if err != nil || len(found) == 0 {
		return err
	}
	var m ticket.Mail
	var id int64
	var class record.MailClass
	var references, inReplyTo string
	notice, mirror := &m.Notice, &m.Mirror
	err = r.each(ctx, []param{
		&id, &m.Ref, unixTime{&m.At}, &m.Sender, &class, &references, &inReplyTo, &notice.Key, &notice.Action, &notice.Title,
		&notice.Host, &notice.CommentID, &notice.Actor, &mirror.NodeID, &mirror.Repo, &mirror.Number,
	}, func() {
		m.IsMirror, m.Ancestors = class.IsMirror(), nil
		for _, messageID := range strings.Fields(references + " " + inReplyTo) {
			m.Ancestors = append(m.Ancestors, storedRef(record.MailRef(messageID)))
		}
		c.Mails, c.facts[m.Ref] = append(c.Mails, m), id
	}, `SELECT f.id, f.ref, f.created_at, COALESCE(m.sender, 0), m.class, m.reference_ids, m.in_reply_to, m.notice_key, m.notice_action,
			m.notice_title, m.notice_host, m.notice_comment_id, m.notice_actor, m.mirror_node_id, m.mirror_repo, m.mirror_number
		FROM fact f JOIN mail m ON m.id = f.id`+ofProject(record.Message)+" AND (m.thread_root <> '' OR "+aboutTickets+")", sources)
	if err != nil {
		return err
	}
	var pull ticket.Pull
	return r.each(ctx, []param{&id, &pull.Ref, &pull.URL, &pull.NodeID}, func() {
		c.Pulls, c.facts[pull.Ref] = append(c.Pulls, pull), id
	}, "SELECT f.id, f.ref, f.url, p.node_id FROM fact f JOIN pull p ON p.id = f.id"+ofProject(record.PullRequest), sources)
}
