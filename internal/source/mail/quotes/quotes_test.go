package quotes

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/testenv/property"
)

func TestStripRemoves(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"quote and attribution":  {"On Mon, 3 May 2021 at 09:15, Ann <ann@kiln.example> wrote:\n> Is it hot?\n\nYes.\n", "Yes."},
		"answers between quotes": {"> one\nFirst.\n\n> two\n\n\nSecond.\n\n\nThird.", "First.\n\nSecond.\n\n\nThird."},
		"wrapped attribution":    {"Yes.\n\nOn Mon, May 3, 2021 at 9:15 AM, Ann Kerr\n<ann@kiln.example>\nwrote:\n\n> Hot?", "Yes."},
		"bare attribution":       {"Ann Kerr writes:\n> Hot?\nYes.", "Yes."},
		"between hyphens":        {"Yes.\n\n---- Ann Kerr wrote ----\n\nHot?", "Yes."},
		"German":                 {"Ja.\n\nAnn <ann@kiln.example> schrieb am Mo., 3.\nMai 2021 um 09:15 Uhr:\n> Heiß?", "Ja."},
		"French":                 {"Le 03/05/2021 09:15, Ann a écrit :\n> Chaud ?\nOui.", "Oui."},
		"no verb":                {"Yes.\n\n2021/5/3 Ann Kerr <ann@kiln.example>\n\n> Hot?", "Yes."},
		"unprefixed below":       {"Yes, it is.\n\nOn 3 May 2021, at 09:15, Ann wrote:\n\nIs it hot?", "Yes, it is."},
		"bar prefix":             {"On 3 May 2021, Ann wrote:\n| Hot?\n\nYes.", "Yes."},
		"initials":               {"AK> Is the kiln\nAK> hot?\n\nYes.", "Yes."},
		"torn off":               {"> The glaze on the second shelf ran down the side of every single green\nbowl\n> we fired.\nPity.", "Pity."},
		"header block":           {"Yes.\n\n________________________________\nFrom: Ann\nSent: Monday\nTo: dev\nSubject: Kiln\n\n> Hot?", "Yes."},
		"banner":                 {"Ja.\n\n-----Ursprüngliche Nachricht-----\nVon: Ann\nAn: dev\nBetreff: Ofen\n\n> Heiß?", "Ja."},
		"signature":              {"Yes.\r\n-- \r\nBo Hale\r\n\r\nKiln Ltd\r\n", "Yes.\r"},
		"postscript":             {"Yes.\n-- \nBo\n\nPS: bring clay.", "Yes.\n\nPS: bring clay."},
		"phone":                  {"Yes.\n\nSent from my phone", "Yes."},
		"Mailman footer":         {"Yes.\n______________________________\nDev mailing list\ndev@kiln.example\nhttps://kiln.example/mailman/listinfo/dev\n", "Yes."},
		"ezmlm footer":           {"Yes.\n\n" + strings.Repeat("-", 60) + "\nTo unsubscribe, e-mail: dev-unsubscribe@kiln.example\nFor additional commands, e-mail: dev-help@kiln.example", "Yes."},
		"Jira footer":            {"Fixed.\n\n--\nThis message was sent by Atlassian Jira\n(v8.20)", "Fixed."},
		"scrubbed":               {"Yes.\n" + nextPart + "\nAn HTML attachment was scrubbed...\nURL: <https://kiln.example/a.html>\n", "Yes."},
		"version of git":         {"@@ -1,2 +1 @@\n-- \n > a\n-- \n2.39.5\n", "@@ -1,2 +1 @@\n-- \n > a"},
		"nothing but quote":      {"> Hot?\n", ""},
	} {
		if got := Strip(c.body); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestStripKeeps(t *testing.T) {
	for name, body := range map[string]string{
		"prose that begins with On": "On issue 123, here is what Alice wrote:\nthe kiln is cold.\n\nOn Monday at 9:15 we fire it.",
		"Python prompts":            "Try:\n\n>>> fire()\n'hot'",
		"shell prompts":             "SQL> select 1;\nSQL> select 2;",
		"code fence":                "```\n> not a quote\n--\n```\nDone.",
		"divider":                   "First.\n--\n" + strings.Repeat("A long thought.\n", 11) + "End.",
		"talk of lists":             "How do I unsubscribe from this mailing list?\n\nSee https://kiln.example/mailman/listinfo/dev",
		"underlined heading":        "Ann commented on KILN-7:\n------------------------\n\nAs the mailing list said at https://kiln.example, no.",
		"a patch's author":          "From: Ann Kerr <ann@kiln.example>\n\nFix the door.",
	} {
		if got := Strip(body); got != body {
			t.Errorf("%s: got %q, want it whole", name, got)
		}
	}
	for body, want := range map[string]string{
		"Hi Ann,\n\nOn 3 May 2021, Ann wrote:\nHot?\nYes.":                             "Hi Ann,\n\nHot?\nYes.",
		"See my comments inline.\n\nOn 3 May 2021, Ann wrote:\nHot?\nYes.":             "See my comments inline.\n\nHot?\nYes.",
		"Steps:\n--\nOpen the door.\n\n--\nBo":                                         "Steps:\n--\nOpen the door.",
		"-----Original Message-----\nFrom: Ann\nTo: Bo\nSubject: x\n\nHot?\n[Bo] Yes.": "Hot?\n[Bo] Yes.",
		"I agree with what the manual says about this very case:\n> Keep it shut.":     "I agree with what the manual says about this very case:",
	} {
		if got := Strip(body); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestStripGivesTheLinesThatAreNotRemoved(t *testing.T) {
	pieces := []string{
		"", " ", "Yes.", "> q", ">>> x", "-- ", "--", "```", "@@ -1 +1 @@", "+a", "From: a", "To: b", "Subject: c", nextPart,
		"On 3 May 2021, a wrote:", "----------", "To unsubscribe", "AK> x", "| x", "\xff:", "-----Original Message-----",
	}
	property.Check(t, func(t *rapid.T) {
		given := rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "lines")
		body := strings.Join(given, "\n")
		var want []string
		for i, removed := range Removed(body) {
			if !removed {
				want = append(want, strings.Fields(given[i])...)
			}
		}
		if got := strings.Join(strings.Fields(Strip(body)), " "); got != strings.Join(want, " ") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
