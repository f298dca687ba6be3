package github_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/source/forge"
	fake "github.com/whodid/whodid/internal/source/github/githubtest"
)

func identify(t *testing.T, host, path string, questions ...forge.Question) (map[string]string, error) {
	got := map[string]string{}
	err := client(host).Identify(t.Context(), path, questions, func(answers []forge.Answer) error {
		for _, answer := range answers {
			got[answer.Address] = strings.TrimSpace(answer.Account.Key.Key + " " + answer.Strategy)
		}
		return nil
	})
	return got, err
}

func potters(t *testing.T) *fake.Server {
	return start(t, []*fake.User{
		{ID: 1, Login: "ann", Addresses: []string{"ann@kiln.example"}},
		{ID: 2, Login: "bo", Addresses: []string{"bo@kiln.example"}},
		{ID: 3, Login: "cy", Addresses: []string{"cy@kiln.example"}},
		{ID: 4, Login: "di", Email: "Di@kiln.example"},
		{ID: 5, Login: "ed", Addresses: []string{"ed@kiln.example"}},
		{ID: 6, Login: "alfie", Email: "alfie@kiln.example"},
		{ID: 7, Login: "gus", Email: "team@kiln.example"},
		{ID: 8, Login: "hal", Email: "team@kiln.example"},
	}, &fake.Repo{ID: 5, Path: "kiln/glaze", Commits: []fake.Commit{
		{SHA: "a1", Author: "Ann@Kiln.example", Committer: "bo@kiln.example", CoAuthors: []string{"cy@kiln.example"}},
		{SHA: "b2", Author: "stranger@kiln.example", Committer: "bo@kiln.example"},
		{SHA: "c3", Author: "ed@kiln.example"},
	}})
}

func TestIdentify(t *testing.T) {
	server := potters(t)
	got, err := identify(t, server.Host, "kiln/glaze",
		forge.Question{Address: "ann@kiln.example", Commit: "a1"},
		forge.Question{Address: "bo@kiln.example", Commit: "a1"},
		forge.Question{Address: "cy@kiln.example", Commit: "a1"},
		forge.Question{Address: "stranger@kiln.example", Commit: "b2"},
		forge.Question{Address: "di@kiln.example", Commit: "never-pushed"},
		forge.Question{Address: "ed@kiln.example"},
		forge.Question{Address: "fie@kiln.example"},
		forge.Question{Address: "team@kiln.example"},
		forge.Question{Address: `x" OR ann in:login "@kiln.example`},
	)
	want := map[string]string{
		"ann@kiln.example": "1 commit lookup", "bo@kiln.example": "2 commit lookup", "cy@kiln.example": "3 commit lookup",
		"di@kiln.example": "4 user search", "ed@kiln.example": "5 commit search",
		"stranger@kiln.example": "", "fie@kiln.example": "", "team@kiln.example": "", `x" OR ann in:login "@kiln.example`: "",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if asked := strings.Join(server.Asked(), "\n"); strings.Contains(asked, "login \\\"@") || strings.Contains(asked, "%3Astranger") {
		t.Errorf("needless searches in:\n%s", asked)
	}
}

func TestAnErrorIsNotAMiss(t *testing.T) {
	server := potters(t)
	questions := []forge.Question{{Address: "ann@kiln.example", Commit: "a1"}, {Address: "ed@kiln.example"}}
	for broken, want := range map[string]map[string]string{
		"object(oid":      {},
		"search(query":    {"ann@kiln.example": "1 commit lookup"},
		"/search/commits": {"ann@kiln.example": "1 commit lookup"},
	} {
		server.Broken = broken
		got, err := identify(t, server.Host, "kiln/glaze", questions...)
		if diff := cmp.Diff(want, got); err == nil || diff != "" {
			t.Error(broken, err, diff)
		}
	}
	server.Broken = ""
	if got, err := identify(t, server.Host, "kiln/gone", questions...); err == nil || len(got) > 0 {
		t.Errorf("a missing repository gave %v, %v", got, err)
	}
}
