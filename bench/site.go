package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/store"
)

// site is a generated database, open in the library and served by the binary.
type site struct {
	size
	location, url string
	token         string
	db            *whodid.DB
	members       []member
	server        *exec.Cmd // nil while it is stopped
}

func (b *bench) withSite(ctx context.Context, location string, of size, work func(*site) error) (err error) {
	at := &site{size: of, location: location, members: newCommunity(of).members}
	if at.db, err = whodid.Open(ctx, location, whodid.Options{MustExist: true}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, at.stopServer(), at.db.Close()) }()
	if err := b.startServer(ctx, at); err != nil {
		return err
	}
	return work(at)
}

var serveArgs = []string{"serve", "--listen", "127.0.0.1:0", "--every", "0"}

func (b *bench) startServer(ctx context.Context, at *site) error {
	server := b.whodid(ctx, append([]string{"--db", at.location}, serveArgs...)...)
	server.Stderr = os.Stderr
	output, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	at.server = server
	if _, err := fmt.Fscanf(bufio.NewReader(output), "Serving on %s", &at.url); err != nil {
		return fmt.Errorf("the server did not start: %w", err)
	}
	return nil
}

func (s *site) stopServer() error {
	server := s.server
	if s.server = nil; server == nil {
		return nil
	}
	return errors.Join(server.Process.Signal(os.Interrupt), server.Wait())
}

// request is a GET, unless it has a body.
type request struct{ method, path, contentType, body string }

func get(path string, values ...string) request {
	for _, value := range values {
		path = strings.Replace(path, "{}", url.QueryEscape(value), 1)
	}
	return request{method: http.MethodGet, path: path}
}

func post(path, format string, values ...any) request {
	return request{http.MethodPost, path, "application/json", fmt.Sprintf(format, values...)}
}

// send returns the whole answer, and fails unless it tells of success.
func (s *site) send(ctx context.Context, r request) ([]byte, error) {
	sent, err := http.NewRequestWithContext(ctx, r.method, s.url+r.path, strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	sent.Header.Set("Content-Type", r.contentType)
	if s.token != "" {
		sent.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(sent)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s: %.300s", r.method, r.path, response.Status, answer)
	}
	return answer, err
}

// human returns the first member from a rank on who is no bot and has accounts on some systems.
func (s *site) human(rank int, systems ...whodid.System) member {
	for ; ; rank++ {
		m := s.members[rank%len(s.members)]
		fits := !strings.HasSuffix(m.login, "[bot]")
		for _, system := range systems {
			fits = fits && len(m.accounts[system]) > 0
		}
		if fits {
			return m
		}
	}
}

// latestRef returns the ref of somebody's latest activity.
func (s *site) latestRef(ctx context.Context, who string) (string, error) {
	latest, err := store.All(s.db.Activity(ctx, who, whodid.ActivityQuery{Limit: 1}))
	if len(latest) == 0 {
		return "", errors.Join(err, fmt.Errorf("%s has no activity", who))
	}
	return latest[0].Ref, err
}

func (s *site) lookUp(rank, values int) (addresses []string, r request) {
	for i := range values {
		addresses = append(addresses, s.members[(rank+7*i)%len(s.members)].address)
	}
	return addresses, post("/api/v1/lookup", `{"values": ["%s"]}`, strings.Join(addresses, `", "`))
}

var curator = whodid.Curator{Name: "bench"}

func (s *site) undo(ctx context.Context) error { return only(s.db.Undo(ctx, curator, 0)) }

// only drops a result.
func only[T any](_ T, err error) error { return err }
