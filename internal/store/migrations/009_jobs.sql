-- What the schedule must remember. The queue itself is River's, and can be lost without harm.

CREATE TABLE schedule (
  every BIGINT NOT NULL -- milliseconds; 0 is off
);
INSERT INTO schedule VALUES (3600000);

-- The latest scheduled run of a source or a chore. Times are Unix milliseconds.
CREATE TABLE task (
  id         {{.Key}}, -- its lock
  started_at BIGINT NOT NULL,
  ended_at   BIGINT NOT NULL, -- 0 while it runs, and after it was cut short
  attempts   BIGINT NOT NULL  -- since it last succeeded
);
