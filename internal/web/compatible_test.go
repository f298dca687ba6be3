package web_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/testenv"
)

func (s site) putFile(name, content string) reply {
	return s.upload(http.MethodPut, "/plugins/org/"+name, content)
}

func TestDevLakeSamplesGoInAndComeOut(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		s := emptySite(t, newDB())
		for _, name := range []string{"teams.csv", "users.csv"} {
			sample := s.get("/plugins/org/" + name + "?fake_data=true").is(200).body
			header, _, _ := strings.Cut(sample, "\n")
			s.putFile(name+"?dry_run=true", sample).is(200, `"summary":"add`)
			equal(t, "after a dry run", s.get("/plugins/org/"+name).body, header+"\n")
			s.putFile(name, sample).is(200)
			for _, prefix := range []string{"", "/api", "/rest", "/api/rest"} {
				got := s.get(prefix + "/plugins/org/" + name).is(200)
				equal(t, name, []string{got.body, got.header.Get("Content-Type")}, []string{sample, "text/csv; charset=utf-8"})
			}
		}
		roster := func() []string { return testenv.Rows(t, s.db, "SELECT name FROM users ORDER BY name") }
		s.putFile("users.csv", "Id,Name,Email,TeamIds\n").refused(400, "no rows")
		s.putFile("users.csv", "Id,Name,Email,TeamIds\n1,Ada Quill,ada@kiln.example,9\n").refused(400, "line 2", "unknown team")
		s.send(http.MethodPut, "/plugins/org/users.csv", "text/csv", strings.NewReader("Id\n")).refused(400, "multipart/form-data")
		equal(t, "after refusals", roster(), []string{"Ada Quill", "Bo Reyes"})
		s.putFile("users.csv", "\uFEFFid;name;email;teamids\r\n1;Ada Quill;ada@kiln.example;1\r\n").is(200)
		equal(t, "after a shorter file", roster(), []string{"Ada Quill"})
		s.post("/api/v1/decisions", `{"action": "undo", "id": 3}`).is(201)
		equal(t, "after undo", roster(), []string{"Ada Quill", "Bo Reyes"})
	})
}

func TestDevLakeMappingRoundTrip(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		s.putFile("users.csv", "Id,Name,Email,TeamIds\nU1,Bodhi Reyes,b@kiln.example,\n").is(200)
		mapping := s.get("/plugins/org/user_account_mapping.csv").is(200, "Id,Email,FullName,UserName,AvatarUrl,Organization,CreatedDate,Status,UserId").body
		s.putFile("user_account_mapping.csv", mapping).is(200, `"no change"`)
		edited := regexp.MustCompile(`(?m)^([^,]*,z@glaze\.example,(?:[^,]*,){6})[^,]*`).ReplaceAllString(mapping, "${1}U1")
		equal(t, "changes", len(decode[whodid.Imported](s.putFile("user_account_mapping.csv", edited)).Changes), 1)
		equal(t, "one person", s.same("z@glaze.example", "b@kiln.example"), true)

		ada, err := s.db.Why(t.Context(), "ada@kiln.example")
		testenv.Must(t, err)
		moved := regexp.MustCompile(`(?m)^([^,]*,c@kiln\.example,(?:[^,]*,){6})[^,]*`).ReplaceAllString(edited, "${1}"+ada.Person.ID)
		s.putFile("user_account_mapping.csv", moved).is(200, " to Ada Quill")
	})
}

func TestCommitgraphClients(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		stored := func() []string {
			return testenv.Rows(t, s.db, "SELECT email || ' ' || login FROM email_resolution ORDER BY 1")
		}
		s.post("/identity/ingest", `[]`).is(200)
		s.post("/identity/ingest", `[
			{"email": "none@kiln.example", "github_username": null, "source": "live", "resolved_at": "2024-03-14T21:20:01.065651+00:00"},
			{"email": "c@kiln.example", "github_username": "cleo", "source": "live", "resolved_at": "2024-03-14T21:20:01Z"},
			{"email": "", "github_username": "x", "source": "live", "resolved_at": "2024-03-14T21:20:01Z"}]`).refused(400, "row 2: email cannot be empty")
		s.post("/email-resolution/resolve", `{"email": "c@kiln.example", "login": "cleo", "source": "live", "resolved_at": "2024-03-14T21:20:01Z"}`).refused(400, "github_login")
		equal(t, "after bad rows", len(stored()), 0)

		s.post("/identity/ingest", `[
			{"email": "none@kiln.example", "github_username": null, "source": "live", "resolved_at": "2024-03-14T21:20:01.065651+00:00"},
			{"email": "B@kiln.example", "github_username": "bodhi", "source": "live", "resolved_at": "2024-03-14T21:20:01.065651+00:00", "worker_id": "w1"}]`).
			is(200, `"added":1`, `"negative":1`)
		s.post("/email-resolution/resolve", `{"email": "b@wheel.example", "github_login": "bodhi", "source": "manual", "resolved_at": "2024-03-14T21:20:01Z"}`).is(200, `"added":1`)
		s.post("/email-resolution/resolve", `{"email": "b@wheel.example", "github_login": "other", "source": "live", "resolved_at": "2025-01-01T00:00:00Z"}`).is(200, `"conflict_manual":1`)
		equal(t, "stored", stored(), []string{"b@kiln.example bodhi", "b@wheel.example bodhi"})
		equal(t, "one person", s.same("b@kiln.example", "b@wheel.example"), true)
	})
}

var uploadKey = regexp.MustCompile(`name="key" value="(\w+)"`)

func (s site) preview(format, content string) (confirmation string) {
	s.t.Helper()
	return "key=" + uploadKey.FindStringSubmatch(s.upload(http.MethodPost, "/import", content, "format", format).is(200, "What would change").body)[1]
}

func TestAnUploadChangesNothingUntilItsOwnerConfirmsIt(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		ann := s.with("Authorization", "Bearer "+s.token("ann", whodid.Curate))
		ben := s.with("Authorization", "Bearer "+s.token("ben", whodid.Curate))
		for format, file := range map[string]struct{ content, who string }{
			"mailmap":     {"Bodhi Reyes <b@kiln.example> <b@wheel.example>\n", "b"},
			"resolutions": {"email,login,resolved_at\nc@kiln.example,cleo,2024-01-01\nc@wheel.example,cleo,2024-01-01\n", "c"},
		} {
			joined := func() bool { return s.same(file.who+"@kiln.example", file.who+"@wheel.example") }
			confirmation := ann.preview(format, file.content)
			ben.submit("/import/confirm", confirmation).is(410)
			equal(t, format+" before", joined(), false)
			ann.submit("/import/confirm", confirmation).is(200, "Imported")
			equal(t, format+" after", joined(), true)
			ann.submit("/import/confirm", confirmation).is(410, "upload the file again")
			ann.upload(http.MethodPost, "/import", file.content, "format", format).is(200, "Nothing to import")
		}
		for format, content := range map[string]string{
			"gitdm": "b!kiln.example Moss < 2100-01-01\n",
			"sortinghat": `{"uidentities": {"c1": {"uuid": "c1", "enrollments": [{"organization": "Fern", "start": "1990-01-01"}],
				"identities": [{"id": "c1", "source": "git", "email": "c@kiln.example"}]}}}`,
		} {
			ann.submit("/import/confirm", ann.preview(format, content)).is(200, "Imported", "Undo")
			ann.upload(http.MethodPost, "/import", content, "format", format).is(200, "Nothing to import")
		}
		equal(t, "an individual's uuid", s.same("c1", "c@wheel.example"), true)
		ann.upload(http.MethodPost, "/import", "Name\nAda\n", "format", "users").is(400, "Nothing was imported from upload.csv", "Id")

		// A refresh would fail if it took the uploaded mailmap's name for a path.
		s.collect("")
		equal(t, "after a refresh", s.same("b@kiln.example", "b@wheel.example"), true)
	})
}
