package exchange

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
)

// The ids are Python's SHA-1 of the lower-cased text that SortingHat hashes.
func TestIdentityID(t *testing.T) {
	for want, identity := range map[string]record.Identity{
		"4c99eaaa1b1c6b5205455eab62af2a156ca2af53": {Source: "git", Name: "Íñigo Løk", Email: "ÍL@Kiln.example"},
		"d3374e049c8d9f1f61b68e929484c365cda754bf": {Source: "github", Username: "Ida-Frost"},
		"a4fabebec1f52c7d58d6ab90fed0d9d088ca8d81": {Source: "git", Name: "ΟΔΟΣ", Username: "İz"},
	} {
		if got := IdentityID(identity); got != want {
			t.Errorf("%+v: got %s, want %s", identity, got, want)
		}
	}
}

func TestRegistrySurvivesWritingAndReading(t *testing.T) {
	want := record.Registry{
		Exclusions:    []string{"root"},
		Organizations: []record.Organization{{Name: "Kiln", Aliases: []string{"Kiln Ltd"}, Domains: []record.Domain{{Name: "a.kiln.example", Exact: true}, {Name: "kiln.example"}}}},
		People: []record.Enrolled{{
			ID: "a1", Name: "Bo <Hale>", Bot: true, Locked: true, Identities: []record.Identity{{ID: "a2", Source: "jira", Username: "bo"}},
			Gender: "female", GenderAccuracy: 90, Country: record.Country{Code: "NO", Alpha3: "NOR", Name: "Norway"},
			Employments: []record.Employment{{Organization: "Kiln", Until: "2017-01-01"}, {Organization: "Kiln", From: "2020-01-01"}},
		}},
	}
	var file bytes.Buffer
	if err := WriteSortingHat(&file, want, time.Now()); err != nil {
		t.Fatal(err)
	}
	got, err := ReadSortingHat(&file)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}

func TestEnrollmentDays(t *testing.T) {
	for times, want := range map[[2]string][]record.Employment{
		{"1800-01-01T00:00:00", "9999-12-31T23:59:59"}:       {{Organization: "Kiln"}},
		{"2014-12-31T23:00:00+00:00", "2015-12-31T23:59:59"}: {{Organization: "Kiln", From: "2015-01-01", Until: "2016-01-01"}},
		{"2015-01-01T00:00:00", "2015-01-01T00:00:00"}:       nil,
	} {
		got, err := ReadSortingHat(strings.NewReader(`{"uidentities": {"a": {"uuid": "a", "identities": [],
			"enrollments": [{"organization": "Unknown"}, {"organization": "Kiln", "start": "` + times[0] + `", "end": "` + times[1] + `"}]}}}`))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got.People[0].Employments); diff != "" || (want == nil) != (len(got.Notes) == 1) {
			t.Errorf("%v: %s %v", times, diff, got.Notes)
		}
	}
}

func TestBrokenSortingHatFilesNameTheCause(t *testing.T) {
	const identity = `"identities": [{"id": "x", "source": "git"}]`
	for text, want := range map[string]string{
		"{\n\"uidentities\": {": "line 2: this is not valid JSON",
		`{"users": []}`:         "not an export of SortingHat",
		`[]`:                    "cannot be a JSON array",
		"{\"uidentities\": {\"a\":\n{\"profile\": {\"is_bot\": 1}}}}":                                   "line 2: uidentities.a.profile.is_bot cannot be a JSON number",
		`{"uidentities": {"a": {` + identity + `}}}`:                                                    "individual a: it has no uuid",
		`{"uidentities": {"a": {"uuid": "a", ` + identity + `}, "b": {"uuid": "b", ` + identity + `}}}`: "identity x is listed twice",
	} {
		if _, err := ReadSortingHat(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
