-- What is particular to mail. Each id is a fact's, whose title is the subject and body the raw text.
-- What a message does not have is '' or 0.

CREATE TABLE mail (
  id                {{.Key}},
  -- What the archive gave.
  message_id        {{.Text}} NOT NULL,
  platform_msg_id   BIGINT NOT NULL, -- the hash of message_id, which a view cannot compute
  fullness          BIGINT NOT NULL, -- decides between copies of one message in one source
  from_header       {{.Text}} NOT NULL,
  sender_email      {{.Text}} NOT NULL,
  sender            BIGINT,          -- an account
  archive           {{.Text}} NOT NULL,
  list_address      {{.Text}} NOT NULL,
  list_id           {{.Text}} NOT NULL,
  in_reply_to       {{.Text}} NOT NULL,
  thread_root       {{.Text}} NOT NULL,
  patch_attached    INTEGER NOT NULL,
  -- What the rules derived from that.
  has_patch         INTEGER NOT NULL,
  class             {{.Text}} NOT NULL,
  class_source      {{.Text}} NOT NULL,
  class_rule        {{.Text}} NOT NULL,
  notice_key        {{.Text}} NOT NULL,
  notice_action     {{.Text}} NOT NULL,
  notice_title      {{.Text}} NOT NULL,
  notice_host       {{.Text}} NOT NULL,
  notice_comment_id BIGINT NOT NULL,
  notice_actor      {{.Text}} NOT NULL,
  mirror_node_id    {{.Text}} NOT NULL,
  mirror_repo       {{.Text}} NOT NULL,
  mirror_kind       {{.Text}} NOT NULL,
  mirror_number     BIGINT NOT NULL,
  mirror_url        {{.Text}} NOT NULL,
  mirror_login      {{.Text}} NOT NULL,
  clean_rule        {{.Text}} NOT NULL,
  -- The long values come last, so that SQLite need not read past them.
  reference_ids     {{.Text}} NOT NULL, -- as given, separated by spaces
  clean_text        {{.Text}}           -- derived; NULL if it is the raw text
);
