package quotes

import (
	"strings"
	"testing"
)

// Strip keeps exactly the lines that Removed spares, unchanged and in order.
func FuzzStrip(f *testing.F) {
	f.Add("Yes, it did.\n\nOn 3 May 2021, Bo <bo@kiln.example>\nwrote:\n> Did it crack?\nAK> x\n-- \nMira\n--------\nTo unsubscribe, mail x")
	f.Add("@@ -1,2 +1 @@\n-a\n\n+b\n```\n> x\n```\n-----Original Message-----\nFrom: a\nTo: b\nSubject: c\n\n" + nextPart + "\nAn embedded x")
	f.Add("Bo <bo@kiln.example> wrote:\n| x\n--\nps: y\n\n________\nkiln mailing list\nhttp://kiln.example/listinfo/dev")
	f.Fuzz(func(t *testing.T, body string) {
		var want []string
		given := strings.Split(body, "\n")
		for i, removed := range Removed(body) {
			if !removed && strings.TrimSpace(given[i]) != "" {
				want = append(want, given[i])
			}
		}
		var got []string
		for line := range strings.SplitSeq(Strip(body), "\n") {
			if strings.TrimSpace(line) != "" {
				got = append(got, line)
			}
		}
		if strings.Join(got, "\n") != strings.Join(want, "\n") {
			t.Errorf("kept %q, want %q", got, want)
		}
	})
}
