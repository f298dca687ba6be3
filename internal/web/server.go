// Package web serves the pages and the HTTP API. It parses requests, calls the root package and
// renders what that returns.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/whodid/whodid"
)

// The limits that docs/serve.md states.
const (
	maxHeader = 64 << 10
	maxForm   = 64 << 10
	maxJSON   = 4 << 20
	maxUpload = 64 << 20

	defaultPatience = 10 * time.Second // for the headers, and for each further part of a body
	requestTime     = 2 * time.Minute  // for a whole request to arrive
	responseTime    = 5 * time.Minute  // from its headers until the answer has been taken
	idleTime        = time.Minute
	stopTime        = 10 * time.Second // for requests under way when the server stops
)

// Options adjusts a server.
type Options struct {
	// User is the name that decisions record while the database has no tokens.
	User string
	// Hosts are further names by which clients reach the server, such as a proxy's.
	Hosts []string
	// Log takes the errors that are not a client's. The default is slog.Default().
	Log *slog.Logger
	// Patience is how long a client may send nothing. The default is ten seconds.
	Patience time.Duration
}

// Server is a listening server.
type Server struct {
	URL string // where this machine reaches it
	// Exposed says that it listens on more than loopback, and NeedsToken that clients must sign in.
	Exposed, NeedsToken bool

	Options
	db       *whodid.DB
	listener net.Listener
	mux      *http.ServeMux
	rules    map[string]rule // by pattern
	origins  *http.CrossOriginProtection
	metrics  *metrics
	uploads  shelf
}

// Listen opens an address for Serve. Anything but loopback, and any of Options.Hosts, is refused
// unless a token is in force.
func Listen(ctx context.Context, db *whodid.DB, address string, options Options) (*Server, error) {
	at, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q; give HOST:PORT, such as 127.0.0.1:8080: %w", address, err)
	}
	tokens, err := db.Tokens(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{Exposed: !at.IP.IsLoopback(), NeedsToken: len(tokens) > 0, Options: options, db: db}
	inForce := slices.ContainsFunc(tokens, func(t whodid.Token) bool { return t.RevokedAt.IsZero() })
	if (s.Exposed || len(s.Hosts) > 0) && !inForce {
		return nil, errors.New("other machines could read everybody's addresses there, so it needs a token; make one with `whodid token create NAME`")
	}
	if err := db.PrepareToServe(ctx); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", at)
	if err != nil {
		return nil, fmt.Errorf("%w; name another address with --listen", err)
	}
	host, _, _ := net.SplitHostPort(address)
	if at.IP == nil || at.IP.IsUnspecified() {
		host = "localhost"
	}
	s.listener, s.URL = listener, "http://"+net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	s.Log, s.Patience = cmp.Or(s.Log, slog.Default()), cmp.Or(s.Patience, defaultPatience)
	s.Hosts = s.ownNames(host)
	s.addRoutes()
	return s, nil
}

func (s *Server) ownNames(listened string) []string {
	names := append([]string{"localhost", listened}, s.Hosts...)
	if machine, err := os.Hostname(); err == nil && s.Exposed {
		names = append(names, machine)
	}
	for i, name := range names {
		names[i] = hostName(name)
	}
	return names
}

// hostName is a Host header or a URL without its scheme and port, in lower case.
func hostName(host string) string {
	if _, rest, isURL := strings.Cut(host, "://"); isURL {
		host = strings.TrimSuffix(rest, "/")
	}
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(host, "[]"), "."))
}

func (s *Server) addRoutes() {
	s.mux, s.rules, s.origins, s.metrics = http.NewServeMux(), map[string]rule{}, http.NewCrossOriginProtection(), newMetrics()
	s.addPages()
	s.addAPI()
	s.handle("GET /metrics", rule{}, s.serveMetrics)
	s.handle("GET /healthz", rule{public: true}, func(w http.ResponseWriter, r *http.Request) error {
		if err := s.db.Ping(r.Context()); err != nil {
			s.Log.Error("the database does not answer", "error", err)
			return refuse(http.StatusServiceUnavailable, "the database does not answer")
		}
		_, _ = fmt.Fprintln(w, "ok")
		return nil
	})
}

// handler answers a request, or leaves the response untouched and returns why it cannot.
type handler func(http.ResponseWriter, *http.Request) error

func (s *Server) handle(pattern string, needs rule, serve handler) {
	s.rules[pattern] = needs
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := serve(w, r); err != nil {
			s.fail(w, r, needs.page, err)
		}
	})
}

// Serve answers requests until ctx ends, and then gives those under way a moment to finish.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           http.HandlerFunc(s.guard),
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		MaxHeaderBytes:    maxHeader,
		ReadHeaderTimeout: s.Patience,
		ReadTimeout:       requestTime,
		WriteTimeout:      responseTime,
		IdleTimeout:       idleTime,
	}
	unused := watchUnused(server)
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(s.listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	server.RegisterOnShutdown(unused)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// watchUnused returns a function that closes the connections on which nothing was ever sent.
// Browsers open such spares, and Shutdown would wait five seconds for them.
func watchUnused(server *http.Server) (closeAll func()) {
	var unused sync.Map
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			unused.Store(conn, nil)
		} else {
			unused.Delete(conn)
		}
	}
	return func() {
		for conn := range unused.Range {
			_ = conn.(net.Conn).Close()
		}
	}
}
