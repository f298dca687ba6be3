//go:build unix

package faults_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// job is a command that writes, with the database that it starts from.
type job struct {
	name string
	args []string
	base string // none, if empty
}

// prepare puts the job's starting point in an empty database.
func (j job) prepare(t *testing.T, location string) site {
	if j.base != "" {
		newSite(t, j.base).run("copy", location)
	}
	return newSite(t, location)
}

// undisturbed returns the rows that the job leaves when nothing goes wrong.
func (j job) undisturbed(t *testing.T) []string {
	if outcomes[j.name] == nil {
		s := j.prepare(t, testenv.SQLite(t))
		s.run(j.args...)
		outcomes[j.name] = j.rows(s)
	}
	return outcomes[j.name]
}

var randomID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|` + record.AliasPrefix + `[0-9a-f-]+|[0-9a-f]+@erased\.invalid`)

// rows are the site's. After an erasure they leave out the alias, which is random, and the ids made from it.
func (j job) rows(s site) []string {
	rows := s.rows()
	if j.name != "erase" {
		return rows
	}
	if lastingIDs == nil {
		lastingIDs = randomID.FindAllString(strings.Join(newSite(s.t, j.base).rows(), "\n"), -1)
		slices.Sort(lastingIDs)
	}
	for i, row := range rows {
		rows[i] = randomID.ReplaceAllStringFunc(row, func(id string) string {
			if _, lasts := slices.BinarySearch(lastingIDs, id); lasts {
				return id
			}
			return "?"
		})
	}
	slices.Sort(rows)
	return rows
}

// expectRecovery runs the job again after a fault, and expects the rows of an undisturbed run.
func (j job) expectRecovery(s site) {
	s.t.Helper()
	if j.name != "erase" || s.command("why", erased).Run() == nil { // nobody can be erased twice
		s.run(j.args...)
	}
	expectSame(s.t, j.rows(s), j.undisturbed(s.t))
	if j.name == "erase" && !s.isPostgres() {
		files, _ := filepath.Glob(s.location + "*")
		for _, file := range files {
			if content, err := os.ReadFile(file); err != nil || bytes.Contains(content, []byte(erased)) {
				s.t.Errorf("%s is still in %s, or %v", erased, file, err)
			}
		}
	}
}

// The tests run one at a time, and share these.
var (
	shared     *world
	lastingIDs []string // those before the erasure
	outcomes   = map[string][]string{}
)

// world has inputs of more than one batch each.
type world struct {
	repo, url, mbox                          string
	collect, resolutions, users, heal, erase job
	setUp, upgrade                           job
}

// erased is the address of the person whom the world's erasure removes.
const erased = "potter13@kiln.example"

func potter(n int) string {
	n %= 150
	name := fmt.Sprintf("Mira Holt%c%c", 'a'+n%50/10, 'a'+n%10)
	return fmt.Sprintf("%s <potter%d@%s.example>", name, n%50, []string{"kiln", "fern", "clay"}[n/50])
}

func history(t *testing.T, dir string, count int) string {
	commits := make([]testenv.Commit, count)
	for i := range commits {
		commits[i] = testenv.Commit{Author: potter(i), Committer: potter(i % 7), Message: fmt.Sprintf("Mix %s %d\n\nReviewed-by: %s\n", filepath.Base(dir), i, potter(i/3))}
	}
	testenv.Must(t, testenv.AddCommits(dir, commits...))
	return dir
}

func theWorld(t *testing.T) world {
	if shared != nil {
		return *shared
	}
	dir := filepath.Dir(binary)
	var letters strings.Builder
	for i := range 2100 {
		fmt.Fprintf(&letters, "From x Mon May  3 10:00:00 2021\nFrom: %s\nMessage-ID: <%d@kiln.example>\nSubject: Firing %[2]d\n\n> Is it hot?\n\nIt is.\n\n", potter(i), i)
	}
	w := world{repo: history(t, filepath.Join(dir, "glaze"), 1100), url: "file://" + history(t, filepath.Join(dir, "slip"), 100), mbox: write(t, filepath.Join(dir, "dev.mbox"), letters.String())}
	write(t, filepath.Join(w.repo, ".mailmap"), repeated(20, "<potter%d@kiln.example> <potter%[1]d@fern.example>\n"))
	w.collect = job{"collect", []string{"collect", w.repo, w.url, w.mbox}, ""}
	base := filepath.Join(dir, "collected.db")
	newSite(t, base).run(w.collect.args...)
	w.resolutions = job{"import resolutions", []string{"import", "resolutions", write(t, filepath.Join(dir, "logins.csv"),
		"email,login,resolved_at\n"+repeated(5000, "potter%d@clay.example,potter%[1]d,2022-01-01T00:00:00Z\n"))}, base}
	w.users = job{"import users", []string{"import", "users", write(t, filepath.Join(dir, "users.csv"),
		"id,name,email\n"+repeated(500, "u%d,Potter %[1]d,potter%[1]d@kiln.example\n"))}, base}
	w.heal = job{"heal", []string{"heal"}, base}
	// Nearly all of this command's time goes to the migrations.
	w.setUp = job{"migration", []string{"import", "rules", write(t, filepath.Join(dir, "rules.txt"), "bot login glaze-bot\n")}, ""}
	w.upgrade = job{"upgrade", []string{"sources"}, loadDump(t, filepath.Join(dir, "dump.db")).location}
	w.erase = job{"erase", []string{"erase", "--yes", erased}, base}
	shared = &w
	return w
}

// collectWhenSetUp starts from a database that has its tables, so that a fault does not meet the migrations.
func (w world) collectWhenSetUp(t *testing.T) job {
	w.collect.base = testenv.SQLite(t)
	newSite(t, w.collect.base).run(w.setUp.args...)
	return w.collect
}

func (w world) jobs() []job {
	return []job{w.collect, w.resolutions, w.users, w.heal, w.erase, w.setUp, w.upgrade}
}
