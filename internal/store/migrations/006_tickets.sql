-- Issues as their sources gave them, the tickets derived from those and from mail, and their views.

-- Each id is a fact's.
CREATE TABLE issue (
  id          {{.Key}},
  repo        {{.Text}} NOT NULL,
  platform_id BIGINT NOT NULL,
  number      BIGINT NOT NULL,
  node_id     {{.Text}} NOT NULL,
  key         {{.Text}} NOT NULL,
  former_keys {{.Text}} NOT NULL, -- separated by spaces
  closed      INTEGER NOT NULL,
  closed_at   BIGINT NOT NULL
);

-- This finds a project's claims. Plain mail pays nothing for it.
CREATE INDEX mail_about_tickets ON mail (id) WHERE notice_key <> '' OR class = 'github_mirror';

-- What each project's tickets were derived from: the rules, its sources' revisions and the moves.
CREATE TABLE ticket_basis (
  project {{.Text}} PRIMARY KEY,
  basis   {{.Text}} NOT NULL
);

-- The next three are written by syncProject. They name accounts and never people.
CREATE TABLE ticket (
  id              {{.Key}}, -- the public issue_id
  project         {{.Text}} NOT NULL,
  lead_id         BIGINT NOT NULL, -- the fact that describes it best
  source          {{.Text}} NOT NULL,
  key             {{.Text}},
  platform_id     BIGINT NOT NULL,
  number          BIGINT NOT NULL,
  jira_id         BIGINT,
  title           {{.Text}} NOT NULL,
  closed          INTEGER NOT NULL,
  created_at      BIGINT NOT NULL,
  updated_at      BIGINT NOT NULL,
  closed_at       BIGINT NOT NULL,
  jira_updated_at BIGINT NOT NULL,
  state_mail_id   BIGINT,
  reporter_id     BIGINT,
  closer_id       BIGINT,
  comments        BIGINT NOT NULL,
  digest          BIGINT NOT NULL
);
CREATE INDEX ticket_by_project ON ticket (project);
CREATE INDEX ticket_by_key ON ticket {{.Hashed}} (key);

CREATE TABLE ticket_link (
  id        {{.Key}}, -- the fact of a comment or mail
  project   {{.Text}} NOT NULL,
  ticket_id BIGINT,
  pull_id   BIGINT,
  twin_id   BIGINT, -- the comment that a notification announces
  bridged   INTEGER NOT NULL,
  digest    BIGINT NOT NULL
);
CREATE INDEX ticket_link_by_project ON ticket_link (project);
CREATE INDEX ticket_link_by_ticket ON ticket_link (ticket_id);

CREATE TABLE ticket_tie (
  id         {{.Key}},
  project    {{.Text}} NOT NULL,
  type       {{.Text}} NOT NULL,
  account_id BIGINT NOT NULL,
  other_id   BIGINT NOT NULL,
  key        {{.Text}} NOT NULL,
  detail     {{.Text}} NOT NULL,
  records    BIGINT NOT NULL,
  ref        {{.Text}} NOT NULL,
  digest     BIGINT NOT NULL
);
CREATE INDEX ticket_tie_by_project ON ticket_tie (project);

-- For each heal, the rules that it last ran under. An unfinished one has the last fact it passed.
CREATE TABLE heal_ledger (
  step         {{.Text}} PRIMARY KEY,
  version      {{.Text}} NOT NULL,
  position     BIGINT NOT NULL,
  completed_at BIGINT NOT NULL
);

CREATE VIEW issues AS
SELECT t.id AS issue_id,
       CASE WHEN t.platform_id < 0 THEN t.project ELSE {{.Ref "i.repo" "o"}} END AS repo_id,
       t.platform_id AS platform_issue_id, t.number AS issue_number, COALESCE(i.node_id, '') AS node_id,
       t.key AS external_key, t.jira_id AS jira_issue_id,
       t.title AS issue_title, f.body AS issue_body, f.url AS html_url,
       CASE WHEN t.closed = 1 THEN 'closed' ELSE 'open' END AS issue_state,
       reporter.cntrb_id AS reporter_id, closer.cntrb_id AS closed_by_id,
       {{.Time "t.created_at"}} AS created_at, {{.Time "t.updated_at"}} AS updated_at, {{.Time "t.closed_at"}} AS closed_at,
       {{.Time "t.jira_updated_at"}} AS jira_api_updated_at, event.platform_msg_id AS last_mail_event_id,
       t.comments AS comment_count, t.source AS data_source, t.project, {{.Ref "f.ref" "o"}} AS ref
FROM ticket t JOIN fact f ON f.id = t.lead_id JOIN source o ON o.id = f.source_id
LEFT JOIN issue i ON i.id = t.lead_id
LEFT JOIN standing reporter ON reporter.id = t.reporter_id
LEFT JOIN standing closer ON closer.id = t.closer_id
LEFT JOIN mail event ON event.id = t.state_mail_id;

-- SQLite joins each half by its indexes only if the columns of both have the same types.
-- To start from a person, it must see both the role and the account named in the join of the standing.
CREATE VIEW messages AS
SELECT c.msg_id, CAST(CASE WHEN c.repo = '' THEN o.project ELSE {{.Ref "c.repo" "o"}} END AS TEXT) AS repo_id,
       c.platform_id AS platform_msg_id,
       CASE o.kind WHEN 'github' THEN 1 WHEN 'gitlab' THEN 2 WHEN 'jira' THEN 4 END AS platform_id,
       c.kind AS msg_kind, c.node_id, s.cntrb_id, a.public_id AS account_id, CAST(NULL AS TEXT) AS msg_sender_email,
       f.body AS msg_text, CAST(NULL AS TEXT) AS msg_text_clean, CAST(NULL AS TEXT) AS msg_text_clean_rule,
       {{.Time "f.created_at"}} AS msg_timestamp, {{.Time "f.updated_at"}} AS msg_updated,
       CAST(CASE o.kind WHEN 'github' THEN 'GitHub API' WHEN 'gitlab' THEN 'GitLab API' WHEN 'jira' THEN 'JIRA API' ELSE o.kind END AS TEXT) AS data_source,
       o.project, CAST({{.Ref "f.ref" "o"}} AS TEXT) AS ref
FROM comment c JOIN fact f ON f.id = c.id
LEFT JOIN role r ON r.fact_id = c.id AND r.name = 'author'
LEFT JOIN account a ON a.id = r.account_id AND {{.IsUser}} LEFT JOIN standing s ON s.id = r.account_id AND s.id = a.id
{{.JoinSource}}
WHERE f.counted = 1 AND (c.kind <> 3 OR f.body <> '')
UNION ALL
SELECT m.platform_msg_id, o.project, m.platform_msg_id, 6, CAST(4 AS INTEGER), m.message_id,
       s.cntrb_id, a.public_id, m.sender_email,
       f.body, CAST(COALESCE(m.clean_text, f.body) AS TEXT), m.clean_rule,
       {{.Time "f.created_at"}}, {{.Time "f.updated_at"}}, m.list_address, o.project, f.ref
FROM mail m JOIN fact f ON f.id = m.id JOIN source o ON o.id = f.source_id
LEFT JOIN account a ON a.id = m.sender LEFT JOIN standing s ON s.id = m.sender AND m.notice_key = ''
WHERE f.counted = 1;

CREATE VIEW email_message AS
SELECT m.platform_msg_id AS email_message_id, m.platform_msg_id AS msg_id, m.message_id AS message_id_header,
       o.project AS repo_id, m.archive AS ml_system, m.list_address, m.list_id AS list_id_header,
       f.title AS subject, m.sender_email, {{.Time "f.created_at"}} AS sent_at,
       m.in_reply_to, m.reference_ids AS references_chain, m.thread_root AS thread_root_id,
       m.has_patch = 1 AS has_patch, m.class AS msg_class, m.class_source AS classification_source,
       m.class IN ('github_mirror', 'commit_notify') AS is_mirror, m.mirror_url AS mirrors_url,
       CASE WHEN m.mirror_repo = '' THEN '' ELSE 'https://' || m.mirror_repo END AS signaled_repo_url,
       l.ticket_id AS linked_issue_id, {{.Ref "p.ref" "po"}} AS linked_pull_request_id,
       COALESCE(t.key, NULLIF(m.notice_key, '')) AS linked_external_key, twin.msg_id AS linked_msg_id,
       CASE WHEN l.pull_id IS NOT NULL THEN 'pr' WHEN l.ticket_id IS NOT NULL THEN 'issue' ELSE 'mailing_list_only' END AS projected_kind
FROM mail m JOIN fact f ON f.id = m.id JOIN source o ON o.id = f.source_id
LEFT JOIN ticket_link l ON l.id = m.id LEFT JOIN ticket t ON t.id = l.ticket_id
LEFT JOIN fact p ON p.id = l.pull_id LEFT JOIN source po ON po.id = p.source_id
LEFT JOIN comment twin ON twin.id = l.twin_id
WHERE f.counted = 1;

CREATE VIEW issue_message_ref AS
SELECT l.ticket_id AS issue_id, COALESCE(c.msg_id, m.platform_msg_id) AS msg_id, i.repo_id,
       c.platform_id AS platform_src_id, c.node_id AS platform_node_id
FROM ticket_link l JOIN issues i ON i.issue_id = l.ticket_id
LEFT JOIN comment c ON c.id = l.id LEFT JOIN mail m ON m.id = l.id
WHERE l.bridged = 1;

-- A row for each username that an account was seen under, or one without a name for Cloud's.
CREATE VIEW jira_identities AS
SELECT n.value AS jira_name, a.key AS jira_user_key, a.name AS display_name, s.cntrb_id,
       CASE WHEN s.method IN ('', 'minted') THEN s.method
            WHEN s.method IN ('name', 'similar-name', 'cited-ticket') THEN 'display' ELSE 'login' END AS match_method,
       {{.Time "s.last_at"}} AS last_seen, a.host AS jira_host, a.public_id AS account_id, s.method AS rule
FROM account a JOIN standing s ON s.id = a.id
LEFT JOIN sighting n ON n.account_id = a.id AND n.field = 'login'
WHERE a.system = 'jira';
