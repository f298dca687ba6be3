package whodid

import (
	"context"
	"os"
	"path/filepath"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/jira"
)

const jiraKind = string(record.Jira)

func (c *collection) recognizeJira(_ context.Context, target string) ([]Source, error) {
	named := c.Kind == jiraKind
	if c.Kind != "" && !named {
		return nil, nil
	}
	source := Source{Kind: jiraKind, Options: sourceOptions{}.encode()}
	info, err := os.Stat(target)
	switch isFile := err == nil && info.Mode().IsRegular(); {
	case isFile && (named || jira.IsExport(target)):
		if source.Location, err = realPath(target); err == nil {
			source.Host, err = jira.Export{Path: target}.Host()
		}
	case !isFile && (named || jira.IsAddress(target)):
		var address jira.Address
		address, err = jira.ParseAddress(target)
		source.Location, source.Host = address.String(), address.Host
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []Source{source}, nil
}

func (c *collection) jiraCollector(source Source, _ sourceOptions) (record.Collector, error) {
	if filepath.IsAbs(source.Location) {
		return jira.Export{Path: source.Location}, nil
	}
	address, err := jira.ParseAddress(source.Location)
	return jira.Project{Address: address, OnWait: c.reportWait}, err
}
