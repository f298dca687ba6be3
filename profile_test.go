package whodid

import (
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

func TestARecordIsFoundByItsPublicRefAndLinksToItsForge(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db := open(t, newDB())
		author := []record.Role{{Name: record.Author, Account: record.Signature("Ada Quill", "ada@kiln.example")}}
		want := map[string]string{"github:GithubIssue:1:77": "https://github.com/kiln/glaze/issues/3"}
		feed(t, db, Source{Kind: "github", Location: "https://github.com/kiln/glaze", Host: record.GitHubHost}, record.Batch{Activities: []record.Activity{
			{Kind: record.Issue, Ref: "github:GithubIssue:github.com:77", URL: want["github:GithubIssue:1:77"], Roles: author},
		}})
		for digit, clone := range map[string]struct{ location, page string }{
			"a": {"https://github.com/kiln/glaze.git", "https://github.com/kiln/glaze/commit/"},
			"b": {"ssh://git@gitlab.com/kiln/tools/wheel", "https://gitlab.com/kiln/tools/wheel/commit/"},
			"c": {"https://git.kiln.example/glaze.git", ""},
			"d": {"/srv/github.com/glaze", ""},
		} {
			hash := strings.Repeat(digit, 40)
			if want[hash] = ""; clone.page != "" {
				want[hash] = clone.page + hash
			}
			feed(t, db, Source{Kind: "git", Location: clone.location}, record.Batch{Activities: []record.Activity{{Kind: record.Commit, Ref: hash, Roles: author}}})
		}
		settled(t, db)
		for ref, link := range want {
			got, err := db.Record(t.Context(), ref)
			testenv.Must(t, err)
			if got.Ref != ref || got.URL != link || len(got.Parts) != 1 {
				t.Errorf("%s: got %+v, want the link %q", ref, got, link)
			}
		}
	})
}
