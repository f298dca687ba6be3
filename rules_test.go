package whodid

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileOverItsLimitIsInvalid(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "whodid.db"))
	if err := db.ImportRules(t.Context(), strings.NewReader(strings.Repeat("#\n", maxRulesMiB<<20))); !errors.Is(err, ErrInvalid) {
		t.Fatalf("got %v", err)
	}
}
