-- What is particular to mail. Each id is a fact's.

CREATE TABLE mail (
  id         {{.Key}},
  message_id {{.Text}} NOT NULL
);
