-- What the resolver's outcome leaves for quick reading, so that no page passes over all accounts.

-- The census and the spread over sources and months, as JSON.
CREATE TABLE figures (
  body {{.Text}} NOT NULL
);
INSERT INTO figures VALUES ('{}');

-- What accounts and people are searched and sorted by, in blocks of ids. Written by sync.
CREATE TABLE finder (
  id      {{.Key}},
  digest  BIGINT NOT NULL,
  entries {{.Blob}} NOT NULL
);
{{if .Postgres}}ALTER TABLE finder ALTER entries SET STORAGE EXTERNAL; -- compressing costs more than reading{{end}}
