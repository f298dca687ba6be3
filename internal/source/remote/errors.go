package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// The kinds of failure that callers tell apart.
var (
	ErrPassing   = errors.New("service fault")
	ErrThrottled = errors.New("rate limit reached")
	ErrTooLarge  = errors.New("the reply is too large")
	ErrNotJSON   = errors.New("the reply is not JSON")
)

// StatusError is a reply with a status outside 2xx.
type StatusError struct {
	Status int
	Header http.Header
	Body   string // its beginning, on one line, without the token
}

func (e *StatusError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", e.Status, http.StatusText(e.Status)))
	if e.Body == "" || strings.HasPrefix(e.Body, "<") {
		return status
	}
	return fmt.Sprintf("%s: %.300s", status, e.Body)
}

// Is reports whether the status means ErrThrottled or ErrPassing.
func (e *StatusError) Is(target error) bool {
	switch target {
	case ErrThrottled:
		return e.throttled()
	case ErrPassing:
		return e.Status == http.StatusRequestTimeout || e.Status >= 500 && e.Status != http.StatusNotImplemented
	}
	return false
}

// throttled also knows GitHub's limits, which may answer 403 and say so only in the body.
func (e *StatusError) throttled() bool {
	if e.Status != http.StatusForbidden {
		return e.Status == http.StatusTooManyRequests
	}
	wait, _ := retryAfter(e.Header)
	return wait > 0 || usedUp(e.Header) || strings.Contains(strings.ToLower(e.Body), "rate limit")
}

// HasStatus reports whether err is a reply with one of the statuses. A rate limit never is, so that
// it cannot pass for a refusal.
func HasStatus(err error, statuses ...int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && !status.throttled() && slices.Contains(statuses, status.Status)
}

func (c *Client) statusError(response *http.Response) error {
	// The status says enough if the body breaks off.
	start, _ := io.ReadAll(io.LimitReader(response.Body, 8<<10))
	words := strings.FieldsFunc(strings.ToValidUTF8(string(start), " "), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsPrint(r)
	})
	body := c.options.Credential.redact(strings.Join(words, " "))
	return &StatusError{Status: response.StatusCode, Header: response.Header, Body: body}
}

// transportError marks a failure to get a reply as passing, unless trying again cannot help.
func transportError(err error) error {
	err = withoutURL(err)
	var certificate *tls.CertificateVerificationError
	var lookup *net.DNSError
	if errors.Is(err, errClearText) || errors.Is(err, errElsewhere) || errors.Is(err, http.ErrSchemeMismatch) ||
		errors.As(err, &certificate) || errors.As(err, &lookup) && lookup.IsNotFound {
		return err
	}
	return fmt.Errorf("%w: %w", ErrPassing, err)
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("%w: over %g MiB", ErrTooLarge, float64(limit)/(1<<20))
}

// requestError names the request that failed. A server can echo a token anywhere, even in a
// redirect, so the whole text is redacted.
type requestError struct {
	text  string
	cause error
}

func (e *requestError) Error() string { return e.text }
func (e *requestError) Unwrap() error { return e.cause }

func (c *Client) failed(request Request, err error) error {
	place := "request"
	if address, parseErr := url.Parse(request.URL); parseErr == nil {
		place = address.Scheme + "://" + address.Host + address.EscapedPath()
	}
	return &requestError{c.options.Credential.redact(place + ": " + err.Error()), err}
}
