package cli

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
)

// showProgress draws a line on a terminal until done is called. In a pipe it tells of waits only.
func (a *app) showProgress() (show func(whodid.Progress), done func()) {
	if !isTerminal(a.messages) {
		return func(p whodid.Progress) {
			if p.Status != "" {
				fmt.Fprintln(a.messages, printable(p.Source.Location+": "+p.Status))
			}
		}, func() {}
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(a.messages), progressbar.OptionSpinnerType(14),
		progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(80*time.Millisecond))
	return func(p whodid.Progress) { bar.Describe(printable(describeProgress(p))) }, func() { _ = bar.Finish() }
}

func describeProgress(p whodid.Progress) string {
	if p.Source.Location == "" {
		return "Working out who is who"
	}
	name := path.Base(strings.TrimSuffix(p.Source.Location, "/*")) // which ends a group's
	if p.Status != "" {
		return name + ": " + p.Status
	}
	return name + ": " + readCount(p.Source, p.Activities)
}

func readCount(source whodid.Source, activities int) string {
	switch source.Kind {
	case "git":
		return english.Count(activities, "commit", "commits")
	case "mail":
		return english.Count(activities, "message", "messages")
	}
	return english.Count(activities, "record", "records")
}
