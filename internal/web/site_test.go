package web_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"mime/multipart"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/web"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// site is a running server, and a client of it.
type site struct {
	*web.Server
	t       *testing.T
	db      *whodid.DB
	headers map[string]string
}

func open(t *testing.T, location string) *whodid.DB {
	t.Helper()
	db, err := whodid.Open(t.Context(), location, whodid.Options{})
	testenv.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func serve(t *testing.T, db *whodid.DB, address string, options web.Options) site {
	t.Helper()
	if options.User = "tess"; options.Log == nil {
		options.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	server, err := web.Listen(t.Context(), db, address, options)
	testenv.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		testenv.Must(t, <-ended)
	})
	return site{Server: server, t: t, db: db}
}

func emptySite(t *testing.T, location string) site {
	return serve(t, open(t, location), "127.0.0.1:0", web.Options{})
}

// eachKiln runs a test on the invented community, on both databases.
func eachKiln(t *testing.T, test func(*testing.T, site)) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) { test(t, kiln(t, newDB())) })
}

const (
	markup      = `<img src=x onerror="document.title='run'">`
	hostileName = `Mal "Quote" O'Hara & {{.}}` + "\u202e"
)

// namesakes appear in both projects under different addresses, which only suggests.
var namesakes = []string{"Bodhi Reyes", "Cleo Marchetti", "Dara Okonkwo"}

func kiln(t *testing.T, location string) site {
	t.Helper()
	s := emptySite(t, location)
	at := func(month time.Month) time.Time { return time.Date(2021, month, 9, 12, 0, 0, 0, time.UTC) }
	first := []testenv.Commit{
		{Author: "Ada Quill <ada@kiln.example>", At: at(1), Message: "Light the kiln\n\nSlowly."},
		{Author: "Ada Quill <ada@kiln.example>", Message: "Load the shelves"},
		{Author: "A. Quill <ada@kiln.example>", At: at(3), Message: "Close the door"},
		{Author: "Ada Quill <7+aquill@users.noreply.github.com>", Message: "Fix the cone chart"},
		{Author: "Zoë Łukasik <z@glaze.example>", Message: "Mix celadon"},
		{Author: "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>", Message: "Bump clay"},
		{Author: hostileName + " <mal@kiln.example>", Message: markup + "\n\n<script>document.title='run'</script>"},
		{Author: "Emeka Thorne <21+ethorne@users.noreply.github.com>", Message: "Sieve the slip"},
		{Author: "emeka <me@laptop.example>", Branch: "wax", Message: "Wax the feet"},
		{Author: "Ada Quill <ada@kiln.example>", Merge: "wax", Message: "Merge pull request #1 from ethorne/wax"},
	}
	var second []testenv.Commit
	for i, name := range namesakes {
		first = append(first, testenv.Commit{Author: name + " <" + "bcd"[i:i+1] + "@kiln.example>"})
		second = append(second, testenv.Commit{Author: name + " <" + "bcd"[i:i+1] + "@wheel.example>", At: at(6)})
	}
	tickets := testenv.WriteFile(t, t.TempDir(), "issues.jsonl", jiratest.Export("https://jira.kiln.example", &jiratest.Issue{
		ID: 1, Key: "KILN-1", Summary: "The door sticks", Status: "Open", Category: "new", Created: at(4), Updated: at(4),
		Reporter: &jiratest.User{Key: "u1", Name: "adaq", DisplayName: "Ada Quill", Email: "ada@kiln.example"},
	}))
	s.collect("kiln", testenv.Repository(t, first...), tickets)
	s.collect("wheel", testenv.Repository(t, second...))
	return s
}

func (s site) collect(project string, targets ...string) {
	s.t.Helper()
	_, err := s.db.Collect(s.t.Context(), targets, whodid.CollectOptions{Project: project})
	testenv.Must(s.t, err)
}

func (s site) token(name string, access whodid.Access) string {
	secret, err := s.db.CreateToken(s.t.Context(), name, access)
	testenv.Must(s.t, err)
	return secret
}

func (s site) log() []whodid.Decision {
	log, err := s.db.Log(s.t.Context())
	testenv.Must(s.t, err)
	return log
}

// actions lists what the log holds, as "ACTION by NAME".
func (s site) actions() (actions []string) {
	for _, entry := range s.log() {
		actions = append(actions, entry.Action+" by "+entry.By)
	}
	return actions
}

func (s site) same(who, other string) bool {
	s.t.Helper()
	comparison, err := s.db.Compare(s.t.Context(), who, other)
	testenv.Must(s.t, err)
	return comparison.Same
}

func (s site) people() []whodid.Person {
	people, err := store.All(s.db.People(s.t.Context(), "", whodid.PeopleQuery{}))
	testenv.Must(s.t, err)
	return people
}

// with returns a client that also sends a header.
func (s site) with(name, value string) site {
	headers := map[string]string{name: value}
	maps.Copy(headers, s.headers)
	s.headers = headers
	return s
}

type reply struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (s site) send(method, path, contentType string, body io.Reader) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, body)
	testenv.Must(s.t, err)
	request.Header.Set("Content-Type", contentType)
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	request.Host = s.headers["Host"]
	response, err := client.Do(request)
	testenv.Must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	testenv.Must(s.t, err)
	return reply{s.t, method + " " + path, response.StatusCode, response.Header, string(text)}
}

func (s site) get(path string) reply { return s.send(http.MethodGet, path, "", nil) }

func (s site) post(path, json string) reply {
	return s.send(http.MethodPost, path, "application/json", strings.NewReader(json))
}

func (s site) submit(path, form string) reply {
	return s.send(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form))
}

// upload sends a file, and then the names and values of other fields.
func (s site) upload(method, path, content string, fields ...string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "upload.csv")
	testenv.Must(s.t, err)
	_, err = io.WriteString(file, content)
	testenv.Must(s.t, err)
	for ; len(fields) > 0; fields = fields[2:] {
		testenv.Must(s.t, form.WriteField(fields[0], fields[1]))
	}
	testenv.Must(s.t, form.Close())
	return s.send(method, path, form.FormDataContentType(), &body)
}

// is checks the status, and some parts of the body.
func (r reply) is(status int, parts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: status %d, want %d:\n%s", r.request, r.status, status, r.body)
	}
	contains(r.t, r.body, parts...)
	return r
}

// refused is like is, for problem+json.
func (r reply) refused(status int, parts ...string) {
	r.t.Helper()
	equal(r.t, r.request, r.is(status, parts...).header.Get("Content-Type"), "application/problem+json")
	var problem struct{ Status int }
	testenv.Must(r.t, json.Unmarshal([]byte(r.body), &problem))
	equal(r.t, r.request, problem.Status, status)
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	if r.status/100 != 2 {
		r.is(http.StatusOK)
	}
	testenv.Must(r.t, json.Unmarshal([]byte(r.body), &value))
	return value
}
