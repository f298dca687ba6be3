-- What is particular to pull requests, comments, pipelines and deployments. Each id is a fact's.

CREATE TABLE pull (
  id           {{.Key}},
  repo         {{.Text}} NOT NULL,
  number       BIGINT NOT NULL,
  node_id      {{.Text}} NOT NULL,
  status       {{.Text}} NOT NULL,
  merged_at    BIGINT NOT NULL,
  closed_at    BIGINT NOT NULL,
  merge_commit {{.Text}} NOT NULL,
  head_commit  {{.Text}} NOT NULL,
  base_branch  {{.Text}} NOT NULL,
  head_branch  {{.Text}} NOT NULL
);

CREATE TABLE comment (
  id          {{.Key}},
  kind        INTEGER NOT NULL,
  repo        {{.Text}} NOT NULL,
  parent      {{.Text}} NOT NULL,
  platform_id BIGINT NOT NULL,
  node_id     {{.Text}} NOT NULL,
  state       {{.Text}} NOT NULL
);

CREATE TABLE run (
  id              {{.Key}},
  repo            {{.Text}} NOT NULL,
  repo_url        {{.Text}} NOT NULL,
  name            {{.Text}} NOT NULL,
  result          {{.Text}} NOT NULL,
  status          {{.Text}} NOT NULL,
  original_result {{.Text}} NOT NULL,
  original_status {{.Text}} NOT NULL,
  environment     {{.Text}} NOT NULL,
  commit_sha      {{.Text}} NOT NULL,
  branch          {{.Text}} NOT NULL,
  pipeline        {{.Text}} NOT NULL,
  started_at      BIGINT NOT NULL,
  finished_at     BIGINT NOT NULL
);
