package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	defaultAttempts = 5
	firstBackOff    = 100 * time.Millisecond // then four times as long each time
	maxThrottles    = 8
	blindWait       = time.Minute // what GitHub asks for when a limit names no time; then doubled
)

// Wait is a pause that the client is about to make.
type Wait struct {
	Host      string
	For       time.Duration
	Throttled bool // for a rate limit, not after a fault
}

func (w Wait) String() string {
	if w.Throttled {
		return fmt.Sprintf("%s: rate limit reached, waiting %s", w.Host, w.For.Round(time.Second))
	}
	return fmt.Sprintf("%s: request failed, trying again in %s", w.Host, w.For.Round(100*time.Millisecond))
}

func (c *Client) retry(ctx context.Context, request Request, attempt func() (*Reply, error)) (*Reply, error) {
	if wait := c.owed(request.Quota); wait > 0 {
		if err := c.pause(ctx, request, wait, ErrThrottled); err != nil {
			return nil, c.failed(request, err)
		}
	}
	for faults, throttles := 0, 0; ; {
		reply, err := attempt()
		var header http.Header
		if reply != nil {
			header = reply.Header
		}
		wait, named := namedWait(header)
		switch {
		case err == nil:
			c.owe(request.Quota, wait)
			return reply, nil
		case ctx.Err() != nil:
			return nil, c.failed(request, ctx.Err())
		case errors.Is(err, ErrThrottled) && throttles < maxThrottles:
			if !named {
				wait = blindWait << min(throttles, 4)
			}
			throttles++
		case errors.Is(err, ErrPassing) && faults+1 < cmp.Or(request.Attempts, defaultAttempts):
			if !named {
				wait = firstBackOff << (2 * faults)
				wait += rand.N(wait / 4)
			}
			faults++
		default:
			return nil, c.failed(request, err)
		}
		if err := c.pause(ctx, request, wait, err); err != nil {
			return nil, c.failed(request, err)
		}
	}
}

func (c *Client) pause(ctx context.Context, request Request, wait time.Duration, cause error) error {
	if wait > c.options.MaxWait {
		return fmt.Errorf("%w; try again in %s", cause, wait.Round(time.Second))
	}
	if address, err := url.Parse(request.URL); err == nil && c.options.OnWait != nil {
		c.options.OnWait(Wait{Host: address.Host, For: wait, Throttled: errors.Is(cause, ErrThrottled)})
	}
	return c.sleep(ctx, wait)
}

// owe notes a wait that a successful reply asked for: GitHub and GitLab by a used-up quota, Azure
// DevOps by Retry-After. It is served only if another request follows.
func (c *Client) owe(quota string, wait time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if resume := time.Now().Add(wait); resume.After(c.resumes[quota]) {
		c.resumes[quota] = resume
	}
}

func (c *Client) owed(quota string) time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return time.Until(c.resumes[quota])
}

// namedWait reads how long a reply asks its client to stay away.
func namedWait(header http.Header) (time.Duration, bool) {
	if wait, ok := retryAfter(header); ok {
		return wait, true
	}
	if !usedUp(header) {
		return 0, false
	}
	reset := cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("RateLimit-Reset"))
	if seconds, err := strconv.ParseInt(reset, 10, 64); err == nil {
		// The quota returns at some point within the named second.
		return until(header, time.Unix(seconds+1, 0)), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} { // Jira Cloud
		if at, err := time.Parse(layout, reset); err == nil {
			return until(header, at), true
		}
	}
	return 0, false
}

func retryAfter(header http.Header) (time.Duration, bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(value); err == nil {
		return until(header, at), true
	}
	return 0, false
}

func usedUp(header http.Header) bool {
	return cmp.Or(header.Get("X-RateLimit-Remaining"), header.Get("RateLimit-Remaining")) == "0"
}

func until(header http.Header, at time.Time) time.Duration {
	return max(at.Sub(ServerTime(header)), 0)
}

// ServerTime is when a reply was made by the server's own clock, which ours may differ from.
func ServerTime(header http.Header) time.Time {
	if at, err := http.ParseTime(header.Get("Date")); err == nil {
		return at
	}
	return time.Now().UTC()
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
