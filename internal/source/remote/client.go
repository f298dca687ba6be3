// Package remote is the one HTTP client that sources use. It retries passing faults, obeys rate
// limits, bounds every reply and keeps a token to the host it is meant for.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"
)

// Options configure a Client. The zero value is an anonymous client with the default bounds.
type Options struct {
	Credential Credential
	Header     http.Header   // sent with every request; never a secret
	OnWait     func(Wait)    // called before each pause
	MaxBytes   int64         // of one unpacked reply; 64 MiB by default
	Timeout    time.Duration // of one attempt, body included; 2 minutes by default
	MaxWait    time.Duration // a rate limit that lasts longer is an error; 65 minutes by default
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	http    *http.Client
	sleep   func(context.Context, time.Duration) error

	mutex   sync.Mutex
	resumes map[string]time.Time // by Request.Quota, for quotas that the last reply used up
}

// New returns a client.
func New(options Options) *Client {
	options.MaxBytes = cmp.Or(options.MaxBytes, 64<<20)
	options.Timeout = cmp.Or(options.Timeout, 2*time.Minute)
	options.MaxWait = cmp.Or(options.MaxWait, 65*time.Minute)
	return &Client{
		options: options,
		http:    &http.Client{Transport: authorizer{options.Credential, http.DefaultTransport}},
		sleep:   sleep,
		resumes: map[string]time.Time{},
	}
}

// Request is a read. It may be sent several times, whatever its method.
type Request struct {
	URL    string
	Query  *Query // if set, the request is a POST of it
	Header http.Header
	// Quota names the budget that the request draws on, where a service keeps several.
	Quota string
	// Attempts is how often passing faults are tried; 5 by default.
	Attempts int
	// Check inspects a 2xx reply for trouble reported in its body. An error that wraps ErrThrottled
	// or ErrPassing has the request sent again, and any other ends it.
	Check func(*Reply) error
}

// Query is the body of a GraphQL request.
type Query struct {
	Text      string `json:"query"`
	Variables any    `json:"variables"` // as encoding/json takes it
}

// Do returns the whole reply to a request. A status outside 2xx is a *StatusError.
func (c *Client) Do(ctx context.Context, request Request) (*Reply, error) {
	return c.retry(ctx, request, func() (*Reply, error) {
		var body bytes.Buffer
		reply, err := c.attempt(ctx, request, &body, c.options.MaxBytes, c.options.Timeout)
		if err != nil {
			return reply, err
		}
		reply.Body = body.Bytes()
		if request.Check != nil {
			err = request.Check(reply)
		}
		return reply, err
	})
}

// attempt sends a request once and copies a successful reply's body. The reply is set, also along
// with an error, once its headers have arrived.
func (c *Client) attempt(ctx context.Context, request Request, body io.Writer, limit int64, timeout time.Duration) (*Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("no whole reply within %s", timeout)) })
	defer deadline.Stop()
	silence := time.AfterFunc(c.options.Timeout, func() { cancel(fmt.Errorf("silent for %s", c.options.Timeout)) })
	defer silence.Stop()

	outgoing, err := c.build(ctx, request)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return nil, transportError(err)
	}
	defer response.Body.Close()
	reply := &Reply{URL: response.Request.URL, Status: response.StatusCode, Header: response.Header}
	if response.StatusCode/100 != 2 {
		return reply, c.statusError(response)
	}
	if response.ContentLength > limit {
		return reply, tooLarge(limit)
	}
	source := &watchedReader{response.Body, func() { silence.Reset(c.options.Timeout) }}
	size, err := io.Copy(body, io.LimitReader(source, limit+1))
	if size > limit {
		return reply, tooLarge(limit)
	}
	return reply, err
}

func (c *Client) build(ctx context.Context, request Request) (*http.Request, error) {
	method := http.MethodGet
	var body bytes.Buffer
	if request.Query != nil {
		method = http.MethodPost
		if err := json.NewEncoder(&body).Encode(request.Query); err != nil {
			return nil, err
		}
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, request.URL, &body)
	if err != nil {
		return nil, withoutURL(err)
	}
	if outgoing.URL.Scheme != "http" && outgoing.URL.Scheme != "https" {
		return nil, errors.New("not an http or https address")
	}
	outgoing.Header.Set("User-Agent", "whodid")
	if request.Query != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(outgoing.Header, c.options.Header)
	maps.Copy(outgoing.Header, request.Header)
	return outgoing, nil
}

// watchedReader reports progress, and marks its errors as the network's rather than the disk's.
type watchedReader struct {
	source   io.Reader
	progress func()
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.progress()
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: the reply broke off: %w", ErrPassing, err)
	}
	return n, err
}
