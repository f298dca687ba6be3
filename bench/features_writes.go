package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
)

// Each feature that writes takes its change back, so that a kept database stays as it was generated.

func (s *site) decisions(ctx context.Context) []feature {
	db, who, other := s.db, s.human(10).address, s.human(20).address
	undo := func() error { return s.undo(ctx) }
	_, domain, _ := strings.Cut(who, "@")
	exclude := func() error { return only(db.Exclude(ctx, curator, who)) }
	decide := func(fields string, values ...any) request {
		return post("/api/v1/decisions", "{"+fields+"}", values...)
	}
	return []feature{
		{name: "merge", restore: undo, library: func() error { return only(db.Merge(ctx, curator, who, other)) },
			cli: []string{"merge", who, other}, http: decide(`"action": "merge", "who": %q, "other": %q`, who, other)},
		{name: "split", restore: undo, library: func() error { return only(db.Split(ctx, curator, who, other)) },
			cli: []string{"split", who, other}, http: decide(`"action": "split", "who": %q, "other": %q`, who, other)},
		{name: "mark", restore: undo, library: func() error { return only(db.Mark(ctx, curator, who, whodid.Bot)) },
			cli: []string{"mark", who, "bot"}, http: decide(`"action": "mark", "who": %q, "kind": "bot"`, who)},
		{name: "exclude", restore: undo, library: exclude, cli: []string{"exclude", who}, http: decide(`"action": "exclude", "value": %q`, who)},
		{name: "affiliate", restore: undo, cli: []string{"affiliate", who, "Kiln"},
			library: func() error { return only(db.Affiliate(ctx, curator, who, whodid.Employment{Organization: "Kiln"})) }},
		{name: "prefer", restore: undo, cli: []string{"prefer", who, "--name", "Ida Kiln"},
			library: func() error { return only(db.Prefer(ctx, curator, who, "Ida Kiln", "")) }},
		{name: "declare", restore: undo, cli: []string{"organizations", "add", "Kiln", "--domain", domain},
			library: func() error {
				return only(db.Declare(ctx, curator, whodid.Declaration{Name: "Kiln", Domains: []string{domain}}))
			}},
		{name: "undo", prepare: exclude, library: undo, cli: []string{"undo"}},
	}
}

// file has a line for each of a hundredth of the members.
func (s *site) file(header string, line func(rank int, m member) string) string {
	lines := []string{header}
	for rank := 100; rank < len(s.members); rank += 100 {
		lines = append(lines, line(rank, s.members[rank]))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s *site) imports(ctx context.Context) (features []feature) {
	db, options := s.db, whodid.ImportOptions{By: curator}
	undo := func() error { return s.undo(ctx) }
	add := func(format, file string, read func(io.Reader) error, sent request, restore func() error) {
		features = append(features, feature{
			name: "import " + format, library: func() error { return read(strings.NewReader(file)) },
			cli: []string{"import", format, "-"}, input: file, http: sent, restore: restore,
		})
	}
	users := s.file("Id,Name,Email", func(rank int, m member) string { return fmt.Sprintf("U%d,%s,%s", rank, m.name, m.address) })
	add("users", users, func(r io.Reader) error { return only(db.ImportUsers(ctx, r, options)) }, upload("users.csv", users), undo)
	teams := s.file("Id,Name", func(rank int, m member) string { return fmt.Sprintf("T%d,Team of %s", rank, m.login) })
	add("teams", teams, func(r io.Reader) error { return only(db.ImportTeams(ctx, r, options)) }, upload("teams.csv", teams), undo)
	mapping := s.file("Id,UserId", func(rank int, m member) string {
		return m.accounts[record.Git][0].PublicID("") + "," + s.human(rank + 1).accounts[record.Git][0].UUID().String()
	})
	add("mapping", mapping, func(r io.Reader) error { return only(db.ImportMapping(ctx, r, options)) }, upload("user_account_mapping.csv", mapping), undo)
	employers := s.file("# email-map", func(_ int, m member) string { return m.address + " Kiln" })
	add("gitdm", employers, func(r io.Reader) error { return only(db.ImportGitdm(ctx, "stdin", r, options)) }, request{}, undo)
	individuals := s.file("", func(rank int, m member) string {
		return fmt.Sprintf(`"u%d": {"uuid": "u%[1]d", "profile": {"name": %[2]q}, "enrollments": [], "identities": [`+
			`{"id": "u%[1]d", "uuid": "u%[1]d", "source": "git", "name": %[2]q, "email": %[3]q}]}`, rank, m.name, m.address)
	})
	add("sortinghat", `{"organizations": {}, "uidentities": {`+joinLines(individuals)+"}}",
		func(r io.Reader) error { return only(db.ImportSortingHat(ctx, "stdin", r, options)) }, request{}, undo)
	mailmap := s.file("# Second addresses", func(_ int, m member) string {
		return fmt.Sprintf("%s <%s> <%s@old.example>", m.name, m.address, m.login)
	})
	add("mailmap", mailmap, func(r io.Reader) error { return only(db.ImportMailmap(ctx, "stdin", r, options)) }, request{},
		func() error { return only(db.EnableSource(ctx, "stdin", false)) })
	rules := s.file("# Robots", func(_ int, m member) string { return "bot email " + m.address })
	add("rules", rules, func(r io.Reader) error { return db.ImportRules(ctx, r) }, request{},
		func() error { return db.ImportRules(ctx, strings.NewReader("# None")) })
	return append(features, s.resolutions(ctx), s.decisionLog(ctx))
}

// decisionLog gives each interface an entry of another time, since the log takes none twice.
func (s *site) decisionLog(ctx context.Context) feature {
	entry := func(earlier time.Duration) string {
		head := fmt.Sprintf(`{"decision": 1, "summary": "exclusions", "by": "bench", "at": %q}`, time.Now().Add(-earlier).Format(time.RFC3339Nano))
		return s.file(head, func(_ int, m member) string { return fmt.Sprintf(`{"action": "exclude", "value": %q}`, m.address) })
	}
	return feature{
		name: "import decisions", restore: func() error { return s.undo(ctx) }, cli: []string{"import", "decisions", "-"}, input: entry(0),
		library: func() error { return only(s.db.ImportDecisions(ctx, strings.NewReader(entry(time.Second)))) },
	}
}

func joinLines(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", ",") }

func upload(name, file string) request {
	const part = "--kiln\r\nContent-Disposition: form-data; name=\"file\"; filename=%q\r\n\r\n%s\r\n--kiln--\r\n"
	return request{http.MethodPut, "/plugins/org/" + name, "multipart/form-data; boundary=kiln", fmt.Sprintf(part, name, file)}
}

// resolutions cannot be taken back, so each interface gives the same rows a later time.
func (s *site) resolutions(ctx context.Context) feature {
	rows := func(later time.Duration) string {
		at := time.Now().Add(later - time.Minute).Format(time.RFC3339)
		return s.file("", func(_ int, m member) string {
			return fmt.Sprintf(`{"email": %q, "github_login": %q, "source": "live", "resolved_at": %q}`, m.address, m.login, at)
		})[1:]
	}
	return feature{
		name: "import resolutions", restore: func() error { return nil },
		library: func() error {
			return only(s.db.ImportResolutions(ctx, strings.NewReader(rows(-time.Hour)), whodid.ImportOptions{}))
		},
		cli: []string{"import", "resolutions", "-"}, input: rows(0),
		http: post("/identity/ingest", "[%s]", joinLines(rows(time.Second))),
	}
}

// collections each add a new source, with an activity for every fifty accounts, and then disable it.
func (r featureRun) collections(ctx context.Context, at *site) (features []feature) {
	count := at.accounts / 50
	for _, kind := range []struct {
		name  string
		write func(path string, unique int) error
	}{
		{"git", func(path string, _ int) error { return growHistory(path, count) }},
		{"jira", func(path string, unique int) error { return writeIssues(path, unique, unique+count/4) }},
		{"mail", func(path string, unique int) error { return writeNewList(path, unique, count) }},
	} {
		command := []string{"collect", "--project", projectName(0), "--kind", kind.name, "PATH"}
		path := &command[len(command)-1]
		features = append(features, feature{
			name: "collect " + kind.name, cli: command,
			prepare: func() error {
				dir, err := r.newDirectory()
				*path = filepath.Join(dir, kind.name)
				return cmp.Or(err, kind.write(*path, rand.IntN(2_000_000)))
			},
			library: func() error {
				return only(at.db.Collect(ctx, []string{*path}, whodid.CollectOptions{Project: projectName(0), Kind: kind.name}))
			},
			restore: func() error { return only(at.db.EnableSource(ctx, *path, false)) },
		})
	}
	return features
}

// writeNewList writes a list whose Message-IDs no other has.
func writeNewList(path string, unique, messages int) error {
	if err := writeList(path, messages, 1+messages/20); err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, bytes.ReplaceAll(text, []byte("@kiln."), fmt.Appendf(nil, "@kiln%d.", unique)), 0o600)
}

func (r featureRun) upkeep(ctx context.Context, at *site) []feature {
	const source = "/invented/0/3"
	db := at.db
	features := []feature{
		{name: "move a source", library: func() error { return only(db.MoveSource(ctx, source, "elsewhere")) },
			cli: []string{"sources", "move", source, "elsewhere"}, restore: func() error { return only(db.MoveSource(ctx, source, projectName(0))) }},
		{name: "disable a source", library: func() error { return only(db.EnableSource(ctx, source, false)) },
			cli: []string{"sources", "disable", source}, restore: func() error { return only(db.EnableSource(ctx, source, true)) }},
	}
	for _, step := range []string{"identities", "quotes", "tickets"} {
		features = append(features, feature{name: "heal " + step, library: func() error { return only(db.Heal(ctx, step)) }, cli: []string{"heal", step}})
	}
	return append(features, r.copying(ctx, at), r.dataset(ctx, at), at.erasure(ctx))
}

func (r featureRun) copying(ctx context.Context, at *site) feature {
	const name = "bench_copy"
	target, empty := r.location(r.engine, name), func() error { return only(r.empty(ctx, r.engine, name)) }
	return feature{
		name: "copy", prepare: empty, restore: empty, cli: []string{"copy", target},
		library: func() error { return only(whodid.Copy(ctx, at.location, target)) },
	}
}

func (r featureRun) dataset(ctx context.Context, at *site) feature {
	dir := filepath.Join(r.scratch, "dataset")
	return feature{
		name: "export dataset", restore: func() error { return os.RemoveAll(dir) }, cli: []string{"export", "dataset", "--pseudonymize", dir},
		library: func() error { return only(at.db.ExportDataset(ctx, dir, whodid.DatasetOptions{Pseudonymize: true})) },
	}
}

// erasure cannot be taken back. Each use takes another of the least active members, whom no file names.
func (s *site) erasure(ctx context.Context) feature {
	command := []string{"erase", "--yes", "WHO"}
	who := &command[len(command)-1]
	return feature{
		name: "erase", cli: command,
		prepare: func() (err error) {
			for rank := len(s.members) - 1; ; rank-- {
				*who = s.members[rank].address
				if _, err = s.db.Why(ctx, *who); rank%100 != 0 && !errors.Is(err, whodid.ErrNotFound) {
					return err
				}
			}
		},
		library: func() error {
			plan, err := s.db.PlanErasure(ctx, *who, whodid.ErasureOptions{})
			if err != nil {
				return err
			}
			return only(s.db.Erase(ctx, curator, plan))
		},
	}
}
