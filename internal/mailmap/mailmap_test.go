package mailmap_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// Random files of awkward lines give what git check-mailmap gives.
func TestAgreesWithGit(t *testing.T) {
	names := []string{"Mira Holt", "mira holt", "Émile", "émile", "# Dev", "Dev  Anand", ""}
	emails := []string{"a@kiln.example", "A@Kiln.example", "b@kiln.example", " b@kiln.example", "É@kiln.example", "é@kiln.example", ""}
	forms := []string{
		"%[1]s <%[2]s>", "<%[2]s> <%[4]s>", "%s <%s> %s <%s>", "%[1]s<%[2]s><%[4]s> ignored <c@kiln.example>", " \t%s\t<%s>  %s  <%s>\r",
		"#%s <%s> %s <%s>", "%[1]s <%[2]s> # a comment", "%s <%s> # %s <%s>", "%[1]s %[2]s", "%[1]s <%[2]s", "%[1]s <%[2]s> %[3]s <%[4]s", "%[1]s > <%[2]s>",
	}
	var signatures []string
	for _, name := range names {
		for _, email := range emails {
			signatures = append(signatures, strings.TrimLeft(name+" <"+email+">", " "))
		}
	}
	dir := t.TempDir()
	if _, err := testenv.Git(dir, "", "init"); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(values []string) string { return values[random.IntN(len(values))] }
	for range 60 {
		var text string
		var m mailmap.Map
		for range 1 + random.IntN(12) {
			line := fmt.Sprintf(pick(forms), pick(names), pick(emails), pick(names), pick(emails))
			text += line + "\n"
			m.Add(record.Line{Text: line})
		}
		if err := os.WriteFile(filepath.Join(dir, ".mailmap"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		answers, err := testenv.Git(dir, strings.Join(signatures, "\n")+"\n", "check-mailmap", "--stdin")
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Split(answers, "\n")
		for i, signature := range signatures {
			to, _ := m.Lookup(names[i/len(emails)], emails[i%len(emails)])
			if got := strings.TrimLeft(to.Name+" <"+to.Email+">", " "); got != want[i] {
				t.Fatalf("%q gives %q, and in git %q, with\n%s", signature, got, want[i], text)
			}
		}
	}
}

func TestALookUpNamesTheLineThatGaveTheAddress(t *testing.T) {
	m := mailmap.New([]record.Line{{Ref: "1", Text: "<new@kiln.example> <old@kiln.example>"}, {Ref: "2", Text: "Mira Holt <old@kiln.example>"}})
	if to, found := m.Lookup("mira", "OLD@kiln.example"); !found || to.Name != "Mira Holt" || to.Line.Ref != "1" || to.Exact {
		t.Errorf("got %+v, %v", to, found)
	}
	if _, found := m.Lookup("mira", "new@kiln.example"); found {
		t.Error("a line spoke for the address that it maps to")
	}
}
