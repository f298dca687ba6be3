package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
)

// imports read files that each have a line for another hundredth of the members.
func (s *site) imports(ctx context.Context, turn way) (features []feature) {
	db, options, now := s.db, whodid.ImportOptions{By: curator}, time.Now().Format(time.RFC3339Nano)
	lines := func(line func(rank int, m member) string) (all []string) {
		for rank := 110 + 20*int(turn) + len(features); rank < len(s.members)-1; rank += 100 {
			all = append(all, line(rank, s.members[rank]))
		}
		return all
	}
	file := func(header string, line func(rank int, m member) string) string {
		return header + "\n" + strings.Join(lines(line), "\n") + "\n"
	}
	add := func(format, file string, read func(io.Reader) error, sent request) {
		features = append(features, feature{
			name: "import " + format, library: func() error { return read(strings.NewReader(file)) },
			cli: []string{"import", format, "-"}, input: file, http: sent,
		})
	}
	mapping := file("Id,UserId", func(rank int, m member) string {
		return m.accounts[record.Git][0].PublicID("") + "," + s.human(rank + 1).accounts[record.Git][0].UUID().String()
	})
	add("mapping", mapping, func(r io.Reader) error { return only(db.ImportMapping(ctx, r, options)) }, upload("user_account_mapping.csv", mapping))
	teams := file("Id,Name", func(rank int, m member) string { return fmt.Sprintf("T%d,Team of %s", rank, m.login) })
	add("teams", teams, func(r io.Reader) error { return only(db.ImportTeams(ctx, r, options)) }, upload("teams.csv", teams))
	users := file("Id,Name,Email", func(rank int, m member) string { return fmt.Sprintf("U%d,%s,%s", rank, m.name, m.address) })
	add("users", users, func(r io.Reader) error { return only(db.ImportUsers(ctx, r, options)) }, upload("users.csv", users))
	add("gitdm", file("# email-map", func(_ int, m member) string { return m.address + " Kiln" }),
		func(r io.Reader) error { return only(db.ImportGitdm(ctx, "stdin", r, options)) }, request{})
	add("mailmap", file("# Second addresses", func(_ int, m member) string {
		return fmt.Sprintf("%s <%s> <%s@old.example>", m.name, m.address, m.login)
	}), func(r io.Reader) error { return only(db.ImportMailmap(ctx, "stdin", r, options)) }, request{})
	add("decisions", file(fmt.Sprintf(`{"decision": 1, "summary": "exclusions", "by": "bench", "at": %q}`, now),
		func(_ int, m member) string { return fmt.Sprintf(`{"action": "exclude", "value": %q}`, m.address) }),
		func(r io.Reader) error { return only(db.ImportDecisions(ctx, r)) }, request{})
	add("rules", file("# Robots", func(_ int, m member) string { return "bot email " + m.address }),
		func(r io.Reader) error { return db.ImportRules(ctx, r) }, request{})

	resolution := func(_ int, m member) string {
		return fmt.Sprintf(`{"email": %q, "github_login": %q, "source": "live", "resolved_at": %q}`, m.address, m.login, now)
	}
	rows := lines(resolution)
	add("resolutions", strings.Join(rows, "\n"), func(r io.Reader) error { return only(db.ImportResolutions(ctx, r, whodid.ImportOptions{})) },
		post("/identity/ingest", "[%s]", strings.Join(rows, ",")))
	features = append(features, feature{name: "one resolution", http: post("/email-resolution/resolve", "%s", lines(resolution)[0])})

	individual := func(rank int, m member) string {
		return fmt.Sprintf(`{"uuid": "u%[1]d", "profile": {"name": %[2]q}, "enrollments": [], "identities": [`+
			`{"id": "u%[1]d", "uuid": "u%[1]d", "source": "git", "name": %[2]q, "email": %[3]q}]}`, rank, m.name, m.address)
	}
	keyed := lines(func(rank int, m member) string { return fmt.Sprintf(`"u%d": %s`, rank, individual(rank, m)) })
	add("sortinghat", `{"organizations": {}, "uidentities": {`+strings.Join(keyed, ",")+"}}",
		func(r io.Reader) error { return only(db.ImportSortingHat(ctx, "stdin", r, options)) }, request{})
	return append(features, s.sortingHatServer(ctx, lines(individual)))
}

func upload(name, file string) request {
	const part = "--kiln\r\nContent-Disposition: form-data; name=\"file\"; filename=%q\r\n\r\n%s\r\n--kiln--\r\n"
	return request{http.MethodPut, "/plugins/org/" + name, "multipart/form-data; boundary=kiln", fmt.Sprintf(part, name, file)}
}

// sortingHatServer imports from a fake that gives all its individuals on one page.
func (s *site) sortingHatServer(ctx context.Context, individuals []string) feature {
	var server *httptest.Server
	answer := func(w http.ResponseWriter, r *http.Request) {
		var listed []string
		if query, _ := io.ReadAll(r.Body); strings.Contains(string(query), "individuals") {
			listed = individuals
		}
		fmt.Fprintf(w, `{"data": {"list": {"entities": [%s], "pageInfo": {"hasNext": false, "totalResults": %d}}}}`, strings.Join(listed, ","), len(listed))
	}
	return feature{
		name: "import sortinghat from its server", cli: []string{"import", "sortinghat"},
		prepare: func(f *feature) error {
			server = httptest.NewServer(http.HandlerFunc(answer))
			f.cli = append(f.cli, server.URL)
			return nil
		},
		library: func() error {
			return only(s.db.ImportSortingHatServer(ctx, whodid.SortingHatServer{URL: server.URL}, whodid.ImportOptions{By: curator}))
		},
		cleanUp: func() error { server.Close(); return nil },
	}
}
