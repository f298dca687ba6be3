package mailmap_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// Any file maps the signatures that it mentions as git does.
func FuzzMailmap(f *testing.F) {
	f.Add("Mira Holt <mira@kiln.example> M <OLD@kiln.example>\r\n# <a>\n<new@kiln.example><mira@kiln.example> x\nBo <>\nJo <j> <>")
	f.Add("\v\fMira\u00a0 <a> \x00 <b>\n\xff <A>")
	dir := testenv.Repository(f)
	f.Fuzz(func(t *testing.T, text string) {
		var m mailmap.Map
		asked := [][2]string{{"Nobody", "nobody@kiln.example"}}
		for line := range strings.SplitSeq(text, "\n") {
			if len(line) > 1000 {
				return // git reads a longer one in pieces
			}
			m.Add(record.Line{Text: line})
			if e, _ := mailmap.Parse(line); !strings.ContainsAny(e.OldName+e.OldEmail+e.Email, "<>") {
				asked = append(asked, [2]string{e.OldName, e.OldEmail}, [2]string{"Bo", e.OldEmail}, [2]string{"Bo", e.Email})
			}
		}
		var questions, want string
		for _, signature := range asked {
			to, _ := m.Lookup(signature[0], signature[1])
			questions += strings.TrimPrefix(signature[0]+" <"+signature[1]+">\n", " ")
			want += strings.TrimPrefix(to.Name+" <"+to.Email+">\n", " ")
		}
		if err := os.WriteFile(filepath.Join(dir, ".mailmap"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := testenv.Git(dir, questions, "check-mailmap", "--stdin"); err != nil || got != want {
			t.Errorf("for %q git gives %q (%v), and we %q", questions, got, err, want)
		}
	})
}
