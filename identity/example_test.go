package identity_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/identity"
)

// newDatabase stands for a database that whodid has set up.
func newDatabase() (location string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	location = filepath.Join(dir, "whodid.db")
	db, err := whodid.Open(context.Background(), location, whodid.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_ = db.Close()
	return location, func() { _ = os.RemoveAll(dir) }
}

func Example() {
	location, remove := newDatabase()
	defer remove()
	db, _ := sql.Open("sqlite3", location) // or "pgx" or "postgres", with a URL
	defer func() { _ = db.Close() }()

	ingester := identity.NewTable(db)
	identityIngester := identity.NewIngester(ingester)

	rows := []identity.ResolutionRow{
		{Email: "user@example.com", Login: "userlogin", Source: identity.SourceLive, ResolvedAt: time.Now().UTC()},
		{Email: "User@example.com", Login: "older", Source: identity.SourceSeed, ResolvedAt: time.Now().Add(-time.Hour)},
	}
	err := identityIngester.IngestResolution(context.Background(), rows)
	fmt.Printf("%+v %v\n", identityIngester.Totals(), err)
	// Output: {Added:1 Replaced:0 ConflictManual:0 ConflictOlder:1 Erased:0} <nil>
}

func ingestWithTx(db *sql.DB, rows []identity.ResolutionRow) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()

	ingester := identity.NewTable(tx)
	identityIngester := identity.NewIngester(ingester)
	if err := identityIngester.IngestResolution(context.Background(), rows); err != nil {
		return err
	}
	return tx.Commit()
}

func Example_transaction() {
	location, remove := newDatabase()
	defer remove()
	db, _ := sql.Open("sqlite3", location)
	defer func() { _ = db.Close() }()

	good := identity.ResolutionRow{Email: "user@example.com", Login: "userlogin", Source: identity.SourceManual, ResolvedAt: time.Now()}
	fmt.Println(ingestWithTx(db, []identity.ResolutionRow{good, {Login: "nobody"}}))
	fmt.Println(ingestWithTx(db, []identity.ResolutionRow{good}))
	// Output:
	// row 1: email cannot be empty
	// <nil>
}
