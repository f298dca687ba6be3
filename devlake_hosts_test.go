package whodid

import (
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

func TestImportedIDMeetsItsHostInEitherOrder(t *testing.T) {
	const host = "jira.kiln.example"
	collect := func(db *DB) {
		account := record.Account{Key: record.AccountKey{System: record.Jira, Host: host, Key: "f5"}, Name: "firefly"}
		feed(t, db, Source{Kind: "jira", Location: "https://" + host, Host: host}, record.Batch{Accounts: []record.Account{account}})
		testenv.Must(t, db.Resolve(t.Context()))
		testenv.Must(t, db.update(t.Context(), func(tx *store.Tx) error { return tx.SetConnection(t.Context(), record.Jira, host, "2") }))
	}
	upload := func(db *DB) {
		_, err := db.ImportUsers(t.Context(), strings.NewReader("Id,Name,Email\nU1,Ana Ruiz,\n"), ImportOptions{By: tess})
		testenv.Must(t, err)
		_, err = db.ImportMapping(t.Context(), strings.NewReader("Id,FullName,UserId\njira:JiraAccount:2:f5,old name,U1\n"), ImportOptions{By: tess})
		testenv.Must(t, err)
	}
	first, second := open(t, testenv.SQLite(t)), open(t, testenv.SQLite(t))
	collect(first)
	upload(first)
	upload(second)
	collect(second)
	for _, db := range []*DB{first, second} {
		settled(t, db)
		rows := testenv.Rows(t, db, "SELECT full_name || ' ' || user_id FROM accounts JOIN user_accounts ON account_id = id WHERE source = 'jira'")
		if len(rows) != 1 || !strings.Contains(rows[0], "firefly U1") {
			t.Errorf("got %q", rows)
		}
	}
}
