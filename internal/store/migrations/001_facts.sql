-- What was collected and decided. Private times are Unix seconds, with 0 for unknown; flags are 0 or 1.

-- People are out of date when these differ from what the resolver last saw.
CREATE TABLE state (
  changes          BIGINT NOT NULL, -- raised by every write that the resolver must see
  resolved         BIGINT NOT NULL,
  decided          BIGINT NOT NULL, -- the last decision that it saw
  resolver_version {{.Text}} NOT NULL,
  user_rules       {{.Text}} NOT NULL
);
INSERT INTO state VALUES (0, 0, 0, '', '');

CREATE TABLE source (
  id          {{.Key}},
  kind        {{.Text}} NOT NULL,
  location    {{.Text}} NOT NULL,
  host        {{.Text}} NOT NULL,
  scope       {{.Text}} NOT NULL, -- its record.Scope
  connection  {{.Text}} NOT NULL, -- the same for all sources of one kind and host
  project     {{.Text}} NOT NULL,
  options     {{.Text}} NOT NULL,
  cursor      {{.Text}} NOT NULL DEFAULT '',
  disabled    INTEGER NOT NULL DEFAULT 0,
  revision    BIGINT NOT NULL DEFAULT 0, -- raised whenever its facts, or which of them count, change
  last_run_at BIGINT NOT NULL DEFAULT 0,
  last_error  {{.Text}} NOT NULL DEFAULT '',
  notes       {{.Text}} NOT NULL DEFAULT '',
  UNIQUE (location, kind)
);

CREATE TABLE account (
  id           {{.Key}},
  uuid         {{.Text}} NOT NULL UNIQUE,
  public_id    {{.Text}} NOT NULL,
  system       {{.Text}} NOT NULL,
  host         {{.Text}} NOT NULL,
  key          {{.Text}} NOT NULL, -- empty for a signature that name and email spell exactly
  name         {{.Text}} NOT NULL,
  email        {{.Text}} NOT NULL,
  folded_name  {{.Text}} NOT NULL,
  address      {{.Text}} NOT NULL, -- the folded email
  noreply_id   BIGINT,             -- the forge account that its address names
  login        {{.Text}} NOT NULL DEFAULT '',
  type         {{.Text}} NOT NULL DEFAULT '',
  node_id      {{.Text}} NOT NULL DEFAULT '',
  avatar_url   {{.Text}} NOT NULL DEFAULT '',
  organization {{.Text}} NOT NULL DEFAULT '',
  location     {{.Text}} NOT NULL DEFAULT '',
  created_at   BIGINT NOT NULL DEFAULT 0,
  kept         INTEGER NOT NULL DEFAULT 0, -- an import wants it, though no source may have seen it
  stale        INTEGER NOT NULL DEFAULT 0  -- its tallies must be counted again
);
CREATE INDEX account_by_public_id ON account {{.Hashed}} (public_id);
CREATE INDEX account_by_address ON account {{.Hashed}} (address);
CREATE INDEX account_by_name ON account {{.Hashed}} (folded_name);
CREATE INDEX account_stale ON account (id) WHERE stale = 1;

-- Every value that a service showed for one of its users.
CREATE TABLE sighting (
  account_id BIGINT NOT NULL,
  field      {{.Text}} NOT NULL,
  value      {{.Text}} NOT NULL,
  folded     {{.Text}} NOT NULL,
  first_seen BIGINT NOT NULL,
  last_seen  BIGINT NOT NULL
);
CREATE INDEX sighting_by_account ON sighting (account_id);
CREATE INDEX sighting_by_value ON sighting {{.Hashed}} (folded);

-- One activity as one source gave it. Of the rows with one ref, at most one is counted.
CREATE TABLE fact (
  id         {{.Key}},
  source_id  BIGINT NOT NULL,
  counted    INTEGER NOT NULL,
  withdrawn  INTEGER NOT NULL DEFAULT 0,
  kind       {{.Text}} NOT NULL,
  ref        {{.Text}} NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  title      {{.Text}} NOT NULL,
  url        {{.Text}} NOT NULL,
  body       {{.Text}} NOT NULL
);
CREATE INDEX fact_by_ref ON fact (ref);

CREATE TABLE role (
  fact_id     BIGINT NOT NULL,
  name        {{.Text}} NOT NULL,
  account_id  BIGINT NOT NULL,
  occurred_at BIGINT NOT NULL,
  zone        INTEGER, -- minutes east of UTC
  PRIMARY KEY (fact_id, name, account_id)
) {{.Clustered}};
CREATE INDEX role_by_account ON role (account_id, occurred_at);

-- A row says that a source has seen an account. The totals cover its counted facts there.
CREATE TABLE tally (
  account_id BIGINT NOT NULL,
  source_id  BIGINT NOT NULL,
  activities BIGINT NOT NULL,
  authored   BIGINT NOT NULL,
  first_at   BIGINT NOT NULL,
  last_at    BIGINT NOT NULL,
  spread     {{.Blob}} NOT NULL, -- its months and time zones
  PRIMARY KEY (account_id, source_id)
) {{.Clustered}};

-- How many counted commits of an author another account committed, and the lowest of them.
CREATE TABLE committer_tally (
  account_id   BIGINT NOT NULL,
  committer_id BIGINT NOT NULL,
  commits      BIGINT NOT NULL,
  ref          {{.Text}} NOT NULL,
  PRIMARY KEY (account_id, committer_id)
) {{.Clustered}};

-- An account id of 0 means none.
CREATE TABLE evidence (
  type       {{.Text}} NOT NULL,
  account_id BIGINT NOT NULL,
  other_id   BIGINT NOT NULL,
  value      {{.Text}} NOT NULL,
  detail     {{.Text}} NOT NULL,
  ref        {{.Text}} NOT NULL,
  source_id  BIGINT NOT NULL,
  seen_at    BIGINT NOT NULL,
  withdrawn  INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (type, account_id, other_id, value, detail, ref, source_id)
) {{.Clustered}};

CREATE TABLE decision (
  number      {{.Key}},
  fingerprint {{.Text}} NOT NULL UNIQUE, -- keeps an imported entry from being added twice
  decided_by  {{.Text}} NOT NULL,
  decided_at  BIGINT NOT NULL,           -- Unix microseconds
  reason      {{.Text}} NOT NULL,
  action      {{.Text}} NOT NULL,
  summary     {{.Text}} NOT NULL,
  undoes      BIGINT UNIQUE
);

CREATE TABLE step (
  decision BIGINT NOT NULL,
  position BIGINT NOT NULL,
  action   {{.Text}} NOT NULL,
  body     {{.Text}} NOT NULL, -- a record.Step as JSON
  PRIMARY KEY (decision, position)
);
CREATE INDEX step_by_action ON step (action);
