package jira

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/whodid/whodid/internal/record"
)

const batchActivities = 2000

// Export collects a file of issues as the REST API sends them: an array, a search reply or one
// issue, or any number of those after each other.
type Export struct{ Path string }

// IsExport reports whether a file is named or starts like an Export.
func IsExport(path string) bool {
	if slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, _ := decoded(file).Peek(headBytes)
	return exportHead.Match(head) && (bytes.Contains(head, []byte(`"fields"`)) || bytes.Contains(head, []byte(`"issues"`)))
}

const headBytes = 1 << 20 // a changelog can come before the fields

var exportHead = regexp.MustCompile(`\A[\s\[]*\{\s*"`)

func decoded(file io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), headBytes)
}

// Host is the Jira that the file's first issue came from.
func (e Export) Host() (host string, err error) {
	found := errors.New("found")
	err = e.read(func(in *issue) error {
		host = in.site().host
		return found
	})
	if errors.Is(err, found) {
		return host, nil
	}
	return "", err
}

// Collect reads the whole file, unless it is as the cursor describes it.
func (e Export) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	info, err := os.Stat(e.Path)
	if err != nil {
		return err
	}
	state := fmt.Sprintf("%d bytes at %d", info.Size(), info.ModTime().UnixNano())
	if state == cursor {
		return nil
	}
	var b builder
	var first site
	missing := 0
	err = e.read(func(in *issue) error {
		from := in.site()
		if first = cmp.Or(first, from); from.base == "" {
			from = first
		}
		missing += max(in.Fields.Comment.Total-len(in.Fields.Comment.Comments), 0)
		if err := b.add(in, from, in.Fields.Updated.Time); err != nil || len(b.batch.Activities) < batchActivities {
			return cmp.Or(err, ctx.Err())
		}
		return emit(b.take())
	})
	if err != nil {
		return err
	}
	b.addLastSightings()
	last := b.take()
	last.Cursor, last.Complete = state, true
	if missing > 0 {
		last.Notes = []string{fmt.Sprintf("the file leaves out %d of its issues' comments; collect the project by its address to get them", missing)}
	}
	return emit(last)
}

// site tells an exported issue's Jira by its link. Without one the project has to stand for the
// host, so that the ids and users of unrelated exports stay apart.
func (in *issue) site() site {
	base, _, found := strings.Cut(in.Self, "/rest/")
	if page, err := url.Parse(base); found && err == nil && page.Host != "" {
		return site{hostOf(page), page.Scheme + "://" + hostOf(page) + page.EscapedPath()}
	}
	project, _, _ := strings.Cut(in.Key, "-")
	return site{host: strings.ToLower(project) + ".export"}
}
