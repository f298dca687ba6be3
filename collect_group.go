package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// groupSource returns the source of a group. Without new patterns in Exclude, it keeps the stored ones.
func (c *collection) groupSource(ctx context.Context, at place) ([]Source, error) {
	group := Source{Kind: at.kind, Location: at.location() + groupSuffix, Host: at.host}
	options := sourceOptions{NoMailmap: c.NoMailmap, Exclude: c.Exclude}
	known, _, err := c.db.store.FindSource(ctx, group.Kind, group.Location)
	if c.Exclude == nil {
		options.Exclude = optionsOf(known).Exclude
	}
	group.Options = options.encode()
	return []Source{group}, err
}

func checkExclude(patterns, targets []string) error {
	if len(patterns) > 0 && len(targets) == 0 {
		return errors.New("name the organization or group whose repositories to exclude")
	}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("cannot exclude %q: %w", pattern, err)
		}
	}
	return nil
}

// excluded matches patterns against a repository's path and each of its tails, so that a name, a
// subgroup with a name and a whole path all work. A pattern for a subgroup covers all that is in it.
func excluded(patterns []string, group, repo string) bool {
	names := strings.Split(strings.ToLower(repo), "/")
	own := strings.Count(group, "/") + 1
	for _, pattern := range patterns {
		pattern = strings.ToLower(strings.Trim(pattern, "/ "))
		for first := range names {
			for end := max(first, own) + 1; end <= len(names); end++ {
				if matched, _ := path.Match(pattern, strings.Join(names[first:end], "/")); matched {
					return true
				}
			}
		}
	}
	return false
}

// groupCollector finds a group's repositories, makes them sources and has them run next.
type groupCollector struct {
	*collection
	group        Source
	options      sourceOptions
	repositories int
}

func (g *groupCollector) Collect(ctx context.Context, _ string, emit record.Emit) error {
	at := placeOf(g.group)
	found, err := g.find(ctx, at)
	if err != nil {
		return err
	}
	var members []Source
	var forks, leftOut int
	for _, repo := range found.Repositories {
		if repo.Fork {
			forks++
			continue
		}
		options := sourceOptions{NoMailmap: g.options.NoMailmap, Group: g.group.Location, Excluded: excluded(g.options.Exclude, at.path, repo.Path)}
		if options.Excluded {
			leftOut++
		}
		members = append(members, at.members(repo, options)...)
	}
	if err := g.db.store.Update(ctx, func(tx *store.Tx) error { return g.adopt(ctx, tx, members) }); err != nil {
		return err
	}
	g.repositories = len(found.Repositories) - forks - leftOut
	if forks+leftOut == 0 {
		return nil
	}
	return emit(record.Batch{Notes: []string{
		fmt.Sprintf("of %d repositories, %d skipped as forks and %d excluded", len(found.Repositories), forks, leftOut),
	}})
}

type sourceKey struct{ kind, location string }

func keyOf(source Source) sourceKey { return sourceKey{source.Kind, source.Location} }

// adopt stores the members all at once, so that an interrupted run resumes with them.
func (g *groupCollector) adopt(ctx context.Context, tx *store.Tx, members []Source) error {
	sources, err := tx.Sources(ctx)
	if err != nil {
		return err
	}
	known := map[sourceKey]Source{}
	for _, source := range sources {
		known[keyOf(source)] = source
	}
	for _, member := range members {
		have := known[keyOf(member)]
		member = g.settle(member, have)
		if member != have && (member.Enabled || have.ID != 0) {
			if member, err = tx.PutSource(ctx, member); err != nil {
				return err
			}
		}
		queued := slices.ContainsFunc(g.queue, func(s Source) bool { return s.ID == member.ID })
		if member.Enabled && !queued && (g.named || have.ID == 0) {
			g.queue = append(g.queue, member)
		}
	}
	return nil
}

// settle says what a member should be, given what is stored for it. A repository that was also
// named on its own, moved or disabled stays as the user left it.
func (g *groupCollector) settle(member, have Source) Source {
	now, before := optionsOf(member), optionsOf(have)
	switch {
	case have.ID == 0:
		member.Project, member.Enabled = g.group.Project, !now.Excluded
		return member
	case before.Group == now.Group:
		have.Options = member.Options
		if now.Excluded != before.Excluded {
			have.Enabled = !now.Excluded
		}
	}
	if g.named && !now.Excluded {
		have.Project = cmp.Or(g.Project, have.Project)
	}
	return have
}
