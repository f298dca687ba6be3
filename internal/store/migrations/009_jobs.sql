-- What the schedule must remember, with times in milliseconds. The queue itself is River's, and can be lost without harm.

CREATE TABLE schedule (
  every         BIGINT NOT NULL, -- 0 is off
  waiting_since BIGINT NOT NULL,
  awaited       BIGINT NOT NULL  -- the value of state.changes that has waited for the resolver since then
);
INSERT INTO schedule VALUES (3600000, 0, 0);

-- The latest scheduled run of a source or a chore.
CREATE TABLE task (
  id         {{.Key}}, -- its lock
  started_at BIGINT NOT NULL,
  ended_at   BIGINT NOT NULL, -- 0 while it runs, and after it was cut short
  attempts   BIGINT NOT NULL  -- since it last succeeded
);
