package exchange

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv/property"
)

func drawRewrites(t *rapid.T) []Rewrite {
	people := []Ident{{"Ana Ruiz", "ana@kiln.example"}, {"#1 Bo", "Bo@kiln.example"}}
	return rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) Rewrite {
		seen := Ident{
			rapid.SampledFrom([]string{"Ana Ruiz", "ana ruiz", "#1 Bo", "Éva", ""}).Draw(t, "name"),
			rapid.SampledFrom([]string{"ana@kiln.example", "ANA@kiln.example", "Bo@kiln.example", "root@localhost", ""}).Draw(t, "email"),
		}
		return Rewrite{Seen: seen, Shown: rapid.SampledFrom(append(people, seen)).Draw(t, "shown"), Personal: rapid.Bool().Draw(t, "personal")}
	}), 1, 8, func(r Rewrite) Ident { return r.Seen }).Draw(t, "rewrites")
}

func TestGitShowsWhatTheMailmapMeans(t *testing.T) {
	dir := t.TempDir()
	if out, err := exec.Command("git", "init", "-q", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	property.Check(t, func(t *rapid.T) {
		rewrites := drawRewrites(t)
		var file bytes.Buffer
		left, err := WriteMailmap(&file, rewrites)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, ".mailmap"), file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		args := []string{"-C", dir, "check-mailmap"}
		for _, rewrite := range rewrites {
			args = append(args, rewrite.Seen.String())
		}
		out, err := exec.Command("git", args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		for i, shown := range strings.Split(strings.TrimSpace(string(out)), "\n") {
			want := rewrites[i].Shown
			if slices.Contains(left, rewrites[i]) {
				want = rewrites[i].Seen // never somebody else
			}
			if shown != want.String() {
				t.Fatalf("git shows %v as %s, want %v, with\n%s", rewrites[i].Seen, shown, want, &file)
			}
		}
	})
}

func TestMailmapHasNoSpareLine(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rewrites := drawRewrites(t)
		var file bytes.Buffer
		if _, err := WriteMailmap(&file, rewrites); err != nil {
			t.Fatal(err)
		}
		var lines []record.Line
		for line := range strings.Lines(file.String()) {
			lines = append(lines, record.Line{Text: line})
		}
		whole := mailmap.New(lines)
		for i := range lines {
			without := mailmap.New(slices.Delete(slices.Clone(lines), i, i+1))
			if !slices.ContainsFunc(rewrites, func(r Rewrite) bool {
				a, _ := whole.Lookup(r.Seen.Name, r.Seen.Email)
				b, _ := without.Lookup(r.Seen.Name, r.Seen.Email)
				return a.Name != b.Name || a.Email != b.Email
			}) {
				t.Fatalf("line %d does nothing:\n%s", i+1, &file)
			}
		}
	})
}
