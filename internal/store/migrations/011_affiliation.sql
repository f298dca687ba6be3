-- What internal/affiliation derives. Each table is written by sync. In the first two an id is its
-- owner's id times 2^20 plus a position, so that the key alone finds an owner's rows in order.

-- For whom an account worked. Its periods for single projects come first; of one project, none overlap.
CREATE TABLE affiliation (
  id           {{.Key}},
  project      {{.Text}} NOT NULL, -- empty for all
  from_at      BIGINT NOT NULL,
  until_at     BIGINT NOT NULL,    -- exclusive
  organization {{.Text}} NOT NULL,
  rule         {{.Text}} NOT NULL,
  decision     BIGINT,
  via_id       BIGINT,             -- the account whose address tells
  digest       BIGINT NOT NULL
);

-- The periods that curators and imports gave for a person, the strongest first.
CREATE TABLE employment (
  id           {{.Key}},
  project      {{.Text}} NOT NULL,
  from_day     {{.Text}} NOT NULL,
  until_day    {{.Text}} NOT NULL, -- exclusive
  organization {{.Text}} NOT NULL,
  rule         {{.Text}} NOT NULL,
  decision     BIGINT NOT NULL,
  tool         {{.Text}} NOT NULL,
  origin       {{.Text}} NOT NULL,
  digest       BIGINT NOT NULL
);

-- How a person is shown by decision. An empty value is left to the resolver.
CREATE TABLE preference (
  id          {{.Key}}, -- the person
  name        {{.Text}} NOT NULL,
  email       {{.Text}} NOT NULL,
  folded_name {{.Text}} NOT NULL,
  address     {{.Text}} NOT NULL,
  decision    BIGINT NOT NULL,
  digest      BIGINT NOT NULL
);

-- No commit's role is repeated. Outside the OR, NOT EXISTS would be a sixth table, and PostgreSQL
-- orders only eight with those that a user joins.
CREATE VIEW activity AS
SELECT f.kind, {{.Ref "f.ref" "o"}} AS ref, r.name AS role, a.public_id AS account_id, s.cntrb_id,
       {{.Time "r.occurred_at"}} AS occurred_at, o.location AS source, o.project, {{.Organization}} AS organization
FROM role r JOIN fact f ON f.id = r.fact_id JOIN source o ON o.id = f.source_id
JOIN account a ON a.id = r.account_id LEFT JOIN standing s ON s.id = r.account_id
WHERE f.counted = 1 AND (f.kind = 'commit' OR NOT EXISTS (SELECT 1 FROM repeated_role x WHERE x.fact_id = r.fact_id AND x.name = r.name));
