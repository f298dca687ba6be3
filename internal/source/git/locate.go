package git

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	cloneURL = regexp.MustCompile(`^(?i:https?|ssh|git|file)://`)
	// scp's form, [user@]host:path. One letter before the colon is a Windows drive.
	scpURL = regexp.MustCompile(`^\w[\w.@-]+:[^:/]|^\w[\w.@-]+:/[^/]`)
)

// IsURL reports whether a location is one that git clones from, as opposed to a path.
func IsURL(location string) bool {
	return cloneURL.MatchString(location) || scpURL.MatchString(location)
}

// Locate returns the one spelling under which a repository is remembered: the top of its work
// tree, its bare directory, or its URL.
func Locate(ctx context.Context, target string) (string, error) {
	info, err := os.Stat(target)
	switch {
	case err != nil && IsURL(target):
		return cleanURL(target)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", errors.New("it is a file, not a git repository")
	}
	answer, err := Repository{Dir: target}.Output(ctx, nil, "rev-parse", "--is-inside-work-tree", "--is-bare-repository", "--absolute-git-dir")
	if err != nil {
		return "", err
	}
	facts := strings.SplitN(strings.TrimSuffix(answer, "\n"), "\n", 3)
	dir := facts[len(facts)-1]
	if facts[0] == "true" {
		top, err := Repository{Dir: target}.Output(ctx, nil, "rev-parse", "--show-toplevel")
		if err != nil {
			return "", err
		}
		dir = strings.TrimSuffix(top, "\n")
	} else if facts[1] == "false" && filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	return filepath.EvalSymlinks(dir)
}

// cleanURL keeps secrets out of the database. Over HTTP a user name can be a token too.
func cleanURL(location string) (string, error) {
	location = strings.TrimRight(location, "/")
	if !cloneURL.MatchString(location) {
		return location, nil
	}
	parsed, err := url.Parse(location)
	if err != nil {
		return "", errors.Unwrap(err) // without the URL, which may hold a password
	}
	if _, has := parsed.User.Password(); has {
		return "", errors.New("a password in a URL would be stored; give it to git's credential helper instead")
	}
	if parsed.Scheme != "ssh" {
		parsed.User = nil
	}
	parsed.Host = strings.ToLower(parsed.Host)
	return parsed.String(), nil
}
