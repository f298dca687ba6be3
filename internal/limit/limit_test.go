package limit_test

import (
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/whodid/whodid/internal/limit"
)

func TestReadAllTakesAllUpToTheLimit(t *testing.T) {
	text := strings.Repeat("glaze, ", 1<<20)
	for _, size := range []int{0, 1, 4 << 10, 12<<10 + 1, 3 << 20} {
		if got, err := limit.ReadAll(iotest.HalfReader(strings.NewReader(text[:size])), "it", 3); err != nil || string(got) != text[:size] {
			t.Errorf("read %d of %d bytes, and %v", len(got), size, err)
		}
	}
	_, err := limit.ReadAll(strings.NewReader(text[:3<<20+1]), "it", 3)
	if _, refused := errors.AsType[*limit.Error](err); !refused {
		t.Errorf("one byte more gave %v", err)
	}
}
