package cli

import (
	"testing"

	"github.com/whodid/whodid"
)

func TestProgressNamesAGroup(t *testing.T) {
	group := whodid.Source{Kind: "github", Location: "https://github.com/kiln/*"}
	if got := describeProgress(whodid.Progress{Source: group, Status: "waiting"}); got != "kiln: waiting" {
		t.Errorf("got %q", got)
	}
}
