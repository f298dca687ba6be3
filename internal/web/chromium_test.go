package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/whodid/whodid/internal/testenv"
)

// tab is headless Chromium on a site. The test fails if a page throws, breaks its content security
// policy, or asks another host for anything.
type tab struct {
	site
	ctx context.Context
}

func (s site) browse() tab {
	s.t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		testenv.Skip(s.t, "chromium on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.WSURLReadTimeout(time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	var mu sync.Mutex
	var faults []string
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		if fault := s.faultIn(event); fault != "" {
			faults = append(faults, fault)
		}
	}))
	s.t.Cleanup(func() {
		closeTab()
		quit()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		equal(s.t, "faults in the browser", faults, nil)
	})
	return tab{s, ctx}
}

func (s site) faultIn(event any) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("%+v", e.ExceptionDetails.Exception)
	case *cdplog.EventEntryAdded:
		if e.Entry.Source == "security" {
			return e.Entry.Text
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, s.URL+"/") {
			return "a request for " + e.Request.URL
		}
	}
	return ""
}

type step = chromedp.Action[chromedp.Void]

func (b tab) do(steps ...step) {
	b.t.Helper()
	testenv.Must(b.t, chromedp.Do(b.ctx, steps...))
}

// load waits for the page that some steps lead to.
func (b tab) load(steps ...step) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, steps...)
	testenv.Must(b.t, err)
}

func (b tab) open(path string) { b.t.Helper(); b.do(chromedp.Navigate(b.URL + path)) }
func (b tab) press(key string) { b.t.Helper(); b.load(chromedp.KeyEvent(key)) }

func (b tab) click(selector string) {
	b.t.Helper()
	if len(b.texts(selector)) == 0 {
		b.t.Fatalf("there is no %s in:\n%s", selector, b.evaluate[string]("document.body.innerText"))
	}
	b.load(chromedp.Click(chromedp.CSS(selector)))
}

func (b tab) evaluate[T any](expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	testenv.Must(b.t, err)
	return value
}

// texts returns what each element that fits a selector says.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	return b.evaluate[[]string](fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent.trim())", selector))
}

func (b tab) says(parts ...string) {
	b.t.Helper()
	contains(b.t, b.evaluate[string]("document.body.innerText"), parts...)
}

// await waits until the elements that fit a selector say exactly this.
func (b tab) await(selector string, want ...string) {
	b.t.Helper()
	for end := time.Now().Add(time.Minute); !slices.Equal(b.texts(selector), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			b.t.Fatalf("%s says %q, want %q", selector, b.texts(selector), want)
		}
	}
}

func (b tab) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	testenv.Must(b.t, err)
}

func (b tab) disableScript() {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	testenv.Must(b.t, err)
}
