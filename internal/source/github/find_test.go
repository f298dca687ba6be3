package github_test

import (
	"fmt"
	"testing"

	fake "github.com/whodid/whodid/internal/source/github/githubtest"
)

func TestFind(t *testing.T) {
	repos := []*fake.Repo{{Path: "ann/Notes"}, {Path: "ann/glaze", Fork: true}}
	for i := range 130 {
		repos = append(repos, &fake.Repo{Path: fmt.Sprint("Kiln/pot", i)})
	}
	server := start(t, []*fake.User{user(1, "ann")}, repos...)
	for path, want := range map[string]string{
		"Kiln/Glaze":             " 1 kiln/glaze false",
		"kiln/glaze/pull/7":      " 1 kiln/glaze false",
		"kiln/.github":           " 1 kiln/.github false",
		"KILN":                   "kiln 130 kiln/pot129 false",
		"orgs/kiln/repositories": "kiln 130 kiln/pot129 false",
		"ann":                    "ann 2 ann/glaze true",
		"nobody":                 "",
		"kiln/..":                "",
		"kiln/a?b":               "",
		"":                       "",
	} {
		got := ""
		if found, err := client(server.Host).Find(t.Context(), path); err == nil {
			last := found.Repositories[len(found.Repositories)-1]
			got = fmt.Sprintf("%s %d %s %t", found.Group, len(found.Repositories), last.Path, last.Fork)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}
