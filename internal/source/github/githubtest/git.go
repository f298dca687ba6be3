package githubtest

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/whodid/whodid/internal/testenv"
)

var addressPattern = regexp.MustCompile(`<([^>]*)>`)

// AddCommits pushes commits to the repository's GitDir, and lets the API know them.
func (r *Repo) AddCommits(commits ...testenv.Commit) error {
	if err := testenv.AddCommits(r.GitDir, commits...); err != nil {
		return err
	}
	log, err := testenv.Git(r.GitDir, "", "log", "--all", "--format=%H <%ae> <%ce> %(trailers:key=Co-authored-by,separator=%x20)")
	r.Commits = nil
	for line := range strings.Lines(log) {
		var addresses []string
		for _, match := range addressPattern.FindAllStringSubmatch(line, -1) {
			addresses = append(addresses, match[1])
		}
		if len(addresses) >= 2 {
			r.Commits = append(r.Commits, Commit{strings.Fields(line)[0], addresses[0], addresses[1], addresses[2:]})
		}
	}
	return err
}

// git hands a fetch to git's own server, and refuses everything else.
func (s *Server) git(w http.ResponseWriter, r *http.Request) {
	names := strings.SplitN(r.URL.Path, "/", 4)
	var repo *Repo
	if len(names) == 4 {
		repo = s.repo(r, names[1]+"/"+strings.TrimSuffix(names[2], ".git"))
	}
	if repo != nil && repo.MovedTo != "" {
		http.Redirect(w, r, repo.MovedTo+r.URL.RequestURI(), http.StatusMovedPermanently)
		return
	}
	if repo == nil || repo.GitDir == "" {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		refuse(w, http.StatusUnauthorized, "Repository not found.")
		return
	}
	testenv.ServeGit(w, r, repo.GitDir, names[3])
}
