package mail

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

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

// HoldsMail reports whether a path is evidently an archive: a mail file, a Maildir, an inbox, or a
// folder of which a good part is mail. A repository of code with a few patches in it is not.
func HoldsMail(ctx context.Context, path string) bool {
	if inbox := isInbox(ctx, path); inbox || isRepository(path) {
		return inbox
	}
	const sample = 200
	files, mails := 0, 0
	_ = walk(path, func(path string, file fs.FileInfo, err error) error {
		if err != nil || file.Size() == 0 {
			return nil //nolint:nilerr // collecting reports it
		}
		if sniff(path) != notMail {
			mails++
		}
		if files++; files == sample {
			return fs.SkipAll
		}
		return nil
	})
	return isMaildir(path) || isLoose(path) || strings.EqualFold(filepath.Ext(path), ".mbox") || mails > 0 && 4*mails >= files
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
