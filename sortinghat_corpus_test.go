package whodid

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/testenv"
)

// SortingHat's own samples are read or refused as there, and those that are read come back out.
func TestSortingHatsSamples(t *testing.T) {
	paths, err := filepath.Glob(testenv.Corpus(t, "sortinghat", "v0.7.23", "sortinghat_*.json"))
	if testenv.Must(t, err); len(paths) == 0 {
		t.Fatal("no samples")
	}
	broken, db := regexp.MustCompile("invalid|missing|empty"), open(t, testenv.SQLite(t))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			testenv.Must(t, err)
			result, err := db.ImportSortingHat(t.Context(), path, bytes.NewReader(text), ImportOptions{By: tess})
			if broken.MatchString(filepath.Base(path)) {
				if !errors.Is(err, ErrInvalid) {
					t.Fatalf("got %v, want a refusal", err)
				}
				return
			}
			testenv.Must(t, err)
			settled(t, db)
			again, err := db.ImportSortingHat(t.Context(), path, bytes.NewReader(text), ImportOptions{By: tess})
			if testenv.Must(t, err); again.Decision.Number != 0 {
				t.Errorf("a repeat recorded %+v", again)
			}
			var exported strings.Builder
			testenv.Must(t, db.ExportSortingHat(t.Context(), &exported))
			want, err := exchange.ReadSortingHat(bytes.NewReader(text))
			testenv.Must(t, err)
			got, err := exchange.ReadSortingHat(strings.NewReader(exported.String()))
			testenv.Must(t, err)
			for i, person := range want.People {
				if person.Name+person.Email == "" && i < len(got.People) { // an empty profile is filled in
					got.People[i].Name, got.People[i].Email = "", ""
				}
			}
			if diff := cmp.Diff(want.People, got.People); diff != "" {
				t.Error(diff)
			}
			_, err = db.Undo(t.Context(), tess, result.Decision.Number)
			testenv.Must(t, err)
		})
	}
}
