package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/testenv"
)

// stock makes and keeps the databases of generated communities.
type stock struct {
	dir      string
	engines  []string
	postgres string // the URL of a server's database
	server   *testenv.Server
}

// withStock reads the flags, with those of a stock added, and runs work.
func (b *bench) withStock(flags *flag.FlagSet, args []string, work func(*stock) error) (err error) {
	s := &stock{engines: []string{"SQLite", "PostgreSQL"}}
	flags.StringVar(&s.dir, "dir", os.Getenv("WHODID_BENCH_DIR"), "keep the generated databases in this `directory`, and use those that it has")
	flags.StringVar(&s.postgres, "postgres", "", "the `URL` of a database to make schemas in, instead of starting a server")
	engine := flags.String("engine", "", "only sqlite or postgresql")
	if err := flags.Parse(args); err != nil {
		return err
	}
	s.engines = slices.DeleteFunc(s.engines, func(name string) bool { return *engine != "" && !strings.EqualFold(name, *engine) })
	if len(s.engines) == 0 {
		return fmt.Errorf("an engine is sqlite or postgresql, not %q", *engine)
	}
	if s.dir, err = filepath.Abs(cmp.Or(s.dir, b.scratch)); err != nil {
		return err
	}
	// PostgreSQL runs as another user if we are root.
	cluster := filepath.Join(s.dir, "postgres")
	if err := errors.Join(os.MkdirAll(cluster, 0o755), os.Chmod(b.scratch, 0o711)); err != nil {
		return err
	}
	if s.postgres == "" && slices.Contains(s.engines, "PostgreSQL") {
		if s.server, err = testenv.StartServerIn(cluster, true); err != nil {
			return err
		}
		s.postgres = s.server.URL()
		defer func() { err = errors.Join(err, s.server.Shutdown()) }()
	}
	return work(s)
}

func (s *stock) location(engine, name string) string {
	if engine == "SQLite" {
		return filepath.Join(s.dir, name+".db")
	}
	return s.postgresWith("search_path=" + name)
}

func (s *stock) postgresWith(parameter string) string {
	if strings.Contains(s.postgres, "?") {
		return s.postgres + "&" + parameter
	}
	return s.postgres + "?" + parameter
}

// empty returns the location of a database that has nothing, whatever it had before.
func (s *stock) empty(ctx context.Context, engine, name string) (string, error) {
	location := s.location(engine, name)
	if engine == "SQLite" {
		return location, errors.Join(os.RemoveAll(location), os.RemoveAll(location+"-wal"), os.RemoveAll(location+"-shm"))
	}
	return location, s.exec(ctx, fmt.Sprintf("DROP SCHEMA IF EXISTS %s CASCADE; CREATE SCHEMA %[1]s", name))
}

func (s *stock) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, s.postgres)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

// database returns the location of a community's database, which it generates unless it is kept.
func (s *stock) database(ctx context.Context, engine string, of size) (string, error) {
	name := of.name()
	done := filepath.Join(s.dir, name+"."+engine+".txt")
	if _, err := os.Stat(done); err == nil {
		return s.location(engine, name), nil
	}
	location, err := s.empty(ctx, engine, name)
	if err != nil {
		return "", err
	}
	db, err := whodid.Open(ctx, location, whodid.Options{})
	if err != nil {
		return "", err
	}
	defer func() { _ = db.Close() }()
	start := time.Now()
	if err := newCommunity(of).fill(ctx, location); err != nil {
		return "", err
	}
	stored := time.Now()
	// The sources are nowhere, so nothing may refresh them.
	if err := errors.Join(db.SetInterval(ctx, 0), db.Resolve(ctx), db.PrepareToServe(ctx)); err != nil {
		return "", err
	}
	summary := fmt.Sprintf("generated %d accounts and %d activities in %s: stored in %.0f s, derived and indexed in %.0f s\n",
		of.accounts, of.activities, engine, stored.Sub(start).Seconds(), time.Since(stored).Seconds())
	fmt.Print(summary)
	return location, os.WriteFile(done, []byte(summary), 0o600)
}

// withCopy gives work a stock that has copies of some communities, and throws it away afterwards.
// The files are copied as they are, so that indexes and statistics are those of the kept databases.
func (s *stock) withCopy(ctx context.Context, engine string, sizes []size, work func(*stock) error) (err error) {
	const name = "whodid_bench_throwaway"
	copied := &stock{dir: filepath.Join(s.dir, name), postgres: s.postgresWith("dbname=" + name)}
	discard := func() error {
		if engine == "SQLite" {
			return os.RemoveAll(copied.dir)
		}
		return s.exec(context.WithoutCancel(ctx), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
	}
	if err := discard(); err != nil { // what a killed run left
		return err
	}
	defer func() { err = errors.Join(err, discard()) }()
	for _, of := range sizes {
		location, err := s.database(ctx, engine, of)
		if err == nil {
			err = upgrade(ctx, location)
		}
		if err == nil && engine == "SQLite" {
			err = copyFile(location, copied.location(engine, of.name()))
		}
		if err != nil {
			return err
		}
	}
	if engine != "SQLite" {
		config, err := pgx.ParseConfig(s.postgres)
		if err != nil {
			return err
		}
		template := pgx.Identifier{cmp.Or(config.Database, config.User)}.Sanitize()
		// With the timeout, a bad plan fails one use and does not hold up the run.
		err = cmp.Or(s.exec(ctx, "CREATE DATABASE "+name+" STRATEGY FILE_COPY TEMPLATE "+template),
			s.exec(ctx, "ALTER DATABASE "+name+" SET statement_timeout = '20min'"))
		if err != nil {
			return err
		}
	}
	return work(copied)
}

// upgrade lets a kept database catch up with the code, so that its copies need not.
func upgrade(ctx context.Context, location string) error {
	db, err := whodid.Open(ctx, location, whodid.Options{MustExist: true})
	if err != nil {
		return err
	}
	return errors.Join(db.Resolve(ctx), db.Close())
}

// copyFile waits for the disk, which would otherwise be busy during the measurements.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(only(io.Copy(target, source)), target.Sync(), target.Close())
}

// generate only fills a stock.
func generate(ctx context.Context, b *bench, args []string) error {
	flags := flag.NewFlagSet("generate", flag.ContinueOnError)
	var of size
	flags.IntVar(&of.accounts, "accounts", 100_000, "how many accounts")
	flags.IntVar(&of.activities, "activities", 0, "how many activities (default ten for each account)")
	return b.withStock(flags, args, func(s *stock) error {
		of.activities = cmp.Or(of.activities, 10*of.accounts)
		for _, engine := range s.engines {
			if _, err := s.database(ctx, engine, of); err != nil {
				return err
			}
		}
		return nil
	})
}
