package mail

import (
	"context"
	"io"
	"os/exec"
	"strings"
)

func gitOutput(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
	return strings.TrimSpace(string(out)), err
}

func streamChanges(ctx context.Context, dir, span string, visit func(change, []byte) error) error {
	log, _ := gitOutput(ctx, dir, "log", "--reverse", "--root", "--raw", "--no-abbrev", "--no-renames", "--format=%H %ct", span)
	r, w := io.Pipe()
	go func() { w.CloseWithError(requestBlobs(strings.NewReader(log), w)) }()
	c := exec.CommandContext(ctx, "git", "-C", dir, "cat-file", "--batch=%(objectsize) %(rest)")
	c.Stdin = r
	out, _ := c.Output()
	return readBlobs(strings.NewReader(string(out)), visit)
}
