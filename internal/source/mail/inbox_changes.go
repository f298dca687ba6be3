package mail

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/source/git"
)

// streamChanges visits the changes in a span of commits, oldest first, through two git processes.
// The message is valid until visit returns.
func streamChanges(ctx context.Context, dir, span string, visit func(change, []byte) error) error {
	repo := git.Repository{Dir: dir}
	requests, requester := io.Pipe()
	logged := make(chan error, 1)
	go func() {
		logged <- repo.Stream(ctx, nil, func(log io.Reader) error { return requestBlobs(log, requester) },
			"log", "--reverse", "--root", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--no-ext-diff", "--no-textconv",
			"--no-diff-merges", "--no-color", "--format=%H %ct", span, "--")
		_ = requester.Close()
	}()
	err := repo.Stream(ctx, requests, func(replies io.Reader) error {
		defer func() { _ = requests.Close() }()
		return readBlobs(replies, visit)
	}, "cat-file", "--buffer", "--batch=%(objectsize) %(rest)")
	_ = requests.Close()
	return cmp.Or(err, <-logged)
}

// change is a message that a commit adds or deletes.
type change struct {
	previous string // the commit before it; empty at the start of the span
	at       time.Time
	deletes  bool
}

// requestBlobs turns the output of git log --raw into requests for git cat-file, which hands the
// rest of each line back with the blob.
func requestBlobs(log io.Reader, requests io.Writer) error {
	out := bufio.NewWriter(requests)
	previous, commit, at := "-", "-", ""
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		words := strings.Fields(lines.Text())
		if len(words) == 2 {
			previous, commit, at = commit, words[0], words[1]
		}
		if len(words) != 6 || !messagePath.MatchString(words[5]) {
			continue
		}
		switch oldBlob, newBlob, status, path := words[2], words[3], words[4], words[5]; {
		case status != "D":
			fmt.Fprintln(out, newBlob, previous, at, path == "d")
		case len(path) > 1:
			fmt.Fprintln(out, oldBlob, previous, at, true)
		}
	}
	return errors.Join(lines.Err(), out.Flush())
}

func readBlobs(replies io.Reader, visit func(change, []byte) error) error {
	in := bufio.NewReaderSize(replies, 64<<10)
	var raw []byte
	for {
		line, err := in.ReadString('\n')
		if errors.Is(err, io.EOF) && line == "" {
			return nil
		}
		var c change
		var size, at int
		if _, err := fmt.Sscan(line, &size, &c.previous, &at, &c.deletes); err != nil {
			return fmt.Errorf("git has no message where its history names one: %q", line)
		}
		if c.previous = strings.TrimPrefix(c.previous, "-"); at > 0 {
			c.at = time.Unix(int64(at), 0).UTC()
		}
		raw = slices.Grow(raw[:0], min(size, maxMessage))[:min(size, maxMessage)]
		if _, err := io.ReadFull(in, raw); err != nil {
			return err
		}
		if _, err := in.Discard(size - len(raw) + 1); err != nil {
			return err
		}
		if err := visit(c, raw); err != nil {
			return err
		}
	}
}
