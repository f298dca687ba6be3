package whodid

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"

	"github.com/whodid/whodid/internal/record"
)

// collectors makes the collector for each kind of source.
var collectors = map[string]func(*collection, Source, sourceOptions) (record.Collector, error){
	"git":    (*collection).gitCollector,
	"mail":   (*collection).mailCollector,
	"github": (*collection).forgeCollector,
	"gitlab": (*collection).forgeCollector,
	"azure":  (*collection).forgeCollector,
	"jira":   (*collection).jiraCollector,
}

// recognizers are asked in order what sources a target stands for. Each returns none for a target
// that is not its kind's, and heeds CollectOptions.Kind. What none claims is taken for git.
var recognizers = []func(c *collection, ctx context.Context, target string) ([]Source, error){
	(*collection).recognizeJira,
	(*collection).recognizeMail,
	(*collection).recognizeForge,
}

// recognize returns the sources that a path or URL stands for, each with its kind, location, host
// and options.
func (c *collection) recognize(ctx context.Context, target string) ([]Source, error) {
	for _, recognizer := range recognizers {
		if sources, err := recognizer(c, ctx, target); err != nil || len(sources) > 0 {
			return sources, err
		}
	}
	return c.recognizeGit(ctx, target)
}

// userInfo matches a URL's login. A password may hold a slash, so what follows a colon is taken for
// one unless it is a port. Any other @ in a path, as in that of a mailing list, is left alone.
var userInfo = regexp.MustCompile(`://([^/:\[]*:\d*[^/\d].*|[^/]*)@`)

// withoutPassword makes a URL fit to show.
func withoutPassword(target string) string { return userInfo.ReplaceAllString(target, "://") }

// realPath is the one spelling under which a file is remembered.
func realPath(target string) (string, error) {
	path, err := filepath.Abs(target)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// sourceOptions is what a source remembers for its next refresh.
type sourceOptions struct {
	NoMailmap bool     `json:"no_mailmap,omitempty"`
	Forge     string   `json:"forge,omitempty"`   // the kind of forge that hosts the repository
	Exclude   []string `json:"exclude,omitempty"` // a group's patterns
	// Group is the location of the group that found this repository, and Excluded says that one of
	// the group's patterns now matches it.
	Group    string `json:"group,omitempty"`
	Excluded bool   `json:"excluded,omitempty"`
}

func (o sourceOptions) encode() string {
	text, _ := json.Marshal(o) // cannot fail
	return string(text)
}

func optionsOf(source Source) (options sourceOptions) {
	_ = json.Unmarshal([]byte(source.Options), &options) // a source that is not stored has none
	return options
}
