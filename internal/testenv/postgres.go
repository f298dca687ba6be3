package testenv

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
)

// ErrNoPostgres means that PostgreSQL's server programs are not installed.
var ErrNoPostgres = errors.New("found no initdb")

// Server is a throwaway PostgreSQL server that listens on a socket in its own directory.
type Server struct {
	programs, dir string
	options       string
	ulimit        string // the shell's command that sets the next start's limits
	databases     atomic.Int64
}

// postgresPrograms returns the directory of initdb, which Debian keeps off the path.
func postgresPrograms() (string, error) {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		candidates = append(candidates, onPath)
	}
	for _, initdb := range slices.Backward(candidates) {
		initdb, _ = filepath.EvalSymlinks(initdb)
		if _, err := os.Stat(filepath.Join(filepath.Dir(initdb), "postgres")); err == nil {
			return filepath.Dir(initdb), nil
		}
	}
	return "", ErrNoPostgres
}

// StartServer makes a cluster and starts it. A durable one keeps PostgreSQL's default settings.
func StartServer(durable bool) (*Server, error) {
	dir, err := os.MkdirTemp("", "whodid-pg")
	if err != nil {
		return nil, err
	}
	s, err := StartServerIn(dir, durable)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

// StartServerIn starts the cluster that a directory has, or else makes one there.
func StartServerIn(dir string, durable bool) (*Server, error) {
	programs, err := postgresPrograms()
	if err != nil {
		return nil, err
	}
	s := &Server{programs: programs, dir: dir, options: "-h '' -k '" + dir + "'"}
	if !durable {
		s.options += " -F -c full_page_writes=off -c max_connections=300"
	}
	if _, err := os.Stat(filepath.Join(dir, "data")); err != nil {
		if err := handOver(dir); err != nil {
			return nil, err
		}
		if err := s.run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"); err != nil {
			return nil, err
		}
	}
	return s, s.control("start")
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(s.programs, program), append(args, "-D", filepath.Join(s.dir, "data"))...)
	if s.ulimit != "" {
		cmd = exec.Command("sh", append([]string{"-ec", s.ulimit + `; exec "$@"`, "sh"}, cmd.Args...)...)
	}
	cmd.Dir = s.dir
	dropPrivileges(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

func (s *Server) control(verb string) error {
	return s.run("pg_ctl", verb, "--wait", "--mode=immediate", "--log="+filepath.Join(s.dir, "log"), "--options="+s.options)
}

// Restart kills the server, as a crash would, and starts it again.
func (s *Server) Restart() error { return s.control("restart") }

// RestartUnder shuts the server down, and starts it with the limits of a ulimit command.
func (s *Server) RestartUnder(ulimit string) error {
	if err := s.Shutdown(); err != nil {
		return err
	}
	s.ulimit = ulimit
	defer func() { s.ulimit = "" }()
	return s.control("start")
}

// Log returns all that the server has logged.
func (s *Server) Log() ([]byte, error) { return os.ReadFile(filepath.Join(s.dir, "log")) }

// Stop ends the server and removes its files.
func (s *Server) Stop() error { return errors.Join(s.control("stop"), os.RemoveAll(s.dir)) }

// Shutdown ends the server cleanly and keeps its files.
func (s *Server) Shutdown() error { return s.run("pg_ctl", "stop", "--wait", "--timeout=600") }

// URL is that of the server's one database.
func (s *Server) URL() string { return "postgres://postgres@/postgres?host=" + url.QueryEscape(s.dir) }

// NewDatabase returns the URL of an empty schema, which is far quicker to make than a database.
func (s *Server) NewDatabase() (string, error) {
	ctx := context.Background()
	location := s.URL()
	conn, err := pgx.Connect(ctx, location)
	if err != nil {
		return "", err
	}
	schema := fmt.Sprint("test", s.databases.Add(1))
	_, err = conn.Exec(ctx, "CREATE SCHEMA "+schema)
	return location + "&search_path=" + schema, errors.Join(err, conn.Close(ctx))
}

var (
	shared      *Server
	startShared = sync.OnceValue(func() (err error) {
		shared, err = StartServer(false)
		return err
	})
)

// NewPostgres returns the URL of an empty database on a server that the whole process shares.
func NewPostgres() (string, error) {
	if err := startShared(); err != nil {
		return "", err
	}
	return shared.NewDatabase()
}

// StopPostgres stops the shared server, if it was started.
func StopPostgres() error {
	if shared == nil {
		return nil
	}
	return shared.Stop()
}
