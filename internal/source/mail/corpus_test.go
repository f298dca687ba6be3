package mail

import (
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// The counts are those of the recorded data's own index.
func TestRecordedArchives(t *testing.T) {
	for _, c := range []struct {
		folder, what string
		want         int
		fits         func(record.Activity) bool
	}{
		{"apache-jira-notifications", "notifications with a key, an action, a host and a person", 440, func(a record.Activity) bool {
			n := a.Mail.Derived.Notice
			return n.Key != "" && n.Action != "" && n.Host == "issues.apache.org" && n.Actor != "" && !strings.HasSuffix(n.Actor, n.Action+")")
		}},
		{"apache-jira-notifications", "comments with their id", 63 + 27, func(a record.Activity) bool {
			return a.Mail.Derived.Notice.Action == "Commented" && a.Mail.Derived.Notice.CommentID > 0
		}},
		{"apache-maven-dev/maven-dev-2017-11-listsao.mbox", "dated mirrors that point at an item", 121, func(a record.Activity) bool {
			m := a.Mail.Derived.Mirror
			return m.Repo != "" && m.Number > 0 && m.Login != "" && !a.At.IsZero()
		}},
		{"jailhouse-dev", "rewritten senders recovered, one message being there twice", 317 - 1, func(a record.Activity) bool {
			_, address := a.Mail.Sender.NameAndEmail()
			return a.Mail.SenderEmail == a.Mail.ListAddress && address != a.Mail.ListAddress
		}},
		{"lucene-java-user", "messages with text", 449, func(a record.Activity) bool { return a.Body != "" }},
	} {
		a := newArchive(t)
		_, err := a.try(NewFiles(testenv.Corpus(t, "mail", c.folder)))
		testenv.Must(t, err)
		got := 0
		for _, message := range a.messages {
			if c.fits(message) {
				got++
			}
		}
		if got != c.want {
			t.Errorf("%s has %d %s, want %d", c.folder, got, c.what, c.want)
		}
	}
}
