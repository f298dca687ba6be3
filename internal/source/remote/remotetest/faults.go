// Package remotetest makes fake services fail as real ones do.
package remotetest

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
)

// Fault answers a request in the place of the healthy handler.
type Fault func(w http.ResponseWriter, r *http.Request, healthy http.Handler)

// Status answers with a status and lets the client try again at once.
func Status(status int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "0")
		http.Error(w, http.StatusText(status), status)
	}
}

// The usual faults. None makes a client sleep.
var (
	ServerError = Status(http.StatusInternalServerError)
	Throttle    = Status(http.StatusTooManyRequests)
)

// Cut sends half of the healthy reply and closes the connection.
func Cut(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
	whole := httptest.NewRecorder()
	healthy.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()+1))
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

// Interrupt calls stop, which may kill the client or cancel its context, and never answers.
func Interrupt(stop func()) Fault {
	return func(http.ResponseWriter, *http.Request, http.Handler) {
		stop()
		panic(http.ErrAbortHandler)
	}
}

// Faults is a handler that counts requests and fails chosen ones.
type Faults struct {
	healthy http.Handler

	mutex       sync.Mutex
	requests    int
	first, last int
	fault       Fault
}

// Wrap returns a handler that is healthy until told otherwise.
func Wrap(healthy http.Handler) *Faults { return &Faults{healthy: healthy} }

// At fails the nth request from now, counted from 1. A client's retry then succeeds.
func (f *Faults) At(n int, fault Fault) { f.plan(n, n, fault) }

// From fails the nth request from now and all later ones, so that a client gives up.
func (f *Faults) From(n int, fault Fault) { f.plan(n, 1<<30, fault) }

// Heal ends all faults.
func (f *Faults) Heal() { f.plan(0, 0, nil) }

// Requests counts the requests since the last call of At, From or Heal.
func (f *Faults) Requests() int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.requests
}

func (f *Faults) plan(first, last int, fault Fault) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.requests, f.first, f.last, f.fault = 0, first, last, fault
}

var handovers atomic.Int64

// HandOver orders a test's edits of a fake server before the requests of a process that it starts
// next. The race detector cannot see that order by itself.
func HandOver() { handovers.Add(1) }

func (f *Faults) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handovers.Load()
	f.mutex.Lock()
	f.requests++
	fault, due := f.fault, f.first <= f.requests && f.requests <= f.last
	f.mutex.Unlock()
	if due {
		fault(w, r, f.healthy)
	} else {
		f.healthy.ServeHTTP(w, r)
	}
}
