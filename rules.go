package whodid

import (
	"context"
	"errors"
	"io"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/limit"
	"github.com/whodid/whodid/internal/store"
)

const maxRulesMiB = 4

// ImportRules replaces the automation rules that were added to the built-in ones. They are kept in
// the database, so that everyone who shares it gets the same people.
func (db *DB) ImportRules(ctx context.Context, r io.Reader) error {
	text, err := exchange.ReadText(limit.NewReader(r, "the file", maxRulesMiB))
	if err != nil {
		return blameFile(err)
	}
	if _, err := automation.Load(text); err != nil {
		return invalid(err)
	}
	return db.update(ctx, func(tx *store.Tx) error {
		before, err := tx.UserRules(ctx)
		if err != nil {
			return err
		}
		// A failed `export rules > FILE` leaves an empty file, and an import of rules cannot be undone.
		if text == "" && before != "" {
			return invalid(errors.New("the file is empty; to remove all your rules, import one that has only a comment"))
		}
		return tx.SetUserRules(ctx, text)
	})
}

// ExportRules writes the automation rules that were imported.
func (db *DB) ExportRules(ctx context.Context, w io.Writer) error {
	rules, err := db.store.UserRules(ctx)
	if err == nil {
		_, err = io.WriteString(w, rules)
	}
	return err
}
