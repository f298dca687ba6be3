-- Addresses that a forge did not know, as digests, so that erasing a person leaves none here.
CREATE TABLE address_miss (
  host      {{.Text}} NOT NULL,
  digest    BIGINT NOT NULL,
  by_commit INTEGER NOT NULL, -- a commit was asked about, and not only the search
  asked_at  BIGINT NOT NULL,  -- Unix microseconds
  PRIMARY KEY (host, digest)
) {{.Clustered}};

CREATE INDEX issue_by_repo_number ON issue (repo, number);
CREATE INDEX pull_by_repo_number ON pull (repo, number);
