package mail

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Files is an mbox, a single message, a Maildir, or a folder with any of them in it.
type Files struct {
	root string
}

// NewFiles returns the collector for a path.
func NewFiles(path string) *Files { return &Files{root: path} }

// looseMark stands for all the files of one message each that were read, in a fixed size. If the
// files that are not newer than At still add up to Sum, only newer ones need reading.
type looseMark struct {
	At  time.Time `json:"at"`
	Sum uint64    `json:"sum"`
}

func (m *looseMark) add(file fs.FileInfo) {
	if !file.ModTime().After(m.At) {
		name, _, _ := strings.Cut(file.Name(), ":2,") // a Maildir keeps flags after this
		hash := fnv.New64a()
		fmt.Fprint(hash, name, file.Size(), file.ModTime().UnixNano())
		m.Sum += hash.Sum64()
	}
}

// Collect implements record.Collector.
func (f *Files) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	return collect(ctx, cursor, emit, f.read)
}

func (f *Files) read(r *run) error {
	var mboxes []string
	loose, known := false, looseMark{At: r.Loose.At}
	err := walk(f.root, func(path string, file fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return r.attempt(path, err)
		case isLoose(path):
			loose = true
			known.add(file)
		default:
			mboxes = append(mboxes, path)
		}
		return r.stopped()
	})
	if err != nil {
		return err
	}
	slices.Sort(mboxes)
	for _, path := range mboxes {
		if err := r.attempt(path, f.readFile(r, path)); err != nil {
			return err
		}
	}
	if loose {
		return f.readLoose(r, known.Sum == r.Loose.Sum)
	}
	if len(r.Volumes) == 0 && len(r.failures) == 0 && !isMaildir(f.root) {
		return fmt.Errorf("%s holds no mail: expected an mbox (plain or gzipped), a Maildir, .eml files or a folder of those", f.root)
	}
	return nil
}

// readFile reads an mbox, or a message that was saved under any name.
func (f *Files) readFile(r *run, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	name := record.Text(filepath.ToSlash(strings.TrimPrefix(path, f.root)))
	version := fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
	if v := r.Volumes[name]; v != nil && v.Version == version {
		return nil
	}
	switch sniff(path) {
	case notMail:
		r.count(flawNotMail, path)
		return nil
	case oneMessage:
		err = readMessageFile(r, path)
	case manyMessages:
		err = r.readMbox(io.NewSectionReader(file, 0, info.Size()), r.volume(name), Origin{Archive: mboxFormat})
	}
	if err == nil {
		r.volume(name).Version = version
	}
	return err
}

func (f *Files) readLoose(r *run, onlyNewer bool) error {
	mark := looseMark{At: time.Now()}
	err := walk(f.root, func(path string, file fs.FileInfo, listErr error) error {
		if listErr != nil || !isLoose(path) {
			return r.stopped() // the first walk has reported it
		}
		if !onlyNewer || file.ModTime().After(r.Loose.At) {
			if err := readMessageFile(r, path); err != nil {
				return r.attempt(path, err)
			}
		}
		mark.add(file)
		return r.stopped()
	})
	if err == nil {
		r.Loose = mark
	}
	return err
}

func readMessageFile(r *run, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	in, err := unpack(file, 4096)
	if err != nil {
		return err
	}
	raw, err := io.ReadAll(io.LimitReader(in, maxMessage))
	if err != nil {
		return err
	}
	if len(raw) == 0 {
		r.count(flawNotMail, path)
		return nil
	}
	return r.add(raw, Origin{Archive: maildirFormat}, len(raw) == maxMessage)
}

type fileFormat int

const (
	notMail fileFormat = iota
	oneMessage
	manyMessages
)

// sniff tells a file's format by its first lines. One that cannot be read counts as an mbox, so
// that reading it reports why.
func sniff(path string) fileFormat {
	file, err := os.Open(path)
	if err != nil {
		return manyMessages
	}
	defer func() { _ = file.Close() }()
	in, err := unpack(file, 16<<10)
	if err == nil {
		_, err = preamble(in)
	}
	if !errors.Is(err, errNotMbox) {
		return manyMessages
	}
	start, _ := in.Peek(in.Size())
	if h, _ := splitMessage(trimStart(start)); h.isMail() {
		return oneMessage
	}
	return notMail
}

// HoldsMail reports whether a path is, or has somewhere in it, a file that Files reads.
func HoldsMail(path string) bool {
	const mostFiles = 2000 // looked at before giving up
	found, left := isMaildir(path), mostFiles
	_ = walk(path, func(path string, file fs.FileInfo, err error) error {
		found = found || err == nil && file.Size() > 0 && sniff(path) != notMail
		if left--; found || left == 0 {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// isLoose reports whether a path names a file that holds one message.
func isLoose(path string) bool {
	folder := filepath.Base(filepath.Dir(path))
	return strings.EqualFold(filepath.Ext(path), ".eml") ||
		(folder == "cur" || folder == "new") && isMaildir(filepath.Dir(filepath.Dir(path)))
}

func isMaildir(path string) bool {
	cur, err := os.Stat(filepath.Join(path, "cur"))
	return err == nil && cur.IsDir()
}

// walk visits the regular files under a path in no particular order, without holding a folder's
// listing in memory. It follows links to files but not to folders, and leaves out hidden files,
// git's data and the deliveries that a Maildir has not finished.
func walk(path string, visit func(path string, file fs.FileInfo, err error) error) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() {
		return visit(path, info, err)
	}
	if !info.IsDir() {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return visit(path, nil, err)
	}
	defer func() { _ = folder.Close() }()
	for {
		entries, err := folder.ReadDir(512)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return visit(path, nil, err)
		}
		for _, entry := range entries {
			if child := filepath.Join(path, entry.Name()); !isLeftOut(child, entry) {
				if err := walk(child, visit); err != nil {
					return err
				}
			}
		}
	}
}

func isLeftOut(path string, entry fs.DirEntry) bool {
	if entry.IsDir() {
		return entry.Name() == ".git" || entry.Name() == "tmp" && isMaildir(filepath.Dir(path))
	}
	if entry.Type()&fs.ModeSymlink != 0 {
		if target, err := os.Stat(path); err == nil && target.IsDir() {
			return true
		}
	}
	return strings.HasPrefix(entry.Name(), ".")
}
