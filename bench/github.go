package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/testenv"
)

// fakeOwner stands in for the test that a fake server expects, as far as those use one.
type fakeOwner struct {
	testing.TB
	errs []error
	ends []func()
}

func (o *fakeOwner) Errorf(format string, args ...any) {
	o.errs = append(o.errs, fmt.Errorf(format, args...))
}

func (o *fakeOwner) Cleanup(end func()) { o.ends = append(o.ends, end) }

// close stops the servers, and returns their complaints.
func (o *fakeOwner) close() error {
	for _, end := range o.ends {
		end()
	}
	return errors.Join(o.errs...)
}

// measureGitHub counts every API request of a first collect and of a refresh, searches included.
// GitHub knows four in five of the commit addresses.
func measureGitHub(ctx context.Context, b *bench, _ []string) (err error) {
	const items, comments, addresses, people = 10_000, 50_000, 3_000, 5_000
	repo, users := githubtest.Busy("kiln/glaze", items, comments, people)
	commits := make([]testenv.Commit, addresses)
	for i := range commits {
		commits[i].Author = fmt.Sprintf("%s <%s>", users[i].Name, users[i].Addresses[0])
		if i%5 == 0 {
			users[i].Addresses = nil
		}
	}
	repo.GitDir = filepath.Join(b.scratch, "glaze.git")
	if err := repo.AddCommits(commits...); err != nil {
		return err
	}
	owner := &fakeOwner{}
	server := githubtest.Start(owner, users, repo)
	defer func() { err = errors.Join(err, owner.close()) }()

	db, home := b.newSQLite(), filepath.Join(b.scratch, "home")
	for _, round := range []struct {
		name  string
		limit float64
	}{{"first collect", 1000}, {"nothing new", 10}} {
		cmd := b.whodid(ctx, "--db", db, "collect", "--kind", "github", server.URL+"/"+repo.Path)
		cmd.Env = append(os.Environ(), server.TokenVariable()+"="+githubtest.Token, "XDG_CACHE_HOME="+home, "HOME="+home)
		if _, err := timed(cmd); err != nil {
			return err
		}
		asked := server.Asked()
		fmt.Printf("%s: %d REST, %d GraphQL of which %d search; %.1f s of CPU\n", round.name, containing(asked, "/api/v3/"),
			containing(asked, "/api/graphql"), containing(asked, "search(query"), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
		b.atMost(round.name+", requests", float64(len(asked)), round.limit)
	}
	return checkGitHubRows(ctx, b, db, fmt.Sprintf("%d,%d,%d", items, comments, addresses*4/5))
}

// checkGitHubRows makes sure that the requests were not saved by leaving something out.
func checkGitHubRows(ctx context.Context, b *bench, db, want string) error {
	output, err := b.whodid(ctx, "--db", db, "sql", "--format", "csv", `SELECT
		(SELECT count(DISTINCT ref) FROM activity WHERE kind IN ('issue', 'pull_request')) AS items,
		(SELECT count(*) FROM activity WHERE kind = 'message') AS comments,
		(SELECT count(*) FROM commits c JOIN accounts a ON a.id = c.author_id JOIN contributors p USING (cntrb_id)
			WHERE p.gh_user_id IS NOT NULL) AS attributed`).Output()
	if _, got, _ := strings.Cut(strings.TrimSpace(string(output)), "\n"); err == nil && got != want {
		return fmt.Errorf("the items, comments and attributed commits are %s, not %s", got, want)
	}
	return err
}

func containing(texts []string, part string) (n int) {
	for _, text := range texts {
		if strings.Contains(text, part) {
			n++
		}
	}
	return n
}
