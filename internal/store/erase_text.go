package store

import (
	"context"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/erasure"
	"github.com/whodid/whodid/internal/record"
)

// textTable is a table with text that can mention anybody. Its key `id` is a fact's.
type textTable struct{ name, columns string }

// textTables has the fields that erasure.List.Batch cleans.
var textTables = []textTable{
	{"fact", "title, url, body"},
	{"pull", "base_branch, head_branch"},
	{"run", "repo_url, name, environment, branch"},
	{"mail", "from_header, sender_email, list_address, list_id, clean_text, notice_title, notice_actor, mirror_repo, mirror_url, mirror_login"},
}

var messageIDs = textTable{"mail", "message_id, in_reply_to, thread_root, reference_ids"}

// rewriteText lets change alter the texts of each row, a window of rows at a time. An empty text or a NULL stays.
func (tx *Tx) rewriteText(ctx context.Context, table textTable, change func(id int64, text string) string) error {
	const window = 2000
	columns := strings.Split(table.columns, ", ")
	var id int64
	texts, fields, query := make([]string, len(columns)), []param{&id}, "SELECT id"
	for i, name := range columns {
		fields, query = append(fields, &texts[i]), query+", COALESCE("+name+", '')"
	}
	for read := window; read == window; {
		changed := make([][]*row, len(columns))
		read = 0
		err := tx.scan(ctx, fields, func() {
			read++
			for i, text := range texts {
				if text == "" {
					continue
				}
				if clean := change(id, text); clean != text {
					changed[i] = append(changed[i], new(row).int(id).text(clean))
				}
			}
		}, query+" FROM "+table.name+" WHERE id > $1 ORDER BY id"+limitClause(window), id)
		for i, name := range columns {
			if err == nil {
				err = tx.repeat(ctx, "UPDATE "+table.name+" SET "+name+" = $2 WHERE id = $1", slices.Values(changed[i]))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Texts gives what people wrote, and tells which of it the accounts with some public ids had a part in.
func (r Reader) Texts(ctx context.Context, accounts []string) erasure.Texts {
	return func(only []int64, visit func(int64, string, bool)) error {
		own, err := r.column[int64](ctx, "SELECT fact_id FROM role WHERE account_id IN (SELECT id FROM account WHERE public_id = ANY($1)) ORDER BY 1", accounts)
		if err != nil {
			return err
		}
		var f filter
		if only != nil {
			f.require("id = ANY(" + f.bind(only) + ")")
		}
		var id int64
		var title, body string
		return r.scan(ctx, []param{&id, &title, &body}, func() {
			_, isOwn := slices.BinarySearch(own, id)
			visit(id, title, isOwn)
			visit(id, body, isOwn)
		}, "SELECT id, title, body FROM fact"+f.where(), f.args...)
	}
}

func (tx *Tx) eraseText(ctx context.Context, list *erasure.List) error {
	owners := map[int64][]string{}
	var id int64
	var system, host, key, name, email string
	err := tx.each(ctx, []param{&id, &system, &host, &key, &name, &email}, func() {
		if alias := storedKey(system, host, key, name, email).ErasedAlias(); alias != "" {
			owners[id] = append(owners[id], alias)
		}
	}, "SELECT r.fact_id, a.system, a.host, a.key, a.name, a.email FROM account a CROSS JOIN role r WHERE r.account_id = a.id AND a.name LIKE $1",
		"%"+record.AliasPrefix+"%")
	for _, table := range textTables {
		if err == nil {
			err = tx.rewriteText(ctx, table, func(id int64, text string) string { return list.Text(text, owners[id]...) })
		}
	}
	return err
}

// eraseMessageIDs also renames the mails whose ids changed.
func (tx *Tx) eraseMessageIDs(ctx context.Context, list *erasure.List) error {
	var refs, hashes []*row
	var id int64
	var messageID string
	err := tx.scan(ctx, []param{&id, &messageID}, func() {
		if clean := list.MessageID(messageID); clean != messageID {
			refs = append(refs, new(row).int(id).text(record.MailRef(clean)))
			hashes = append(hashes, new(row).int(id).int(record.SpecHash(clean)))
		}
	}, "SELECT id, message_id FROM mail")
	if err == nil {
		err = tx.repeat(ctx, "UPDATE fact SET ref = $2 WHERE id = $1", slices.Values(refs))
	}
	if err == nil {
		err = tx.repeat(ctx, "UPDATE mail SET platform_msg_id = $2 WHERE id = $1", slices.Values(hashes))
	}
	if err != nil {
		return err
	}
	return tx.rewriteText(ctx, messageIDs, func(_ int64, text string) string {
		ids := strings.Split(text, " ")
		for i, id := range ids {
			ids[i] = list.MessageID(id)
		}
		return strings.Join(ids, " ")
	})
}

// eraseSettings cleans what sources last reported, the user's rules and the names of tokens. A
// cursor cannot be mended, so its source is read again from the start.
func (tx *Tx) eraseSettings(ctx context.Context, list *erasure.List) error {
	clean := func(_ int64, text string) string { return list.Text(text) }
	if err := tx.rewriteText(ctx, textTable{"source", "last_error, notes"}, clean); err != nil {
		return err
	}
	err := tx.rewriteText(ctx, textTable{"source", "cursor"}, func(_ int64, cursor string) string {
		if list.Text(cursor) != cursor {
			return ""
		}
		return cursor
	})
	if err != nil {
		return err
	}
	var renamed []*row
	var hash, name string
	err = tx.each(ctx, []param{&hash, &name}, func() {
		if clean := list.Text(name); clean != name {
			renamed = append(renamed, new(row).text(hash).text(clean+"-"+hash[:6]))
		}
	}, "SELECT hash, name FROM token")
	if err == nil {
		err = tx.repeat(ctx, "UPDATE token SET name = $2 WHERE hash = $1", slices.Values(renamed))
	}
	if err != nil {
		return err
	}
	rules, err := tx.UserRules(ctx)
	if err != nil {
		return err
	}
	return tx.SetUserRules(ctx, rules)
}
