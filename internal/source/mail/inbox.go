package mail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/git"
	"github.com/whodid/whodid/internal/source/remote"
)

// epoch is one git repository of an inbox.
type epoch struct {
	number int
	dir    string
}

// localEpochs finds N.git in a folder or in its git/, oldest first. Without any, the folder is one.
func localEpochs(path string) (epochs []epoch) {
	for _, folder := range []string{filepath.Join(path, "git"), path} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			digits, isGit := strings.CutSuffix(entry.Name(), ".git")
			if number, err := strconv.Atoi(digits); isGit && err == nil {
				epochs = append(epochs, epoch{number, filepath.Join(folder, entry.Name())})
			}
		}
		if len(epochs) > 0 {
			slices.SortFunc(epochs, func(a, b epoch) int { return a.number - b.number })
			return epochs
		}
	}
	return []epoch{{dir: path}}
}

// messagePath is where an inbox keeps a message: "m" in v2, with "d" for one that is deleted, and
// the hash of its Message-ID in v1.
var messagePath = regexp.MustCompile(`^(m|d|[0-9a-f]{2}/[0-9a-f]{38})$`)

// isInbox reports whether a path is a public-inbox: a folder of epochs, one epoch or a v1 repository.
func isInbox(ctx context.Context, path string) bool {
	dir := localEpochs(path)[0].dir
	if !isRepository(dir) {
		return false
	}
	listing, err := gitOutput(ctx, dir, "ls-tree", "--name-only", "HEAD")
	names := strings.Fields(listing)
	if err != nil || len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return len(name) > 2 }) {
		return false
	}
	first, err := gitOutput(ctx, dir, "ls-tree", "-r", "--name-only", "HEAD", "--", names[0])
	first, _, _ = strings.Cut(first, "\n")
	return err == nil && messagePath.MatchString(first)
}

func isRepository(dir string) bool {
	_, bare := os.Stat(filepath.Join(dir, "HEAD"))
	_, checkedOut := os.Stat(filepath.Join(dir, ".git"))
	return bare == nil || checkedOut == nil
}

var errNoInbox = errors.New("no public-inbox can be cloned from there")

// readInbox clones each epoch that the server has, or else its one v1 repository.
func (s *Site) readInbox(r *run) error {
	clones := git.Cache{Dir: s.CacheDir, WithFiles: true}
	var epochs []epoch
	for number := 0; ; number++ {
		address := s.base.JoinPath("git", strconv.Itoa(number)+".git").String()
		found, err := s.hasRepository(r.ctx, address)
		if !found && err == nil && number == 0 {
			address = strings.TrimSuffix(s.base.String(), "/")
			found, err = s.hasRepository(r.ctx, address)
		}
		if err != nil {
			return err
		}
		if !found {
			break
		}
		clone, release, err := clones.Fetch(r.ctx, address)
		if err != nil {
			return err
		}
		defer release()
		epochs = append(epochs, epoch{number, clone.Dir})
	}
	if len(epochs) == 0 || !isInbox(r.ctx, epochs[0].dir) {
		return fmt.Errorf("%s: %w", s.base, errNoInbox)
	}
	return r.readEpochs(epochs)
}

// hasRepository asks as git would. Web pages, which some servers give for any path, are no answer.
func (s *Site) hasRepository(ctx context.Context, address string) (bool, error) {
	reply, err := s.Client.Do(ctx, remote.Request{URL: address + "/info/refs?service=git-upload-pack"})
	if remote.HasStatus(err, http.StatusNotFound, http.StatusGone) || s.format == "" && remote.HasStatus(err, http.StatusForbidden) {
		return false, nil
	}
	return err == nil && !strings.HasPrefix(http.DetectContentType(reply.Body), "text/html"), err
}

// readEpochs reads what is new in each epoch. If history was rewritten to purge a message, it reads
// everything again, which withdraws whatever is gone.
func (r *run) readEpochs(epochs []epoch) error {
	tips := make([]string, len(epochs))
	rewritten := false
	for i, e := range epochs {
		tip, err := gitOutput(r.ctx, e.dir, "rev-list", "--max-count=1", "--ignore-missing", "HEAD")
		if err != nil {
			return err
		}
		tips[i] = tip
		if last := r.Epochs[e.number]; last != "" && last != tip {
			_, err = gitOutput(r.ctx, e.dir, "merge-base", "--is-ancestor", last, tip)
			rewritten = rewritten || err != nil // or the commit is gone
		}
	}
	// The cursor stays until such a run is whole, because only a whole run tells what is gone.
	read := r.Epochs
	if rewritten {
		read = map[int]string{}
	}
	for i, e := range epochs {
		if tips[i] == "" || tips[i] == read[e.number] {
			continue
		}
		if err := r.readEpoch(e, tips[i], read); err != nil {
			return err
		}
	}
	r.Epochs, r.batch.Complete = read, rewritten
	return nil
}

// readEpoch streams the changes after the commit in read, and moves that along.
func (r *run) readEpoch(e epoch, tip string, read map[int]string) error {
	span := tip
	if last := read[e.number]; last != "" {
		span = last + ".." + tip
	}
	err := streamChanges(r.ctx, e.dir, span, func(c change, raw []byte) error {
		if c.previous != "" {
			read[e.number] = c.previous
		}
		origin := Origin{Archive: record.InboxArchive, At: c.at}
		switch {
		case len(bytes.TrimSpace(raw)) == 0: // what a purge leaves
			return nil
		case c.deletes:
			return r.delete(Parse(raw, origin).Ref)
		}
		return r.add(raw, origin, len(raw) == maxMessage)
	})
	if err == nil {
		read[e.number] = tip
	}
	return err
}

func gitOutput(ctx context.Context, dir string, args ...string) (string, error) {
	output, err := git.Repository{Dir: dir}.Output(ctx, nil, args...)
	return strings.TrimSpace(output), err
}
