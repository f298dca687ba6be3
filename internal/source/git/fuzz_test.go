package git

import (
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
)

// Whatever a commit holds comes back, and changes nothing in the record after it.
func FuzzLog(f *testing.F) {
	f.Add("Mira Holt", "mira@kiln.example", "1620000000 +0530", "Fix\n\nAcked-by: Bo <bo@kiln.example>\n")
	f.Add("\xff", "", "99999999999999999999 -9999", "Merge pull request #1 from bo/x\n\n\n")
	f.Fuzz(func(t *testing.T, name, email, date, message string) {
		_ = readLog(strings.NewReader(message+"\x00"), func(c *commit) error { // as raw output, it may only fail
			c.activity(signatures{})
			return nil
		})
		if strings.ContainsAny(name+email+date, "\n\x00") || strings.Contains(message, "\x00") {
			return // git prints none of these
		}
		entry := strings.Join([]string{"aa", "bb cc", name, email, date, "Bo", "bo@kiln.example", "1", message}, "\n") + "\x00"
		read := 0
		err := readLog(strings.NewReader(entry+entry), func(c *commit) error {
			read++
			a := c.activity(signatures{})
			gotName, gotEmail := a.Roles[0].Account.NameAndEmail()
			if a.Ref != "aa" || a.Body != message || gotName != name || gotEmail != email || a.Roles[1].Account != record.Signature("Bo", "bo@kiln.example") {
				t.Errorf("read %+v", a)
			}
			if zone := a.Roles[0].Zone.Minutes; zone < -15*60 || zone > 15*60 {
				t.Errorf("the zone is %d minutes from UTC", zone)
			}
			return nil
		})
		if err != nil || read != 2 {
			t.Errorf("read %d commits, and %v", read, err)
		}
	})
}

// Nobody is named who is not in the message, and no text hides a last, well-formed trailer.
func FuzzTrailers(f *testing.F) {
	f.Add("Fix\n\nReviewed-by: Hale, Bo <bo@kiln.example>, Jo <jo@kiln.example\r\n[jo: more]\nTested-by : Bo (bo@kiln.example)")
	f.Fuzz(func(t *testing.T, message string) {
		if strings.Contains(message, "\x00") {
			return
		}
		message = "Fix\n" + message + "\n\nSigned-off-by: Ida Frost <ida@kiln.example>\n"
		roles := appendTrailers(nil, message, signatures{})
		for _, role := range roles {
			name, email := role.Account.NameAndEmail()
			invented := func(word string) bool { return !strings.Contains(message, word) }
			if name+email == "" || strings.Contains(name+email, "\n") || invented(email) || slices.ContainsFunc(strings.Fields(name), invented) {
				t.Errorf("found %q <%q>", name, email)
			}
		}
		last := record.Role{Name: record.Signer, Account: record.Signature("Ida Frost", "ida@kiln.example")}
		if len(roles) < maxTrailers && (len(roles) == 0 || roles[len(roles)-1] != last) {
			t.Errorf("the last trailer is not in %v", roles)
		}
	})
}
