package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// lockPrefix begins the name of each lock's file, which lies beside the database while it is held.
func (e sqlite) lockPrefix() (string, error) {
	path, err := filepath.EvalSymlinks(e.path)
	return path + "-lock.", err
}

func (e sqlite) tryFile(name string) (release func(), err error) {
	prefix, err := e.lockPrefix()
	if err != nil {
		return nil, err
	}
	for {
		file := flock.New(prefix + name)
		if locked, err := file.TryLock(); err != nil {
			return nil, err
		} else if !locked {
			return nil, ErrLocked
		}
		opened, err := file.Stat()
		if err != nil {
			return nil, errors.Join(err, file.Unlock())
		}
		// The holder before may have removed the file between our opening and locking it.
		if named, err := os.Stat(file.Path()); err == nil && os.SameFile(opened, named) {
			return func() { _, _ = os.Remove(file.Path()), file.Unlock() }, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}

func (e sqlite) tryLock(_ context.Context, _ *Store, lock Lock, _ func(error)) (func(), error) {
	return e.tryFile(strconv.Itoa(int(lock)))
}

// heldLocks also clears away the files of holders that were killed.
func (e sqlite) heldLocks(context.Context, *Store) ([]Lock, error) {
	prefix, err := e.lockPrefix()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Dir(prefix))
	var held []Lock
	for _, entry := range entries {
		name, ours := strings.CutPrefix(entry.Name(), filepath.Base(prefix))
		lock, err := strconv.ParseInt(name, 10, 32)
		if !ours || err != nil {
			continue
		}
		switch release, err := e.tryFile(name); {
		case errors.Is(err, ErrLocked):
			held = append(held, Lock(lock))
		case err != nil:
			return nil, err
		default:
			release()
		}
	}
	return held, err
}

// awaitTurn is a turnstile. SQLite's waiters only poll, so without one a collection that begins
// each transaction right after the last would keep a curator out until it ends.
func (e sqlite) awaitTurn(ctx context.Context) (begun func(), err error) {
	err = whileLocked(ctx, 2*time.Millisecond, func() (err error) {
		begun, err = e.tryFile("turn")
		return err
	})
	return begun, err
}
