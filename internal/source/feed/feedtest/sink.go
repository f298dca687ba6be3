// Package feedtest runs collectors without a database.
package feedtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote/remotetest"
	"github.com/whodid/whodid/internal/testenv"
)

// Sink keeps the latest of what collectors emit.
type Sink struct {
	Activities map[string]record.Activity // by ref, less its system and a fake server's host, as in "GitlabIssue:7"
	Accounts   map[string]record.Account  // by key
	Cursor     string
	Complete   bool // as the last batch said
	Notes      []string
}

// NewSink returns an empty Sink.
func NewSink() *Sink {
	return &Sink{Activities: map[string]record.Activity{}, Accounts: map[string]record.Account{}}
}

// loopback is the host of a fake server in a ref.
var loopback = regexp.MustCompile(`:127\.0\.0\.1:[^:]+`)

// Run collects from the sink's cursor.
func (s *Sink) Run(ctx context.Context, collector record.Collector) error {
	s.Notes = nil
	return collector.Collect(ctx, s.Cursor, func(batch record.Batch) error {
		for _, activity := range batch.Activities {
			_, short, _ := strings.Cut(loopback.ReplaceAllString(activity.Ref, ""), ":")
			s.Activities[short] = activity
		}
		for _, account := range batch.Accounts {
			account.SeenAt = time.Time{}
			s.Accounts[account.Key.Key] = account
		}
		if batch.Cursor != "" {
			s.Cursor = batch.Cursor
		}
		s.Complete, s.Notes = batch.Complete, append(s.Notes, batch.Notes...)
		return nil
	})
}

// Collect is Run for a run that must succeed.
func (s *Sink) Collect(t *testing.T, collector record.Collector) *Sink {
	t.Helper()
	testenv.Must(t, s.Run(t.Context(), collector))
	return s
}

// WantRoles checks activities' roles, each given as sorted words such as "author=1 merger=2".
func (s *Sink) WantRoles(t *testing.T, want map[string]string) {
	t.Helper()
	for ref, roles := range want {
		activity, found := s.Activities[ref]
		words := map[string]bool{}
		for _, role := range activity.Roles {
			words[string(role.Name)+"="+role.Account.Key] = true
		}
		if got := strings.Join(slices.Sorted(maps.Keys(words)), " "); !found || got != roles {
			t.Errorf("%s (found: %t) has roles %q, want %q", ref, found, got, roles)
		}
	}
}

// Diff compares the records of two sinks.
func (s *Sink) Diff(other *Sink) string {
	return cmp.Diff(s.Activities, other.Activities) + cmp.Diff(s.Accounts, other.Accounts)
}

// CheckResumes breaks a run at each request in each way, and checks that the next run makes it whole.
func CheckResumes(t *testing.T, faults *remotetest.Faults, collector record.Collector) {
	faults.Heal()
	clean := NewSink().Collect(t, collector)
	for n := range faults.Requests() {
		ctx, cancel := context.WithCancel(t.Context())
		for name, plan := range map[string]func(int){
			"500":       func(n int) { faults.From(n, remotetest.ServerError) },
			"cut":       func(n int) { faults.From(n, remotetest.Cut) },
			"throttle":  func(n int) { faults.At(n, remotetest.Throttle) },
			"interrupt": func(n int) { faults.From(n, remotetest.Interrupt(cancel)) },
		} {
			plan(n + 1)
			sink, runCtx := NewSink(), t.Context()
			if name == "interrupt" {
				runCtx = ctx
			}
			if err := sink.Run(runCtx, collector); (err == nil) != (name == "throttle") {
				t.Fatalf("%s at request %d: %v", name, n+1, err)
			}
			faults.Heal()
			if diff := clean.Diff(sink.Collect(t, collector)); diff != "" {
				t.Fatalf("after a %s at request %d:\n%s", name, n+1, diff)
			}
		}
		cancel()
	}
}

// Recorded reads a file of JSON values from the corpus, and skips the test without one.
func Recorded[T any](t *testing.T, name string) []T {
	t.Helper()
	data, err := os.ReadFile(testenv.Corpus(t, name))
	testenv.Must(t, err)
	var values []T
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value T
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
}
