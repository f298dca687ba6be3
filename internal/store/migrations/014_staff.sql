-- Who is affiliated with each organization at some time. Written by sync.
CREATE TABLE staff (
  id           {{.Key}}, -- a hash of the name
  organization {{.Text}} NOT NULL,
  people       BIGINT NOT NULL,
  by_domain    INTEGER NOT NULL,   -- a domain that stands for itself gives some of them
  members      {{.Text}} NOT NULL, -- the people's private ids, as JSON
  digest       BIGINT NOT NULL
);
UPDATE state SET changes = changes + 1 WHERE resolver_version <> '';
