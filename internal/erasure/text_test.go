package erasure

import (
	"regexp"
	"testing"

	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv/property"
)

func listOf(t *testing.T, known Identifiers) *List {
	rules, err := automation.Load("")
	if err != nil {
		t.Fatal(err)
	}
	world := &World{
		Profiles: []Profile{{Key: record.RosterKey("1"), ID: "1", Kind: record.Human, Identifiers: known}},
		Rules:    rules, IsCommon: func(string) bool { return false },
	}
	plan, err := Draft(world, []string{"1"}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	list := NewList(NewSecret(), nil)
	plan.Enter(list)
	return list
}

var jan = Identifiers{Names: []string{"Jan Vissér", "山田太郎"}, Addresses: []string{"jan@kiln.example", "jan@shed.(none)"}, Logins: []string{"jan"}}

func TestText(t *testing.T) {
	list, anonymous := listOf(t, jan), regexp.MustCompile(`erased-[0-9a-f]+|[0-9a-f]+@erased\.invalid`)
	for text, want := range map[string]string{
		"Jan <JAN@Kiln.example>.":                               "X <X>.",
		"jan at kiln.example (Jan)":                             "X (X)",
		"jan at kiln dot example, jan+git@kiln.example.INVALID": "X, X",
		"+jan@kiln.example jan@shed.(none) jan@shed:~$":         "+X X X:~$",
		"<1709294400-12-1-git-send-email-jan@kiln.example>":     "<1709294400-12-1-git-send-email-X>",
		"> ask jan\n> visser":                                   "> ask X",
		"jan_visser, JanVisser and VISSER":                      "X, X and X",
		"これは山田太郎さんです":                                           "これはXさんです",
		"@jan, [~jan], github.com/jan/glaze":                    "@X, [~X], github.com/X/glaze",
		"Merge pull request #1 from jan/glaze":                  "Merge pull request #1 from X/glaze",
		"marie.jan@kiln.example, jan@kiln.example.org":          "",
		"5 Jan, January, @jan-two, bo@jan.example, Vissers":     "",
		"Jan <jan@fern.example> met jan at noon":                "",
	} {
		if want == "" {
			want = text
		}
		if got := anonymous.ReplaceAllString(list.Text(text), "X"); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestAnyTextLosesAnAddressThatStandsInIt(t *testing.T) {
	list := listOf(t, jan)
	pieces := rapid.SampledFrom([]string{"jan", "Visser", "@", " at ", " dot ", "kiln.example", ".", " ", "\n", "<", "=?", "é", "\xff", "山", "(none)", "%40"})
	property.Check(t, func(t *rapid.T) {
		var before, after string
		for _, text := range []*string{&before, &after} {
			for _, piece := range rapid.SliceOf(pieces).Draw(t, "pieces") {
				*text += piece
			}
		}
		if got := list.Text(before + " <jan@kiln.example> " + after); regexp.MustCompile(`<jan@kiln\.example>`).MatchString(got) {
			t.Fatalf("got %q", got)
		}
	})
}
