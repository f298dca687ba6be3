package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/whodid/whodid/internal/limit"
	"github.com/whodid/whodid/internal/record"
)

func (r Repository) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Dir, name)
}

// mailmap reads the mailmaps that git would, in its order: the work tree's file unless it is a
// symbolic link, mailmap.blob, and mailmap.file.
func (r Repository) mailmap(ctx context.Context, bare bool) ([]record.Evidence, error) {
	settings := map[string]string{}
	if bare {
		settings["mailmap.blob"] = "HEAD:.mailmap"
	}
	configured, err := r.Output(ctx, nil, "config", "--null", "--type=path", "--get-regexp", `^mailmap\.(blob|file)$`)
	if err != nil && !isNoAnswer(err) {
		return nil, err
	}
	for setting := range strings.SplitSeq(configured, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		settings[key] = value
	}
	var lines []record.Evidence
	if info, err := os.Lstat(r.path(".mailmap")); err == nil && info.Mode().IsRegular() && !bare {
		if lines, err = r.appendMailmapFile(lines, ".mailmap"); err != nil {
			return nil, err
		}
	}
	if blob := settings["mailmap.blob"]; blob != "" {
		var object string
		err := r.Stream(ctx, strings.NewReader(blob+"\n"), func(output io.Reader) (err error) {
			object, err = readMailmap(output)
			return err
		}, "cat-file", "--batch=%(objecttype)")
		if err != nil {
			return nil, err
		}
		if text, ok := strings.CutPrefix(object, "blob\n"); ok {
			lines = AppendMailmap(lines, strings.TrimPrefix(blob, "HEAD:"), text)
		} else if _, err := r.Output(ctx, nil, "rev-parse", "--quiet", "--verify", "--end-of-options", blob); err == nil && strings.HasSuffix(object, " missing\n") {
			return nil, fmt.Errorf("this partial clone lacks %s", blob)
		}
	}
	if file := settings["mailmap.file"]; file != "" {
		return r.appendMailmapFile(lines, file)
	}
	return lines, nil
}

func (r Repository) appendMailmapFile(lines []record.Evidence, name string) ([]record.Evidence, error) {
	// A device or a pipe might never end.
	if info, err := os.Stat(r.path(name)); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return lines, nil
	}
	file, err := os.Open(r.path(name))
	if err != nil {
		return nil, err
	}
	text, err := readMailmap(file)
	return AppendMailmap(lines, name, text), errors.Join(err, file.Close())
}

const maxMailmapMiB = 16

func readMailmap(r io.Reader) (string, error) {
	text, err := limit.ReadAll(r, "it", maxMailmapMiB)
	return string(text), err
}

// AppendMailmap adds the lines of a mailmap that can be entries, to follow those already there.
func AppendMailmap(lines []record.Evidence, name, text string) []record.Evidence {
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if !strings.HasPrefix(line, "#") && strings.Contains(line, "<") {
			lines = append(lines, record.Evidence{
				Type:   record.MailmapLine,
				Ref:    fmt.Sprintf("%s:%d", name, number),
				Value:  strings.TrimSuffix(line, "\r"),
				Detail: fmt.Sprintf("%09d", len(lines)),
			})
		}
	}
	return lines
}
