package whodid

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/whodid/whodid/internal/testenv"
)

func TestAFileOverItsLimitIsInvalid(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "whodid.db"))
	if err := db.ImportRules(t.Context(), strings.NewReader(strings.Repeat("#\n", maxRulesMiB<<20))); !errors.Is(err, ErrInvalid) {
		t.Fatalf("got %v", err)
	}
}

func TestRulesAreReadHoweverTheyWereSaved(t *testing.T) {
	const want = "# ours\nbot email ci-*@kiln.example\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(want)
	testenv.Must(t, err)
	db := open(t, filepath.Join(t.TempDir(), "whodid.db"))
	for _, saved := range []string{strings.ReplaceAll(want, "\n", "\r"), utf16} {
		testenv.Must(t, db.ImportRules(t.Context(), strings.NewReader(saved)))
		var got strings.Builder
		testenv.Must(t, db.ExportRules(t.Context(), &got))
		if got.String() != want {
			t.Errorf("%q was stored as %q", saved, got.String())
		}
	}
}
