package whodid

import (
	"context"
	"fmt"
	"os"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/git"
)

func (c *collection) recognizeGit(ctx context.Context, target string) ([]Source, error) {
	if c.Kind != "" && c.Kind != "git" {
		return nil, fmt.Errorf("it is not a %s source", c.Kind)
	}
	location, err := git.Locate(ctx, target)
	if err != nil {
		if _, missing := os.Stat(target); missing == nil && c.Kind == "" {
			err = fmt.Errorf("%w; nor is it mail (an mbox, plain or gzipped, or a folder of mail) or a file of Jira's JSON", err)
		}
		return nil, err
	}
	return []Source{{Kind: "git", Location: location, Options: sourceOptions{NoMailmap: c.NoMailmap}.encode()}}, nil
}

func (c *collection) gitCollector(source Source, options sourceOptions) (record.Collector, error) {
	collector := git.Collector{Location: source.Location, NoMailmap: options.NoMailmap}
	var err error
	if git.IsURL(source.Location) {
		if collector.Cache.Env, err = c.gitCredential(source); err == nil {
			collector.Cache.Dir, err = c.db.cacheDir()
		}
	}
	return collector, err
}
