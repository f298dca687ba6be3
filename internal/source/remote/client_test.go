package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

func serve(t *testing.T, handler http.HandlerFunc) (string, *remotetest.Faults) {
	faults := remotetest.Wrap(handler)
	server := httptest.NewServer(faults)
	t.Cleanup(server.Close)
	return server.URL, faults
}

// sleepless returns a client that records its waits without making them.
func sleepless(options Options) (*Client, *[]Wait) {
	waits := new([]Wait)
	options.OnWait = func(w Wait) { *waits = append(*waits, w) }
	client := New(options)
	client.sleep = func(context.Context, time.Duration) error { return nil }
	return client, waits
}

func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

func answer(status int, body string, headers ...string) remotetest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Date", "Thu, 01 Jan 2015 00:00:00 GMT") // 1420070400
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestPassingFaultsAreRetriedThenReported(t *testing.T) {
	for name, fault := range map[string]remotetest.Fault{
		"500": remotetest.ServerError, "cut": remotetest.Cut, "429": remotetest.Throttle,
		"no answer": remotetest.Interrupt(func() {}), "short JSON": answer(200, `{"a":`),
	} {
		t.Run(name, func(t *testing.T) {
			address, faults := serve(t, echo)
			client, waits := sleepless(Options{})
			var got struct{ Variables int }
			request := Request{URL: address, Query: &Query{Variables: 7}, Check: func(r *Reply) error { return r.Decode(&got) }}
			faults.At(1, fault)
			if _, err := client.Do(t.Context(), request); err != nil || got.Variables != 7 || len(*waits) != 1 {
				t.Fatalf("got %v, %v after waits %v", got, err, *waits)
			}
			faults.From(1, fault)
			if _, err := client.Do(t.Context(), request); !errors.Is(err, ErrPassing) && !errors.Is(err, ErrThrottled) {
				t.Fatalf("got %v", err)
			}
		})
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	for name, c := range map[string]struct {
		fault remotetest.Fault
		want  time.Duration
	}{
		"GitHub primary":   {answer(403, "", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "1420070999"), 10 * time.Minute},
		"GitHub secondary": {answer(403, "", "Retry-After", "30", "X-RateLimit-Remaining", "9"), 30 * time.Second},
		"GitHub, no time":  {answer(403, "You have exceeded a secondary rate limit", "X-RateLimit-Reset", "1420070999"), time.Minute},
		"GitHub GraphQL":   {answer(200, "RATE_LIMITED", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "1420070409"), 10 * time.Second},
		"GitLab":           {answer(429, "", "RateLimit-Remaining", "0", "RateLimit-Reset", "1420070419"), 20 * time.Second},
		"GitLab, no time":  {answer(429, ""), time.Minute},
		"Jira":             {answer(429, "", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "2015-01-01T00:02Z"), 2 * time.Minute},
		"a date":           {answer(429, "", "Retry-After", "Thu, 01 Jan 2015 00:00:05 GMT"), 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			address, faults := serve(t, echo)
			faults.At(1, c.fault)
			client, waits := sleepless(Options{})
			_, err := client.Do(t.Context(), Request{URL: address, Check: func(r *Reply) error {
				if len(r.Body) > 0 {
					return ErrThrottled
				}
				return nil
			}})
			if err != nil || len(*waits) != 1 || (*waits)[0].For != c.want || !(*waits)[0].Throttled {
				t.Fatalf("got %v after waits %v, want one of %s", err, *waits, c.want)
			}
		})
	}
}

func TestASuccessCanDelayTheNextRequestOnItsQuota(t *testing.T) {
	address, faults := serve(t, echo)
	faults.At(1, answer(200, "", "Retry-After", "600"))
	client, waits := sleepless(Options{})
	for i, quota := range []string{"search", "core", "search"} {
		if _, err := client.Do(t.Context(), Request{URL: address, Quota: quota}); err != nil || len(*waits) != i/2 {
			t.Fatalf("request %d: %v after waits %v", i, err, *waits)
		}
	}
}

func TestRefusalsAndLongLimitsEndAtOnce(t *testing.T) {
	address, faults := serve(t, echo)
	client, waits := sleepless(Options{MaxWait: time.Minute})
	faults.From(1, answer(403, "no\x1b[2J entry"))
	if _, err := client.Do(t.Context(), Request{URL: address}); !HasStatus(err, 403) || strings.Contains(err.Error(), "\x1b") {
		t.Errorf("got %q", err)
	}
	faults.From(1, answer(403, "", "Retry-After", "61"))
	if _, err := client.Do(t.Context(), Request{URL: address}); !errors.Is(err, ErrThrottled) || HasStatus(err, 403) {
		t.Errorf("got %v", err)
	}
	faults.From(1, answer(203, "<html>Sign in"))
	if _, err := client.GetJSON(t.Context(), address, new(int)); !errors.Is(err, ErrNotJSON) || len(*waits) > 0 {
		t.Errorf("got %v after waits %v", err, *waits)
	}
}

func TestRepliesAreBounded(t *testing.T) {
	address, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.Repeat("x", 100))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if _, err := New(Options{MaxBytes: 99}).Do(t.Context(), Request{URL: address}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	client, _ := sleepless(Options{Timeout: 10 * time.Millisecond})
	if _, err := client.Do(t.Context(), Request{URL: address}); !errors.Is(err, ErrPassing) {
		t.Errorf("got %v", err)
	}
	if err := client.Download(t.Context(), Request{URL: address}, nil); !errors.Is(err, ErrPassing) {
		t.Errorf("got %v", err)
	}
}

func TestADownloadIsReadOnceAndWhole(t *testing.T) {
	want := strings.Repeat("From kiln\n", 1000)
	address, faults := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, want) })
	faults.At(1, remotetest.Cut)
	var got strings.Builder
	err := New(Options{MaxBytes: 10}).Download(t.Context(), Request{URL: address}, func(_ *Reply, body *io.SectionReader) error {
		_, err := io.Copy(&got, body)
		return err
	})
	if err != nil || got.String() != want {
		t.Fatalf("got %d bytes, %v", got.Len(), err)
	}
}

func TestLink(t *testing.T) {
	base, _ := url.Parse("https://kiln.example/a/b")
	for header, want := range map[string]string{
		`<https://kiln.example/1>; rel="prev", <https://kiln.example/3?l=a,b>; rel="next"`: "https://kiln.example/3?l=a,b",
		`<c?page=2>; title="x"; REL=next`:                                                  "https://kiln.example/a/c?page=2",
		`</z>; rel="last next"`:                                                            "https://kiln.example/z",
		`<https://kiln.example/1>; rel="prev"`:                                             "",
	} {
		if got := (&Reply{URL: base, Header: http.Header{"Link": {header}}}).Link("next"); got != want {
			t.Errorf("%s: got %q", header, got)
		}
	}
}

func TestJSONThatStopsAnywhereIsAPassingFault(t *testing.T) {
	const whole = `{"items": [{"id": 12, "open": true, "title": "Gl\u00e4ze"}, null], "next": ""}`
	for end := range len(whole) {
		var into struct{ Items []struct{ ID int } }
		if err := (&Reply{Body: []byte(whole[:end])}).Decode(&into); !errors.Is(err, ErrPassing) {
			t.Errorf("%s: got %v", whole[:end], err)
		}
	}
}
