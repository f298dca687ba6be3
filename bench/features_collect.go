package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/source/azure/azuretest"
	"github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/source/gitlab/gitlabtest"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

// collections each add a new source. A file has an activity for every fifty accounts. A fake server,
// whose own work is timed too, has a tenth of that.
func (r featureRun) collections(ctx context.Context, at *site, turn way) (features []feature) {
	count, oldJira := at.accounts/50, "old-"+strings.ToLower(turn.String())+".kiln.example"
	export := filepath.Join(r.scratch, oldJira+at.name())
	writeExport := func() error { return writeIssues(export, oldJira, 0, count/4) }
	collect := func(kind, target string) error {
		return only(at.db.Collect(ctx, []string{target}, whodid.CollectOptions{Project: projectName(0), Kind: kind}))
	}
	for _, source := range []struct {
		name, kind string
		create     func(o *fakeOwner, dir string) (target string, err error)
	}{
		{"git", "git", func(_ *fakeOwner, dir string) (string, error) { return dir, growHistory(dir, count) }},
		{"mail", "mail", func(_ *fakeOwner, dir string) (string, error) { return writeNewList(dir, count) }},
		{"a jira export", "jira", func(*fakeOwner, string) (string, error) { return export, writeExport() }},
		{"jira", "jira", func(o *fakeOwner, _ string) (string, error) { return fakeJira(o, count/10), nil }},
		{"github", "github", func(o *fakeOwner, dir string) (string, error) { return fakeGitHub(o, dir, count/10) }},
		{"gitlab", "gitlab", func(o *fakeOwner, dir string) (string, error) { return fakeGitLab(o, dir, count/10) }},
		{"azure", "azure", func(o *fakeOwner, dir string) (string, error) { return fakeAzure(o, dir, count/10) }},
	} {
		var target string
		owner := &fakeOwner{}
		features = append(features, feature{
			name: "collect " + source.name, cli: []string{"collect", "--project", projectName(0), "--kind", source.kind},
			library: func() error { return collect(source.kind, target) }, cleanUp: owner.close,
			prepare: func(f *feature) error {
				dir, err := r.newDirectory()
				if err == nil {
					target, err = source.create(owner, dir)
				}
				f.cli = append(f.cli, target)
				return err
			},
		})
	}
	return append(features, r.worker(ctx, at), feature{
		name: "jira-move", cli: []string{"jira-move", oldJira, jiraHost},
		prepare: func(*feature) error { return cmp.Or(writeExport(), collect("jira", export)) }, // as a rule, nothing is new
		library: func() error { return only(at.db.MoveJira(ctx, curator, oldJira, jiraHost)) },
	})
}

// writeNewList writes a list whose Message-IDs no other has.
func writeNewList(dir string, messages int) (string, error) {
	path := filepath.Join(dir, "mail")
	if err := writeList(path, messages, 1+messages/20); err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, bytes.ReplaceAll(text, []byte("@kiln."), fmt.Appendf(nil, "@kiln%d.", rand.Uint32())), 0o600)
}

func fakeJira(o *fakeOwner, activities int) string {
	jira := &jiratest.Jira{}
	for i := range 1 + activities/4 {
		jira.Issues = append(jira.Issues, inventIssue(i))
	}
	server := httptest.NewServer(jira)
	o.Cleanup(server.Close)
	return server.URL + "/projects/KILN"
}

// fakeGitHub also knows the commits' addresses, so that collecting identifies them.
func fakeGitHub(o *fakeOwner, dir string, activities int) (string, error) {
	repo, users := githubtest.Busy("kiln/oven", 2+activities/4, activities/2, 2+activities/20)
	commits := make([]testenv.Commit, len(users))
	for i, user := range users {
		commits[i] = testenv.Commit{Author: fmt.Sprintf("%s <%s>", user.Name, user.Addresses[0]), Message: dir}
	}
	repo.GitDir = filepath.Join(dir, "oven.git")
	err := repo.AddCommits(commits...)
	server := githubtest.Start(o, users, repo)
	return server.URL + "/" + repo.Path, errors.Join(err, os.Setenv(server.TokenVariable(), githubtest.Token))
}

// serveHistory serves a new history as any repository called oven.
func serveHistory(dir string, commits int) (http.HandlerFunc, error) {
	return func(w http.ResponseWriter, r *http.Request) {
		_, path, _ := strings.Cut(r.URL.Path, "/oven/")
		testenv.ServeGit(w, r, filepath.Join(dir, ".git"), path)
	}, growHistory(dir, commits)
}

func fakeGitLab(o *fakeOwner, dir string, activities int) (string, error) {
	server := gitlabtest.Start(o).AddKiln()
	for i := range activities / 2 {
		author := gitlabtest.Object{"id": 100 + i/10, "username": fmt.Sprint("potter", i/10), "name": madeUpWord(i/10) + " Potter"}
		if i%10 == 0 {
			server.Add("users", author)
		}
		server.Add("projects/5/issues", gitlabtest.Item(1000+i, 100+i, gitlabtest.Object{"iid": 100 + i, "state": "opened", "author": author, "user_notes_count": 0}))
	}
	history, err := serveHistory(dir, activities/2)
	server.Other = history
	return server.Site.URL() + "/kiln/oven", errors.Join(err, os.Setenv(remote.TokenVariable("", server.Site.Host), gitlabtest.Token))
}

func fakeAzure(o *fakeOwner, dir string, activities int) (string, error) {
	server := azuretest.Start(o).AddKiln()
	for i := range activities / 2 {
		author := azuretest.Object{"id": azuretest.ID(100 + i/10), "displayName": madeUpWord(i/10) + " Potter", "uniqueName": fmt.Sprintf("potter%d@kiln.example", i/10)}
		server.Pulls = append(server.Pulls, azuretest.Object{"pullRequestId": 100 + i, "status": "active", "createdBy": author, "creationDate": azuretest.At(100 + i)})
	}
	history, err := serveHistory(dir, activities/2)
	server.Handle("/", history)
	return server.Site.URL() + "/kiln/works/_git/oven", errors.Join(err, os.Setenv(remote.TokenVariable("", server.Site.Host), azuretest.Token))
}

// worker keeps the schedule until it has collected one new repository and resolved. The server is
// stopped meanwhile, since it would take a share.
func (r featureRun) worker(ctx context.Context, at *site) feature {
	return feature{
		name: "worker", cli: []string{"worker"}, until: "msg=done task=resolve",
		prepare: func(*feature) error {
			repo, err := r.newHistory(at.accounts / 50)
			return cmp.Or(err, at.stopServer(), at.leaveDue(ctx, repo), at.db.SetInterval(ctx, whodid.DefaultInterval))
		},
		library: func() error { return at.runTasks(ctx, "git", "resolve") },
		cleanUp: func() error { return errors.Join(at.stopServer(), r.startServer(ctx, at)) },
	}
}

// leaveDue adds a repository, and puts off every other task. The generated sources are nowhere.
func (s *site) leaveDue(ctx context.Context, repo string) error {
	opened, err := store.Open(ctx, s.location, false)
	if err != nil {
		return err
	}
	return errors.Join(opened.Update(ctx, func(tx *store.Tx) error {
		done := store.Attempt{Started: time.Now(), Ended: time.Now()}
		sources, err := tx.Sources(ctx)
		for _, source := range sources {
			err = errors.Join(err, tx.PutAttempt(ctx, store.Lock(source.ID), done))
		}
		added := store.Source{Kind: "git", Location: repo, Project: projectName(0), Options: "{}", Enabled: true}
		return errors.Join(err, tx.PutAttempt(ctx, store.IdentifyLock, done), only(tx.PutSource(ctx, added)))
	}), opened.Close())
}

// runTasks expects one task of each kind to fall due in turn.
func (s *site) runTasks(ctx context.Context, kinds ...string) error {
	for _, kind := range kinds {
		due, err := s.db.DueTasks(ctx)
		if err != nil || len(due) != 1 || due[0].Kind != kind {
			return cmp.Or(err, fmt.Errorf("expected a task of kind %s, not %v", kind, due))
		}
		run, err := s.db.RunTask(ctx, due[0])
		if err != nil || run == nil {
			return cmp.Or(err, fmt.Errorf("the %s task was not run", kind))
		} else if run.Err != nil {
			return run.Err
		}
	}
	return nil
}
