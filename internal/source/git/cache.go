package git

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Cache keeps bare clones, with branches and tags only.
type Cache struct {
	Dir string
	Env []string // added to git's environment; the place for a credential
	// WithFiles clones file contents too. Otherwise, where the server allows it, git fetches each
	// file when it is read.
	WithFiles bool
}

// Reach fails unless there is a repository at a URL that git may read.
func (c Cache) Reach(ctx context.Context, location string) error {
	// Otherwise git would read the configuration of whatever repository is around the working directory.
	_, err := Repository{Env: append(slices.Clone(c.Env), "GIT_DIR="+os.DevNull), ours: true}.Output(ctx, nil, "ls-remote", "--", location, "HEAD")
	return err
}

// Fetch brings the clone of a URL up to date. It is the caller's alone until it calls release.
func (c Cache) Fetch(ctx context.Context, location string) (repo Repository, release func(), err error) {
	dir, err := filepath.Abs(filepath.Join(c.Dir, fmt.Sprintf("%.16x.git", sha256.Sum256([]byte(location)))))
	if err != nil {
		return Repository{}, nil, err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return Repository{}, nil, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return Repository{}, nil, err
	}
	release = func() { _ = lock.Unlock() }
	// Without GIT_DIR, git would take a damaged clone for a folder of whatever repository lies above it.
	repo = Repository{Dir: dir, Env: append(slices.Clip(c.Env), "GIT_DIR="+dir), ours: true}
	if _, err = os.Stat(filepath.Join(dir, "HEAD")); err == nil {
		err = repo.fetch(ctx)
	} else {
		err = c.clone(ctx, location, dir)
	}
	if err != nil {
		release()
		return Repository{}, nil, err
	}
	return repo, release, nil
}

// clone gives the directory its name only when it is whole.
func (c Cache) clone(ctx context.Context, location, dir string) error {
	// The git of a whodid that was killed may still be writing its folder, so each clone has its own.
	entries, err := os.ReadDir(filepath.Dir(dir))
	if err != nil {
		return err
	}
	name := filepath.Base(dir)
	for _, entry := range entries {
		if entry.Name() == name || strings.HasPrefix(entry.Name(), name+".part") {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(dir), entry.Name()))
		}
	}
	partial := dir + ".part" + rand.Text()
	filter := "--filter=blob:none"
	if c.WithFiles {
		filter = "--no-filter"
	}
	_, err = Repository{Env: c.Env, ours: true}.Output(ctx, nil, "-c", "clone.defaultRemoteName=origin", "clone", "--quiet", "--bare", filter, "--", location, partial)
	if err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// removeStaleLocks clears what a git that was killed left in a clone, since git never does.
func (r Repository) removeStaleLocks() error {
	return filepath.WalkDir(r.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (strings.HasSuffix(path, ".lock") || entry.Name() == "packed-refs.new") {
			return os.RemoveAll(path)
		}
		return err
	})
}

func (r Repository) fetch(ctx context.Context) error {
	if err := r.removeStaleLocks(); err != nil {
		return err
	}
	// Housekeeping must end while the clone is still ours alone.
	_, err := r.Output(ctx, nil, "-c", "gc.autoDetach=false", "fetch", "--quiet", "--prune", "--update-shallow", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	if err != nil {
		return err
	}
	// The mailmap is read at HEAD, so follow a change of the default branch.
	heads, err := r.Output(ctx, nil, "ls-remote", "--symref", "origin", "HEAD")
	if branch, ok := strings.CutPrefix(heads, "ref: refs/heads/"); ok && err == nil {
		branch, _, _ = strings.Cut(branch, "\t")
		_, err = r.Output(ctx, nil, "symbolic-ref", "HEAD", "refs/heads/"+branch)
	}
	return err
}
