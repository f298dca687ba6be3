package maildomain_test

import (
	"testing"

	"github.com/whodid/whodid/internal/maildomain"
)

func TestClassify(t *testing.T) {
	for class, hosts := range map[maildomain.Class]map[string]string{
		maildomain.Own: {
			"lab.kiln.example": "kiln.example", "mail.kiln.example": "kiln.example", "kiln.co.uk": "kiln.co.uk",
			"github.com": "github.com", "orange.com": "orange.com", "fsf.org": "fsf.org",
		},
		maildomain.Provider: {"gmail.com": "gmail.com", "yahoo.co.jp": "yahoo.co.jp", "vip.qq.com": "qq.com", "orange.fr": "orange.fr"},
		maildomain.Forwarder: {
			"apache.org": "apache.org", "gcc.gnu.org": "gnu.org", "member.fsf.org": "fsf.org", "users.noreply.github.com": "github.com",
			"users.noreply.git.kiln.example": "kiln.example", "alumni.college.example": "college.example",
		},
		maildomain.Unregistered: {"": "", "localhost": "", "laptop.local": "", "box.(none)": "", "co.uk": ""},
	} {
		for host, registered := range hosts {
			if got, gotClass := maildomain.Classify(host); got != registered || gotClass != class {
				t.Errorf("%q is %q of class %d, want %q of class %d", host, got, gotClass, registered, class)
			}
		}
	}
}
