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
  msg_id      BIGINT NOT NULL,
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
  finished_at     BIGINT NOT NULL,
  running_ms      BIGINT NOT NULL, -- 0 if the service gives none
  queued_ms       BIGINT NOT NULL,
  child           INTEGER NOT NULL
);
CREATE INDEX run_by_success ON run (repo, environment, result, finished_at);

CREATE VIEW pull_requests AS
SELECT {{.Ref "f.ref" "o"}} AS id, {{.Ref "p.repo" "o"}} AS base_repo_id, p.number AS pull_request_key,
       f.title, f.body AS description, f.url, p.status,
       a.public_id AS author_id, COALESCE(NULLIF(a.login, ''), a.name) AS author_name,
       {{.Holder "merger" "h.public_id"}} AS merged_by_id, {{.Holder "merger" "COALESCE(NULLIF(h.login, ''), h.name)"}} AS merged_by_name,
       {{.Time "f.created_at"}} AS created_date, {{.Time "p.merged_at"}} AS merged_date, {{.Time "p.closed_at"}} AS closed_date,
       p.merge_commit AS merge_commit_sha, p.head_commit AS head_commit_sha, p.base_branch AS base_ref, p.head_branch AS head_ref
FROM pull p JOIN fact f ON f.id = p.id
LEFT JOIN role ra ON ra.fact_id = f.id AND ra.name = 'author' LEFT JOIN account a ON a.id = ra.account_id AND {{.IsUser}}
{{.JoinSource}}
WHERE f.counted = 1;

-- Private: what the four CI/CD views share.
CREATE VIEW counted_run AS
SELECT f.kind, {{.Ref "f.ref" "o"}} AS id, {{.Ref "u.repo" "o"}} AS repo_id, u.repo_url,
       u.name, f.title AS display_title, f.url, u.result, u.status, u.original_result, u.original_status,
       CASE WHEN lower(u.environment) LIKE 'prod%' THEN 'PRODUCTION' ELSE u.environment END AS environment,
       u.environment AS original_environment, u.child, NULLIF({{.Ref "u.pipeline" "o"}}, '') AS pipeline_id,
       {{.Time "f.created_at"}} AS created_date,
       CASE WHEN u.queued_ms > 0 AND u.started_at <> 0 THEN {{.Time "u.started_at - u.queued_ms / 1000"}} END AS queued_date,
       {{.Time "u.started_at"}} AS started_date, {{.Time "u.finished_at"}} AS finished_date,
       CAST(CASE WHEN u.running_ms > 0 THEN u.running_ms
                 WHEN u.started_at <> 0 AND u.finished_at >= u.started_at THEN (u.finished_at - u.started_at) * 1000
            END AS DOUBLE PRECISION) / 1000 AS duration_sec,
       CAST(NULLIF(u.queued_ms, 0) AS DOUBLE PRECISION) / 1000 AS queued_duration_sec,
       u.commit_sha, u.branch,
       (SELECT c.body FROM fact c WHERE c.ref = u.commit_sha AND c.counted = 1) AS commit_msg,
       a.public_id AS actor_id, {{.Holder "triggering-actor" "h.public_id"}} AS triggering_actor_id,
       u.repo, u.finished_at, COALESCE(NULLIF(u.finished_at, 0), f.created_at) AS ended_at
FROM run u JOIN fact f ON f.id = u.id
LEFT JOIN role ra ON ra.fact_id = f.id AND ra.name = CASE f.kind WHEN 'pipeline' THEN 'actor' ELSE 'deployer' END
LEFT JOIN account a ON a.id = ra.account_id AND {{.IsUser}}
{{.JoinSource}}
WHERE f.counted = 1;

{{define "common"}}repo_id AS cicd_scope_id, name, display_title, url, result, status, original_status, original_result,
       environment, created_date, queued_date, started_date, finished_date, duration_sec, queued_duration_sec,
       actor_id, triggering_actor_id{{end}}

CREATE VIEW cicd_pipelines AS
SELECT id, {{template "common"}}, CAST('' AS TEXT) AS type, child AS is_child
FROM counted_run WHERE kind = 'pipeline';

CREATE VIEW cicd_pipeline_commits AS
SELECT id AS pipeline_id, commit_sha, commit_msg, display_title, url, branch, repo_id, repo_url, actor_id, triggering_actor_id
FROM counted_run WHERE kind = 'pipeline' AND commit_sha <> '';

CREATE VIEW cicd_deployments AS
SELECT id, {{template "common"}}, original_environment, CAST('' AS TEXT) AS subtask_name, pipeline_id
FROM counted_run WHERE kind = 'deployment';

{{define "like"}}FROM counted_run {{.}} WHERE {{.}}.repo = d.repo AND {{.}}.original_environment = d.original_environment
           AND {{.}}.result = 'SUCCESS' AND {{.}}.kind = 'deployment' AND {{.}}.commit_sha <> ''{{end}}

-- A window function would pass over all deployments for any one. The success before finished at the
-- same time, or the last time before that, or has no finish.
CREATE VIEW cicd_deployment_commits AS
SELECT id, commit_sha, {{template "common"}}, original_environment, CAST('' AS TEXT) AS subtask_name, pipeline_id,
       id AS cicd_deployment_id, commit_msg, branch AS ref_name, repo_id, repo_url,
       CASE WHEN result = 'SUCCESS' THEN (
         SELECT v.id {{template "like" "v"}} AND (v.ended_at, v.id) < (d.ended_at, d.id) AND v.finished_at IN (0, d.ended_at, (
           SELECT w.finished_at {{template "like" "w"}} AND w.finished_at < d.ended_at ORDER BY w.finished_at DESC LIMIT 1))
         ORDER BY v.ended_at DESC, v.id DESC LIMIT 1)
       END AS prev_success_deployment_commit_id
FROM counted_run d WHERE kind = 'deployment' AND commit_sha <> '';
