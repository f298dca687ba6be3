package git

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/whodid/whodid/internal/record"
)

// Collector reads one repository.
type Collector struct {
	Location  string // as Locate returns it
	Cache     Cache  // for a URL
	NoMailmap bool
}

// position is the cursor: the state of the repository when it was last read whole.
type position struct {
	Tips    []string `json:"tips"`
	Shallow uint64   `json:"shallow"` // a hash of a shallow clone's boundary; 0 for a full history
	Mailmap uint64   `json:"mailmap"`
	// Unfinished says that commits beyond Tips were stored. They may have been rewritten since.
	Unfinished bool `json:"unfinished,omitempty"`
}

func (p position) encode() string {
	text, _ := json.Marshal(p) // cannot fail
	return string(text)
}

// Heads returns the commits that a cursor has the whole history of.
func Heads(cursor string) []string {
	var at position
	_ = json.Unmarshal([]byte(cursor), &at) // an empty cursor has none
	return at.Tips
}

// Collect emits the commits that are new since the cursor, and withdraws those that are gone.
func (c Collector) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	repo := Repository{Dir: c.Location}
	if IsURL(c.Location) {
		clone, release, err := c.Cache.Fetch(ctx, c.Location)
		if err != nil {
			return err
		}
		defer release()
		repo = clone
	} else if top, err := Locate(ctx, c.Location); err != nil || top != c.Location {
		// Otherwise git would read a repository further up the tree in its place.
		return cmp.Or(err, errors.New("it is no longer a git repository"))
	}
	before := position{Unfinished: true}
	if cursor != "" {
		before = position{}
		if err := json.Unmarshal([]byte(cursor), &before); err != nil {
			return fmt.Errorf("reading the cursor: %w", err)
		}
	}
	now, mailmap, err := repo.survey(ctx, c.NoMailmap)
	if err != nil || now.encode() == cursor {
		return err
	}
	last, err := repo.readChanges(ctx, before, now, emit)
	if err != nil {
		return err
	}
	last.Cursor = now.encode()
	last.Evidence, last.Restates = append(last.Evidence, mailmap...), append(last.Restates, record.MailmapLine)
	return emit(last)
}

// A clone may be set up to fetch pull requests as remote branches.
var pullRequestRef = regexp.MustCompile(`^refs/remotes/([^/]+/)?(pr|pull|pull-requests|merge-requests|mr)/(\d+)(/(head|merge))?$`)

func (r Repository) survey(ctx context.Context, noMailmap bool) (now position, mailmap []record.Evidence, err error) {
	refs, err := r.Output(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return now, nil, err
	}
	for line := range strings.Lines(refs) {
		if object, name, _ := strings.Cut(strings.TrimSpace(line), " "); !pullRequestRef.MatchString(name) {
			now.Tips = append(now.Tips, object)
		}
	}
	slices.Sort(now.Tips)
	now.Tips = slices.Compact(now.Tips)

	answer, err := r.Output(ctx, nil, "rev-parse", "--is-bare-repository", "--git-path", "shallow")
	if err != nil {
		return now, nil, err
	}
	bare, shallowFile, _ := strings.Cut(strings.TrimSuffix(answer, "\n"), "\n")
	if boundary, err := os.ReadFile(r.path(shallowFile)); err == nil {
		now.Shallow = xxhash.Sum64(boundary)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return now, nil, err
	}
	if !noMailmap {
		if mailmap, err = r.mailmap(ctx, bare == "true"); err != nil {
			return now, nil, fmt.Errorf("cannot read the mailmap, which --no-mailmap leaves out: %w", err)
		}
	}
	for _, line := range mailmap {
		now.Mailmap = xxhash.Sum64String(fmt.Sprint(now.Mailmap, line.Ref, line.Value))
	}
	return now, mailmap, nil
}

// readChanges emits all but the last batch, which it returns.
func (r Repository) readChanges(ctx context.Context, before, now position, emit record.Emit) (record.Batch, error) {
	whole := before.Unfinished || before.Shallow != now.Shallow
	if !whole && slices.Equal(before.Tips, now.Tips) {
		return record.Batch{}, nil
	}
	if !whole {
		found, err := r.Output(ctx, before.Tips, "cat-file", "--batch-check=%(objectname)")
		if err != nil {
			return record.Batch{}, err
		}
		whole = strings.Contains(found, " missing") // rewritten, and then pruned
	}
	if whole {
		before.Tips = nil
	}
	last, err := r.readCommits(ctx, now.Tips, before.Tips, func(batch record.Batch) error {
		batch.Cursor = position{Unfinished: true}.encode()
		return emit(batch)
	})
	switch {
	case err != nil:
	case !whole && len(before.Tips) > 0:
		var gone string
		gone, err = r.Output(ctx, revisions(before.Tips, now.Tips), "rev-list", "--stdin")
		last.Withdrawn = strings.Fields(gone)
	case whole && now.Shallow == 0: // what a shallow clone lacks may just be cut off
		last.Complete, last.Restates = true, []record.EvidenceType{record.PullLogin, record.SignOff}
	}
	return last, err
}

// revisions names the commits that tips reach and known do not.
func revisions(tips, known []string) []string {
	names := slices.Clone(tips)
	for _, tip := range known {
		names = append(names, "^"+tip)
	}
	return names
}
