-- Half of each PostgreSQL page stays free, so that a seed that renews every row touches no index.
CREATE TABLE email_resolution (
  email       {{.Text}} PRIMARY KEY,
  login       {{.Text}} NOT NULL,
  source      {{.Text}} NOT NULL,
  resolved_at {{if .Postgres}}TIMESTAMPTZ{{else}}TEXT{{end}} NOT NULL
) {{if .Postgres}}WITH (fillfactor = 48){{else}}{{.Clustered}}{{end}};
CREATE INDEX email_resolution_by_login ON email_resolution (login);

-- Derived from the log of decisions, and written by sync.
CREATE TABLE team (
  id            {{.Key}},
  team_id       {{.Text}} NOT NULL,
  name          {{.Text}} NOT NULL,
  alias         {{.Text}} NOT NULL,
  parent_id     {{.Text}} NOT NULL,
  sorting_index BIGINT NOT NULL,
  digest        BIGINT NOT NULL
);

CREATE TABLE team_member (
  id      {{.Key}},
  team_id {{.Text}} NOT NULL,
  user_id {{.Text}} NOT NULL,
  digest  BIGINT NOT NULL
);

CREATE VIEW teams AS
SELECT team_id AS id, name, alias, parent_id, sorting_index FROM team;

CREATE VIEW team_users AS
SELECT team_id, user_id FROM team_member;
