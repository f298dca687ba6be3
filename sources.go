package whodid

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/whodid/whodid/internal/store"
)

// Sources lists what has been collected, by location.
func (db *DB) Sources(ctx context.Context) ([]Source, error) { return db.store.Sources(ctx) }

// MoveSource puts the sources at a location in another project, and returns them.
func (db *DB) MoveSource(ctx context.Context, location, project string) ([]Source, error) {
	if project = strings.TrimSpace(project); project == "" {
		return nil, invalid(errors.New("the project's name is empty"))
	}
	return db.changeSources(ctx, location, func(s *Source) { s.Project = project })
}

// EnableSource switches the sources at a location on or off, and returns them. What a disabled
// source gave is kept but ignored, and a refresh passes it over.
func (db *DB) EnableSource(ctx context.Context, location string, enabled bool) ([]Source, error) {
	return db.changeSources(ctx, location, func(s *Source) { s.Enabled = enabled })
}

func (db *DB) changeSources(ctx context.Context, location string, change func(*Source)) (changed []Source, err error) {
	if strings.TrimSpace(location) == "" {
		return nil, invalid(errors.New("give the source's path or URL"))
	}
	err = db.update(ctx, func(tx *store.Tx) error {
		sources, err := tx.Sources(ctx)
		if err != nil {
			return err
		}
		for _, source := range sources {
			if isAt(source, location) {
				change(&source)
				if source, err = tx.PutSource(ctx, source); err != nil {
					return err
				}
				changed = append(changed, source)
			}
		}
		if len(changed) == 0 {
			return notFound(fmt.Errorf("there is no source at %s; `whodid sources` lists them", withoutPassword(location)))
		}
		return nil
	})
	return changed, err
}

// isAt reports whether a source is at a location as a user typed it.
// It allows a relative path, also one that no longer exists, and a URL with or without ".git".
// A forge's URL may be spelt as for collect, and a group's stands for its members too.
func isAt(source Source, location string) bool {
	if at, ok := parsePlace(withScheme(location)); ok && isOnForge(source) {
		return strings.HasPrefix(source.Location+"/", at.withPath(strings.ToLower(at.path)).location()+"/")
	}
	if !filepath.IsAbs(source.Location) {
		location = strings.TrimRight(location, "/")
		return source.Location == location || source.Location == location+".git"
	}
	path, _ := filepath.Abs(location)
	resolved, _ := filepath.EvalSymlinks(path)
	return source.Location == path || source.Location == resolved
}
