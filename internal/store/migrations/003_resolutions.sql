CREATE TABLE email_resolution (
  email       {{.Text}} PRIMARY KEY,
  login       {{.Text}} NOT NULL,
  source      {{.Text}} NOT NULL,
  resolved_at {{if .Postgres}}TIMESTAMPTZ{{else}}TEXT{{end}} NOT NULL
) {{.Clustered}};
CREATE INDEX email_resolution_by_login ON email_resolution (login);
