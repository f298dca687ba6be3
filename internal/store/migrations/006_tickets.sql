-- What is particular to issues. Each id is a fact's.

CREATE TABLE issue (
  id          {{.Key}},
  repo        {{.Text}} NOT NULL,
  platform_id BIGINT NOT NULL,
  number      BIGINT NOT NULL,
  node_id     {{.Text}} NOT NULL,
  key         {{.Text}} NOT NULL,
  closed      INTEGER NOT NULL,
  closed_at   BIGINT NOT NULL
);
