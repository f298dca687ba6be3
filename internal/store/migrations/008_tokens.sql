-- Who may use the server. A revoked token keeps its row, so that revoking the last one opens nothing.
CREATE TABLE token (
  hash       {{.Text}} PRIMARY KEY, -- SHA-256 of the secret, in hex
  name       {{.Text}} NOT NULL,
  access     {{.Text}} NOT NULL,
  created_at BIGINT NOT NULL,
  revoked_at BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX token_by_name ON token (name) WHERE revoked_at = 0;
