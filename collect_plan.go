package whodid

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// check refuses options that do not fit the targets.
func (c *collection) check(targets []string) error {
	c.Project = strings.TrimSpace(c.Project)
	if len(targets) == 0 && c.NoMailmap {
		return invalid(errors.New("name the repositories whose mailmap to ignore"))
	}
	if c.Connection < 0 || c.Connection > 0 && len(targets) == 0 {
		return invalid(errors.New("a connection is a positive number, given with the URL of a source"))
	}
	if err := checkExclude(c.Exclude, targets); err != nil {
		return invalid(err)
	}
	if c.Kind != "" {
		return oneOf("kind of source", c.Kind, slices.Sorted(maps.Keys(collectors)))
	}
	return nil
}

// plan returns the sources to run. A target that cannot be recognized becomes a failed run.
func (c *collection) plan(ctx context.Context, targets []string) ([]Source, error) {
	if len(targets) == 0 {
		return c.remembered(ctx)
	}
	var sources []Source
	for _, target := range targets {
		found, err := c.recognize(ctx, target)
		if err != nil {
			c.runs = append(c.runs, Run{Source: Source{Location: withoutPassword(target)}, Err: err})
		}
		for _, source := range found {
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources, nil
}

// remembered returns the stored sources that a refresh covers.
func (c *collection) remembered(ctx context.Context) ([]Source, error) {
	sources, err := c.db.store.Sources(ctx)
	sources = slices.DeleteFunc(sources, func(s Source) bool {
		return !refreshable(s) || c.Kind != "" && s.Kind != c.Kind || c.Project != "" && s.Project != c.Project
	})
	if err == nil && len(sources) == 0 {
		err = notFound(errors.New("there is no source to refresh; give a path or URL to collect"))
	}
	return sources, err
}

func refreshable(s Source) bool { return s.Enabled && collectors[s.Kind] != nil && !isSite(s) }

// rememberAll stores the new sources before the first is read, so that a refresh resumes them all.
// One that cannot be stored fails when its turn comes.
func (c *collection) rememberAll(ctx context.Context) error {
	if len(c.Exclude) > 0 && len(c.runs) == 0 && !slices.ContainsFunc(c.queue, isGroup) {
		return invalid(errors.New("only an organization or group has repositories to exclude"))
	}
	for i, source := range c.queue {
		if source.ID != 0 {
			continue
		}
		if stored, err := c.remember(ctx, source); err == nil {
			c.queue[i] = stored
		} else if errors.Is(err, ErrConflict) {
			return err
		}
	}
	return nil
}

// remember stores a source that was just recognized, and returns it with its id and cursor.
func (c *collection) remember(ctx context.Context, source Source) (stored Source, err error) {
	err = c.db.store.Update(ctx, func(tx *store.Tx) error {
		known, _, err := tx.FindSource(ctx, source.Kind, source.Location)
		if err != nil {
			return err
		}
		source.Project, source.Enabled = cmp.Or(source.Project, c.Project, known.Project, DefaultProject), true
		if stored, err = tx.PutSource(ctx, source); err != nil || c.Connection == 0 || source.Host == "" || isSite(source) {
			return err
		}
		if err := tx.SetConnection(ctx, record.System(source.Kind), source.Host, strconv.Itoa(c.Connection)); err != nil {
			return conflict(err)
		}
		return nil
	})
	return stored, err
}
