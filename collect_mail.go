package whodid

import (
	"context"
	"os"
	"path/filepath"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/git"
	"github.com/whodid/whodid/internal/source/mail"
	"github.com/whodid/whodid/internal/source/remote"
)

const mailKind = string(record.Mail)

// recognizeMail claims what is evidently an archive, and anything else if the user said that it is.
func (c *collection) recognizeMail(ctx context.Context, target string) ([]Source, error) {
	declared := c.Kind == mailKind
	if c.Kind != "" && !declared {
		return nil, nil
	}
	location, evident, err := locateMail(ctx, target)
	if !declared && !evident {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []Source{{Kind: mailKind, Location: location, Options: sourceOptions{}.encode()}}, nil
}

func locateMail(ctx context.Context, target string) (location string, evident bool, err error) {
	if _, missing := os.Stat(target); missing != nil && git.IsURL(target) {
		site, err := mail.ParseSite(target)
		if err != nil {
			return "", false, err
		}
		return site.Location(), site.IsRecognized(), nil
	}
	if location, err = realPath(target); err != nil {
		return "", false, err
	}
	return location, mail.HoldsMail(ctx, location), nil
}

func (c *collection) mailCollector(source Source, _ sourceOptions) (record.Collector, error) {
	if filepath.IsAbs(source.Location) {
		return mail.NewFiles(source.Location), nil
	}
	site, err := mail.ParseSite(source.Location)
	if err != nil {
		return nil, err
	}
	site.Client = remote.New(remote.Options{OnWait: c.reportWait})
	site.CacheDir, err = c.db.cacheDir()
	return site, err
}
