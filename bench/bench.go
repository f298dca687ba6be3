package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/testenv"
)

// bench is what the measurements share.
type bench struct {
	scratch  string // a directory that is removed at the end
	binary   string
	postgres *testenv.Server
	files    int
	missed   int
}

func (b *bench) close() (err error) {
	if b.postgres != nil {
		err = b.postgres.Stop()
	}
	return errors.Join(err, os.RemoveAll(b.scratch))
}

// atMost and atLeast print a figure beside its target, and count a miss.
func (b *bench) atMost(what string, measured, limit float64) {
	b.verdict(what, measured, "at most", limit, measured <= limit)
}

func (b *bench) atLeast(what string, measured, limit float64) {
	b.verdict(what, measured, "at least", limit, measured >= limit)
}

func (b *bench) verdict(what string, measured float64, relation string, limit float64, met bool) {
	word := "ok"
	if !met {
		word, b.missed = "MISSED", b.missed+1
	}
	fmt.Printf("  %-7s%s: %.4g (%s %g)\n", word, what, measured, relation, limit)
}

// fail counts a figure that could not be measured as a miss.
func (b *bench) fail(what string, err error) {
	b.missed++
	fmt.Printf("  FAILED %s: %v\n", what, err)
}

// corpus returns a path in the recorded data.
func corpus(path ...string) (string, error) {
	root := os.Getenv("WHODID_CORPUS")
	if root == "" {
		return "", errors.New("set WHODID_CORPUS to the directory of the recorded data")
	}
	return filepath.Join(append([]string{root}, path...)...), nil
}

// history returns a repository of the corpus.
func history(name string) (string, error) {
	root, err := corpus()
	if err != nil {
		return "", err
	}
	return testenv.UnpackHistory(root, name, testenv.HistoryDir)
}

// newSQLite returns the location of a new SQLite database.
func (b *bench) newSQLite() string {
	b.files++
	return filepath.Join(b.scratch, fmt.Sprintf("%d.db", b.files))
}

// newPostgres returns the URL of a new database, on a server with PostgreSQL's default settings.
func (b *bench) newPostgres() (url string, err error) {
	if b.postgres == nil {
		if b.postgres, err = testenv.StartServer(true); err != nil {
			return "", err
		}
	}
	return b.postgres.NewDatabase()
}

// whodid returns a command of the whodid binary, which it builds the first time.
func (b *bench) whodid(ctx context.Context, args ...string) *exec.Cmd {
	var failure error
	if b.binary == "" {
		b.binary = filepath.Join(b.scratch, "whodid")
		_, failure = timed(exec.CommandContext(ctx, "go", "build", "-o", b.binary, "github.com/whodid/whodid/cmd/whodid"))
	}
	cmd := exec.CommandContext(ctx, b.binary, args...)
	cmd.Err = cmp.Or(failure, cmd.Err)
	return cmd
}

// cost is what a process took.
type cost struct {
	wall time.Duration
	mib  float64 // the peak resident memory of it or its largest child
}

// timed runs a command. Its output is thrown away unless Stdout is set.
func timed(cmd *exec.Cmd) (cost, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w: %s", cmd, err, complaint.Bytes())
	}
	return cost{time.Since(start), peakMiB(cmd.ProcessState)}, nil
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
