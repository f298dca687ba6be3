-- What has been erased, as keyed hashes. Each row is an erasure.Mark.
CREATE TABLE erased (
  digest      BIGINT NOT NULL,
  alias       {{.Text}} NOT NULL,
  reach       INTEGER NOT NULL,
  hint        INTEGER NOT NULL,
  words       INTEGER NOT NULL,
  replacement {{.Text}} NOT NULL,
  learned     INTEGER NOT NULL,
  PRIMARY KEY (digest, alias, reach)
) {{.Clustered}};

-- The key of those hashes. The first erasure adds the one row.
CREATE TABLE erasure_secret (
  secret {{.Text}} NOT NULL
);
