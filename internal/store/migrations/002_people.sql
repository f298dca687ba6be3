-- What the resolver derives, and the public views over it. Each derived table is written by sync.

-- A row for each account that some source or import still has.
CREATE TABLE standing (
  id         {{.Key}}, -- the account
  kind       {{.Text}} NOT NULL,
  person_id  BIGINT,
  cntrb_id   {{.Text}},
  method     {{.Text}} NOT NULL,
  login      {{.Text}} NOT NULL, -- its own, or else the one in its noreply address
  alias      {{.Text}},
  note       {{.Text}} NOT NULL,
  linked_id  BIGINT,
  rule       {{.Text}} NOT NULL,
  reason     {{.Text}} NOT NULL,
  evidence   {{.Text}} NOT NULL,
  activities BIGINT NOT NULL,
  authored   BIGINT NOT NULL,
  first_at   BIGINT NOT NULL,
  last_at    BIGINT NOT NULL,
  digest     BIGINT NOT NULL
);
CREATE INDEX standing_by_person ON standing (person_id);
CREATE INDEX standing_by_cntrb_id ON standing (cntrb_id);
CREATE INDEX standing_by_login ON standing {{.Hashed}} (lower(login)) WHERE login <> '';

CREATE TABLE person (
  id         {{.Key}}, -- the anchor account
  cntrb_id   {{.Text}} NOT NULL,
  user_id    {{.Text}} NOT NULL,
  name       {{.Text}} NOT NULL,
  email      {{.Text}} NOT NULL,
  login      {{.Text}} NOT NULL,
  github_id  BIGINT,
  gitlab_id  BIGINT,
  accounts   BIGINT NOT NULL,
  activities BIGINT NOT NULL,
  authored   BIGINT NOT NULL,
  first_at   BIGINT NOT NULL,
  last_at    BIGINT NOT NULL,
  digest     BIGINT NOT NULL
);
CREATE INDEX person_by_activity ON person (authored DESC, activities DESC, cntrb_id);

CREATE TABLE suggestion (
  id         {{.Key}},
  account_id BIGINT NOT NULL,
  other_id   BIGINT NOT NULL,
  permille   BIGINT NOT NULL,
  pros       {{.Text}} NOT NULL, -- a sentence a line
  cons       {{.Text}} NOT NULL,
  digest     BIGINT NOT NULL
);
CREATE INDEX suggestion_by_score ON suggestion (permille);
CREATE INDEX suggestion_by_account ON suggestion (account_id);
CREATE INDEX suggestion_by_other ON suggestion (other_id);

CREATE TABLE warning (
  id         {{.Key}},
  account_id BIGINT,
  text       {{.Text}} NOT NULL,
  digest     BIGINT NOT NULL
);

-- Roles that a better record of the same deed repeats. They are derived with the tickets.
CREATE TABLE repeated_role (
  id      {{.Key}},
  project {{.Text}} NOT NULL,
  fact_id BIGINT NOT NULL,
  name    {{.Text}} NOT NULL,
  digest  BIGINT NOT NULL
);
CREATE INDEX repeated_role_by_fact ON repeated_role (fact_id, name);
CREATE INDEX repeated_role_by_project ON repeated_role (project);

CREATE VIEW sources AS
SELECT location, kind, project, 1 - disabled AS enabled, {{.Time "last_run_at"}} AS last_run_at, last_error, notes
FROM source;

CREATE VIEW accounts AS
SELECT a.public_id AS id, a.email, a.name AS full_name,
       CASE WHEN a.system IN ('git', 'mail', 'jira') OR s.login = '' THEN a.name ELSE s.login END AS user_name,
       a.avatar_url, a.organization, {{.Time "a.created_at"}} AS created_date, 0 AS status,
       a.system AS source, s.kind, s.cntrb_id, s.method AS match_method
FROM account a JOIN standing s ON s.id = a.id;

CREATE VIEW users AS
SELECT user_id AS id, email, name FROM person;

CREATE VIEW user_accounts AS
SELECT p.user_id, a.public_id AS account_id
FROM standing s JOIN account a ON a.id = s.id JOIN person p ON p.id = s.person_id;

CREATE VIEW commits AS
SELECT f.ref AS sha, f.body AS message,
       a.name AS author_name, a.email AS author_email, a.public_id AS author_id,
       {{.Time "f.created_at"}} AS authored_date,
       c.name AS committer_name, c.email AS committer_email, c.public_id AS committer_id,
       {{.Time "f.updated_at"}} AS committed_date,
       CAST(NULL AS BIGINT) AS additions, CAST(NULL AS BIGINT) AS deletions, CAST(NULL AS BIGINT) AS dev_eq
FROM fact f
JOIN role ra ON ra.fact_id = f.id AND ra.name = 'author' JOIN account a ON a.id = ra.account_id
JOIN role rc ON rc.fact_id = f.id AND rc.name = 'committer' JOIN account c ON c.id = rc.account_id
WHERE f.kind = 'commit' AND f.counted = 1 AND a.system = 'git' AND c.system = 'git'; -- which spares reading a sender's mail

CREATE VIEW contributors AS
SELECT a.uuid AS cntrb_id,
       COALESCE(p.login, '') AS cntrb_login,
       COALESCE(p.email, a.email) AS cntrb_email,
       COALESCE(p.email, a.email) AS cntrb_canonical,
       COALESCE(p.name, a.name) AS cntrb_full_name,
       a.organization AS cntrb_company, a.location AS cntrb_location,
       {{.Time "a.created_at"}} AS cntrb_created_at,
       CASE WHEN p.id IS NULL THEN 1 ELSE 0 END AS cntrb_deleted,
       CASE WHEN p.id IS NULL THEN s.cntrb_id END AS merged_into,
       CAST(CASE WHEN gh.key <> '' AND ltrim(gh.key, '0123456789') = '' THEN gh.key END AS BIGINT) AS gh_user_id, ghs.login AS gh_login, gh.node_id AS gh_node_id, gh.type AS gh_type,
       CAST(CASE WHEN gl.key <> '' AND ltrim(gl.key, '0123456789') = '' THEN gl.key END AS BIGINT) AS gl_id, gls.login AS gl_username, gl.name AS gl_full_name
FROM standing s JOIN account a ON a.id = s.id
LEFT JOIN person p ON p.id = s.id
LEFT JOIN account gh ON gh.id = p.github_id AND ltrim(gh.key, '0123456789') = ''
LEFT JOIN standing ghs ON ghs.id = gh.id
LEFT JOIN account gl ON gl.id = p.gitlab_id AND ltrim(gl.key, '0123456789') = ''
LEFT JOIN standing gls ON gls.id = gl.id
WHERE s.person_id IS NOT NULL;

CREATE VIEW contributors_aliases AS
SELECT s.cntrb_id, s.alias AS alias_email, p.email AS canonical_email, 1 AS cntrb_active,
       s.method AS tool_source, a.system AS data_source
FROM standing s JOIN account a ON a.id = s.id JOIN person p ON p.id = s.person_id
WHERE s.alias IS NOT NULL;

CREATE VIEW links AS
SELECT a.public_id AS account_id, b.public_id AS other_account_id, s.cntrb_id, s.rule, s.reason, s.evidence
FROM standing s JOIN account a ON a.id = s.id JOIN account b ON b.id = s.linked_id;

CREATE VIEW suggestions AS
SELECT a.public_id AS account_id, b.public_id AS other_account_id,
       CAST(g.permille AS DOUBLE PRECISION) / 1000 AS score,
       replace(g.pros, '
', ' ') AS reason, replace(g.cons, '
', ' ') AS against
FROM suggestion g JOIN account a ON a.id = g.account_id JOIN account b ON b.id = g.other_id;

CREATE VIEW decisions AS
SELECT d.number AS id, d.action, d.summary, d.decided_by, {{.Time "d.decided_at / 1000000"}} AS decided_at,
       d.reason, d.undoes, u.number AS undone_by
FROM decision d LEFT JOIN decision u ON u.undoes = d.number;
