package exchange

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"

	"github.com/whodid/whodid/identity"
)

var evening = time.Date(2026, 3, 14, 21, 20, 0, 0, time.UTC)

func TestParseTime(t *testing.T) {
	for _, text := range []string{
		"2026-03-14T21:20:00Z", "2026-03-14T21:20:00.000000+00:00", "2026-03-14 22:20:00+01", "2026-03-14 17:50:00 -0330",
		"2026-03-14 21:20", "2026/3/14 21:20:00 UTC", "3/14/2026 9:20 PM", "14/03/2026 21:20:00", "14.03.2026, 21:20",
		"14-Mar-26 21:20", "Mar 14, 2026 9:20:00\u202fpm", "Sat, 14 Mar 2026 21:20:00 GMT", "46095.888888889", "1773523200", "1773523200000",
		"2026-03-14 21:20:00 +0000 UTC",
	} {
		if got, err := ParseTime(text); err != nil || !got.Equal(evening) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"01/02/2026":       "day first or month first",
		"3/14/26":          "cannot read",
		"2026-02-30":       "cannot read",
		"2026-03-14 25:00": "cannot read",
		"1.77352E+09":      "cannot read",
		"2026":             "cannot read",
	} {
		if got, err := ParseTime(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func readResolutions(t *testing.T, r io.Reader) (rows []identity.ResolutionRow, err error) {
	for row, err := range ReadResolutions(t.Context(), r, identity.SourceSeed) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func writeSeed(t *testing.T, statements string) *os.File {
	path := filepath.Join(t.TempDir(), "hot #1?.db")
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	if err != nil {
		t.Fatal(err)
	}
	if err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestResolutionFormatsAgree(t *testing.T) {
	const seed = `PRAGMA journal_mode = WAL;
		CREATE TABLE author_login_cache(author_email TEXT PRIMARY KEY, github_login TEXT NOT NULL, resolved_at TIMESTAMP NOT NULL);
		INSERT INTO author_login_cache VALUES ('+ana@kiln.example', 'ana', '2026-03-14T21:20:00.065651+00:00')`
	want := []identity.ResolutionRow{{Email: "+ana@kiln.example", Login: "ana", Source: identity.SourceSeed, ResolvedAt: evening.Add(65651 * time.Microsecond)}}
	var exported bytes.Buffer
	if err := WriteResolutions(&exported, identity.Rows(want)); err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]io.Reader{
		"export":     &exported,
		"seed CSV":   strings.NewReader("github_login;author_email;resolved_at\n@ana;+ana@kiln.example;2026-03-14 21:20:00,065651\n"),
		"JSON Lines": strings.NewReader("\uFEFF\r\n" + `{"Email":"+ana@kiln.example","github_username":"ana","source":" Seed","resolved_at":1773523200.065651}` + "\r\n"),
		"seed":       writeSeed(t, seed),
		"piped seed": io.MultiReader(writeSeed(t, seed)),
	} {
		got, err := readResolutions(t, file)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestResolutionErrorsNameTheLine(t *testing.T) {
	const header = "email,login,source,resolved_at\n\n"
	for want, file := range map[string]io.Reader{
		"line 3: email cannot be empty":      strings.NewReader(header + ",ana,live,2026-03-14\n"),
		"line 3: source must be one of":      strings.NewReader(header + "a@kiln.example,ana,guess,2026-03-14\n"),
		"line 3: resolved_at cannot be zero": strings.NewReader(header + "a@kiln.example,ana,live,\n"),
		"line 3, column resolved_at":         strings.NewReader(header + "a@kiln.example,ana,live,1/2/2026\n"),
		"line 2: login cannot be empty":      strings.NewReader("\n" + `{"email":"a@kiln.example","github_username":null}`),
		"line 1: not one JSON object":        strings.NewReader("{\n}"),
		"a JSON array":                       strings.NewReader("[\n{}]"),
		"no such table: author_login_cache":  writeSeed(t, "CREATE TABLE other (x)"),
	} {
		if _, err := readResolutions(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
