// Package property runs property tests.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seedOnce sync.Once

// Check tests a property on the same cases in every run. -rapid.seed tries others.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	seedOnce.Do(func() {
		if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
			_ = seed.Set("1") // cannot fail
		}
	})
	rapid.Check(t, holds)
}
