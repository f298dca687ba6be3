package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// rule is what a route asks of a request. The zero value wants any token, and takes no body.
type rule struct {
	page    bool  // it is for browsers, so a refusal is a page too
	public  bool  // it needs no token
	curates bool  // it needs a curator
	maxBody int64 // in bytes
}

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

// guard stands before every route.
func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	_, pattern := s.mux.Handler(r)
	response := &statusWriter{ResponseWriter: w, status: http.StatusOK}
	defer s.metrics.observe(pattern, response, time.Now())
	for name, value := range safetyHeaders {
		w.Header().Set(name, value)
	}
	needs, known := s.rules[pattern]
	if !known {
		needs = rule{public: true, page: strings.Contains(r.Header.Get("Accept"), "text/html")}
	}
	r, err := s.admit(w, r, needs)
	if err == nil && !known {
		err = s.noRoute(w, r)
	}
	if err == nil {
		err = s.takeBody(w, r, needs.maxBody)
	}
	if err == nil {
		s.mux.ServeHTTP(response, r)
		return
	}
	if r.ContentLength != 0 { // or net/http would wait for the rest of the body before it answers
		w.Header().Set("Connection", "close")
	}
	s.fail(response, r, needs.page, err)
}

// admit returns the request with its visitor, or why it is refused.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, needs rule) (*http.Request, error) {
	if !s.isOwn(r.Host) {
		return r, refuse(http.StatusForbidden, "this server does not answer to the host %q; if it should, start it with --host", r.Host)
	}
	if s.origins.Check(r) != nil {
		return r, refuse(http.StatusForbidden, "another site may not write here")
	}
	if !isText(r) {
		return r, refuse(http.StatusBadRequest, "the address must be UTF-8 text without NUL")
	}
	if needs.public {
		return r, nil
	}
	who, err := s.identify(r)
	if err != nil {
		w.Header().Set("WWW-Authenticate", `Bearer realm="whodid"`)
		return r, err
	}
	r = r.WithContext(context.WithValue(r.Context(), visitorKey{}, who))
	if needs.curates && !who.Curates {
		return r, refuse(http.StatusForbidden, "the token %q is read-only", who.Name)
	}
	return r, nil
}

// isOwn keeps another site from reading ours by pointing its own name at this machine. A bare
// address cannot be used that way.
func (s *Server) isOwn(host string) bool {
	name := hostName(host)
	address, err := netip.ParseAddr(name)
	return slices.Contains(s.Hosts, name) || err == nil && (s.Exposed || address.IsLoopback())
}

// isText refuses what PostgreSQL would, so that both databases answer alike.
func isText(r *http.Request) bool {
	values := []string{r.URL.Path}
	for _, given := range r.URL.Query() {
		values = append(values, given...)
	}
	return !slices.ContainsFunc(values, func(value string) bool { return record.Text(value) != value })
}

func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return refuse(http.StatusNotFound, "there is nothing at %s", r.URL.Path)
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return refuse(http.StatusMethodNotAllowed, "%s takes %s, not %s", r.URL.Path, strings.Join(allowed, " and "), r.Method)
}

// takeBody reads all of a body before any handler runs, so that no transaction waits for a client.
func (s *Server) takeBody(w http.ResponseWriter, r *http.Request, limit int64) error {
	if r.ContentLength == 0 {
		return nil
	}
	var body bytes.Buffer
	if r.ContentLength <= limit {
		from := impatientReader{r.Body, http.NewResponseController(w), s.Patience, time.Now().Add(requestTime)}
		if _, err := body.ReadFrom(io.LimitReader(from, limit+1)); errors.Is(err, os.ErrDeadlineExceeded) {
			return refuse(http.StatusRequestTimeout, "the body came too slowly: it may pause for %v, and take %v in all", s.Patience, requestTime)
		} else if err != nil {
			return refuse(http.StatusBadRequest, "the body broke off: %v", err)
		}
	}
	if max(r.ContentLength, int64(body.Len())) > limit {
		return refuse(http.StatusRequestEntityTooLarge, "the body is too large; the limit here is %s", byteSize(limit))
	}
	r.Body = io.NopCloser(&body)
	// A deadline left standing would end the request's context.
	return http.NewResponseController(w).SetReadDeadline(time.Time{})
}

type impatientReader struct {
	body     io.Reader
	control  *http.ResponseController
	patience time.Duration
	end      time.Time
}

func (r impatientReader) Read(p []byte) (int, error) {
	if err := r.control.SetReadDeadline(time.Now().Add(min(r.patience, time.Until(r.end)))); err != nil {
		return 0, err
	}
	return r.body.Read(p)
}

func byteSize(size int64) string {
	if size >= 1<<20 {
		return fmt.Sprint(size>>20, " MiB")
	}
	return fmt.Sprint(size>>10, " KiB")
}
