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

// Files is an mbox, a single message, a Maildir, a folder with any of them in it, or a public-inbox.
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
	if isInbox(r.ctx, f.root) {
		return r.readEpochs(localEpochs(f.root))
	}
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
		return errors.New("it holds no mail: expected an mbox (plain or gzipped, with LF or CRLF line ends), a Maildir, .eml files, a folder of those or a public-inbox")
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
		err = r.readMbox(io.NewSectionReader(file, 0, info.Size()), r.volume(name), Origin{Archive: record.MboxArchive})
	}
	if info.Size() == 0 {
		r.count(flawEmpty, path)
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
		r.count(flawEmpty, path)
		return nil
	}
	return r.add(raw, Origin{Archive: record.MaildirArchive}, len(raw) == maxMessage)
}
