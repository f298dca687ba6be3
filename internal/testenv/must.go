package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Fataler is a testing.TB or a rapid.T.
type Fataler interface {
	Helper()
	Fatal(args ...any)
}

// Must ends the test on an error.
func Must(t Fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes a file, along with any folders that it needs, and returns its path.
func WriteFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
