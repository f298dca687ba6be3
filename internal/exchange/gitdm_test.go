package exchange

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// spellGitdm gives a line for each entry, organization and note.
func spellGitdm(file Gitdm) (lines []string) {
	for _, entry := range file.Entries {
		line := ""
		for _, target := range entry.Targets {
			line += target.Address + target.Login + " "
		}
		for _, e := range entry.Employments {
			line += fmt.Sprintf("[%s|%s|%s|%s]", e.Organization, e.From, e.Until, e.Origin)
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	for _, o := range file.Organizations {
		lines = append(lines, fmt.Sprint(o.Name, " ", o.Domains))
	}
	return append(lines, file.Notes...)
}

var gitdmFiles = []struct {
	name, text string
	want       []string
}{
	{"developers", "# head\nbhale*: bo!kiln.example, Bo!fern.example\n\tKiln until 2017-01-01\n\tC# from Afar from 2017-01-01 until 2020-01-01\n" +
		"\tKiln from 2020-01-01\n\nghost:\n\tNotFound\n", []string{
		"bo@fern.example bo@kiln.example bhale [Kiln||2017-01-01|f:3][C# from Afar|2017-01-01|2020-01-01|f:4][Kiln|2020-01-01||f:5]", "ghost",
	}},
	{"older developers, with a name and only ends", "Bo Hale: bo!kiln.example\r\n  Fern\r\n  Kiln\u00a0until 2017-01-01\r\n", []string{
		"bo@kiln.example [Kiln||2017-01-01|f:3][Fern|2017-01-01||f:2]",
	}},
	{"email map", "\uFEFFida!kiln.example Fern  Works # now\nIda@kiln.example\tKiln < 2020-01-01\nida!kiln.example (Unknown) <2021-01-01\n" +
		"ida!kiln.example NotFound\nraj!users.noreply.github.com Moss\nraj!users.noreply.github.com Kiln\nnobody Moss\n", []string{
		"ida@kiln.example [Kiln||2020-01-01|f:2][Fern Works|2021-01-01||f:1]", "raj@users.noreply.github.com raj [Kiln|||f:6]",
		`line 7 is left out: "nobody" is neither an address nor a domain`, `line 5 is left out: line 6 gives "Kiln" for the same time`,
	}},
	{"domain map", "Kiln.example Fern\nkiln.example Kiln < 2012-07-20\nfern.example Fern\n", []string{
		"Kiln [{kiln.example false 2012-07-20}]", "Fern [{kiln.example false } {fern.example false }]",
	}},
	{"users", "[\n{\"login\": \"BHale\", \"email\": \"bo!kiln.example\", \"affiliation\": \"Kiln, Inc. < 2018-01-01, Fern\", \"tz\": null},\n" +
		"{\"login\": \"ghost\", \"affiliation\": null}]", []string{
		"bo@kiln.example bhale [Kiln, Inc.||2018-01-01|f:2][Fern|2018-01-01||f:2]", "ghost",
	}},
}

func TestGitdmFiles(t *testing.T) {
	for _, c := range gitdmFiles {
		file, err := ReadGitdm(strings.NewReader(c.text), "f")
		if diff := cmp.Diff(c.want, spellGitdm(file)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}

var brokenGitdmFiles = map[string]string{
	"":                                               "not one of gitdm's files",
	"kiln.example Kiln\nfern.example\n":              `line 2: "fern.example" has no employer`,
	"bo$kiln.example Kiln\n":                         "line 1: \"bo$kiln.example\" is neither",
	"bo!kiln.example Kiln < 2020-13-45\n":            "line 1: cannot read",
	"bo!kiln.example Kiln < 01/02/2020\n":            "day first or month first",
	"bo@kiln.example bo@fern.example\n":              "aliases belong in a mailmap",
	"bo: bo!kiln.example\n\tKiln until March 2020\n": "line 2: cannot read the dates",
	"bo: bo!kiln.example\nKiln\n":                    "line 2: expected",
	"Kiln:\n\tbo: bo!kiln.example\n":                 "import developers_affiliations.txt",
	"bo!kiln.example F\xe9rn\n":                      "line 1: this is not UTF-8",
	`[{"login": "bo", "affiliation": "Kiln"}`:        "stops short",
}

func TestBrokenGitdmFilesNameTheCause(t *testing.T) {
	for text, want := range brokenGitdmFiles {
		if _, err := ReadGitdm(strings.NewReader(text), "f"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever is read must be fit to record, and whatever is refused must be blamed on the file.
func FuzzGitdm(f *testing.F) {
	for _, c := range gitdmFiles {
		f.Add(c.text)
	}
	for text := range brokenGitdmFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ReadGitdm(strings.NewReader(text), "f")
		if _, blamed := errors.AsType[*Error](err); err != nil && !blamed {
			t.Fatalf("%T: %v", err, err)
		}
		seen := map[string]bool{}
		for _, entry := range file.Entries {
			key := fmt.Sprintf("%q", entry.Targets)
			if seen[key] || len(entry.Targets) == 0 {
				t.Fatalf("line %d has no targets of its own: %s", entry.Line, key)
			}
			seen[key] = true
			for _, target := range entry.Targets {
				if (target.Address == "") == (target.Login == "") {
					t.Fatalf("line %d: target %+v", entry.Line, target)
				}
			}
			for _, e := range entry.Employments {
				if err := e.Check(); err != nil {
					t.Fatalf("line %d: %v", entry.Line, err)
				}
			}
		}
		for _, o := range file.Organizations {
			if err := o.Check(); err != nil {
				t.Fatalf("line %d: %v", o.Line, err)
			}
		}
	})
}
