// Package whodid answers "who did this, and how do we know?". It collects activity from git,
// forges, Jira and mailing lists, works out which accounts are one person, and keeps the evidence
// for every link.
//
// Only facts and curators' decisions are stored. People are derived from them, and every method
// that writes leaves them up to date.
//
// [Open] returns a [DB], whose main methods are these:
//
//   - [DB.Collect] reads sources and remembers them.
//   - [DB.People], [DB.Accounts], [DB.Activity] and [DB.Report] list and count.
//   - [DB.Why] and [DB.Compare] give the evidence, and [DB.LookUp] answers for many addresses at once.
//   - [DB.Suggestions] lists the doubtful links. [DB.Merge], [DB.Split], [DB.Mark] and [DB.Exclude]
//     record a decision, and [DB.Undo] takes one back.
//   - Those that begin with Import and Export read and write other tools' files.
//
// A parameter named who takes a WHO: an address, an @login, a name, or the id of a person or an
// account. One that could mean several people gives an [*AmbiguousError], and nothing changes.
// The other errors that a caller can mend match [ErrInvalid], [ErrNotFound] or [ErrConflict].
package whodid

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/maildomain"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/resolve"
	"github.com/whodid/whodid/internal/store"
)

// DB is an open whodid database. It is safe for concurrent use, also by several processes.
type DB struct {
	store   *store.Store
	options Options
}

// Options adjusts Open. The zero value is right for most programs.
type Options struct {
	// MustExist makes Open fail with fs.ErrNotExist where it would create a database.
	MustExist bool
	// CacheDir keeps the clones of URLs. The default is whodid in the user's cache directory.
	CacheDir string
}

// Open opens a SQLite file or a postgres:// URL, creating or upgrading the database as needed. It
// refuses one that is not whodid's or comes from a newer release, and leaves that untouched.
func Open(ctx context.Context, location string, options Options) (*DB, error) {
	opened, err := store.Open(ctx, location, !options.MustExist)
	if err != nil {
		return nil, err
	}
	db := &DB{store: opened, options: options}
	if err := db.catchUp(ctx); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error { return db.store.Close() }

// resolver is how the store derives people. A change in its Version makes Open derive them again.
var resolver = store.Resolver{
	Version: fmt.Sprintf("%d.%d/%x", resolve.Version, affiliation.Version, xxhash.Sum64String(automation.Builtin+maildomain.Lists)),
	Resolve: func(facts record.Facts, userRules string) (record.Outcome, error) {
		rules, err := automation.Load(userRules)
		if err != nil {
			return record.Outcome{}, err
		}
		return resolve.People(facts, rules), nil
	},
}

// Resolve brings people up to date after an interrupted run, an upgrade, or another program's
// writes. When they already are, it costs one small read.
func (db *DB) Resolve(ctx context.Context) error {
	if outdated, err := db.store.Outdated(ctx, resolver); err != nil || !outdated {
		return err
	}
	return db.update(ctx, func(*store.Tx) error { return nil })
}

// update makes a change and derives what follows from it, in one transaction.
func (db *DB) update(ctx context.Context, change func(*store.Tx) error) error {
	return db.store.Update(ctx, func(tx *store.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return tx.Derive(ctx, resolver)
	})
}

func (db *DB) cacheDir() (string, error) {
	if db.options.CacheDir != "" {
		return db.options.CacheDir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place to keep clones: %w", err)
	}
	return filepath.Join(dir, "whodid"), nil
}

// Ping fails if the database does not answer.
func (db *DB) Ping(ctx context.Context) error { return db.store.Ping(ctx) }

// PrepareToServe makes a long-running program's first requests quick. It loads what searches and
// decisions keep in memory, and adds the indexes for paging through everybody's activity. Those take
// one pass over all activity to build, and slow each later collection a little.
func (db *DB) PrepareToServe(ctx context.Context) error {
	return db.store.PrepareToServe(ctx, resolver)
}
