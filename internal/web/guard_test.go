package web_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/web"
)

var (
	readPaths = []string{
		"/", "/people", "/people/x", "/accounts", "/activity", "/records", "/review", "/decisions", "/import", "/metrics",
		"/api/v1/overview", "/api/v1/people", "/api/v1/people/x", "/api/v1/accounts", "/api/v1/activity", "/api/v1/why", "/api/v1/compare",
		"/api/v1/records", "/api/v1/suggestions", "/api/v1/decisions", "/api/v1/sources", "/plugins/org/users.csv", "/rest/plugins/org/teams.csv",
	}
	writeRoutes = []string{
		"POST /decisions", "POST /review", "POST /import", "POST /import/confirm", "POST /api/v1/decisions", "POST /identity/ingest",
		"POST /email-resolution/resolve", "PUT /plugins/org/users.csv", "PUT /api/plugins/org/teams.csv", "PUT /plugins/org/user_account_mapping.csv",
	}
)

func (s site) refusesWrites(status int, parts ...string) {
	s.t.Helper()
	for _, route := range writeRoutes {
		method, path, _ := strings.Cut(route, " ")
		s.send(method, path, "application/x-www-form-urlencoded", strings.NewReader("action=exclude&value=x")).is(status, parts...)
	}
	equal(s.t, "the log", s.actions(), nil)
}

func TestForeignHostsAndOtherSitesAreRefused(t *testing.T) {
	t.Parallel()
	s := emptySite(t, testenv.SQLite(t))
	for _, host := range []string{"localhost:1", "LOCALHOST", "127.0.0.1", "[::1]:8080"} {
		s.with("Host", host).get("/api/v1/people").is(200)
	}
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example:8080", "192.0.2.1"} {
		s.with("Host", host).get("/api/v1/people").refused(403, "--host")
		s.with("Host", host).get("/").is(403, "--host")
	}
	s.with("Sec-Fetch-Site", "cross-site").refusesWrites(403, "site may not write")
	s.with("Sec-Fetch-Site", "same-site").refusesWrites(403, "site may not write")
	s.with("Origin", "http://other.example").refusesWrites(403, "site may not write")
	s.with("Origin", s.URL).submit("/decisions", "action=exclude&value=x").is(303)
	s.with("X-Forwarded-For", "192.0.2.1").get("/api/v1/people").refused(401, "proxy")
}

func TestOnlyLoopbackUntilATokenIsInForce(t *testing.T) {
	t.Parallel()
	db := open(t, testenv.SQLite(t))
	refused := func() {
		t.Helper()
		for address, hosts := range map[string][]string{":0": nil, "0.0.0.0:0": nil, "[::]:0": nil, "127.0.0.1:0": {"whodid.kiln.example"}} {
			_, err := web.Listen(t.Context(), db, address, web.Options{Hosts: hosts})
			contains(t, fmt.Sprint(err), "whodid token create")
		}
	}
	refused()
	secret, err := db.CreateToken(t.Context(), "ann", whodid.ReadOnly)
	testenv.Must(t, err)
	s := serve(t, db, ":0", web.Options{Hosts: []string{"Whodid.kiln.example"}})
	s.get("/api/v1/people").refused(401)
	ann := s.with("Authorization", "Bearer "+secret)
	ann.with("Host", "whodid.kiln.example:443").get("/api/v1/people").is(200)
	ann.with("Host", "192.0.2.1:8080").get("/api/v1/people").is(200)
	ann.with("Host", "other.example").get("/api/v1/people").refused(403)
	testenv.Must(t, db.RevokeToken(t.Context(), "ann"))
	refused()
}

func TestTokens(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		s := emptySite(t, newDB())
		s.get("/api/v1/people").is(200)
		reader := s.with("Authorization", "Bearer "+s.token("rae", whodid.ReadOnly))
		curator := s.with("Authorization", "bearer "+s.token("ann", whodid.Curate))
		for _, path := range readPaths {
			s.get(path).is(401)
		}
		for _, path := range []string{"/healthz", "/openapi.json", "/static/base.css"} {
			s.get(path).is(200)
		}
		s.post("/api/v1/lookup", `{"values": []}`).refused(401)
		s.refusesWrites(401)
		s.with("Authorization", "Bearer whodid_guess").get("/api/v1/people").refused(401, "unknown")

		reader.get("/api/v1/people").is(200)
		reader.post("/api/v1/lookup", `{"values": []}`).is(200)
		reader.refusesWrites(403, "read-only")
		curator.post("/api/v1/decisions", `{"action": "exclude", "value": "x"}`).is(201)
		equal(t, "the log", s.actions(), []string{"exclude by ann"})

		testenv.Must(t, s.db.RevokeToken(t.Context(), "ann"))
		curator.get("/api/v1/people").refused(401, "revoked")
		reader.get("/api/v1/people").is(200)
		testenv.Must(t, s.db.RevokeToken(t.Context(), "rae"))
		s.get("/api/v1/people").refused(401)
		s.with("Authorization", "Bearer "+s.token("ann", whodid.Curate)).get("/api/v1/people").is(200)
		curator.get("/api/v1/people").refused(401, "revoked")
	})
}

func TestASecretIsNotStored(t *testing.T) {
	t.Parallel()
	location := testenv.SQLite(t)
	db := open(t, location)
	secret, err := db.CreateToken(t.Context(), "ann-of-the-kiln", whodid.Curate)
	testenv.Must(t, err)
	testenv.Must(t, db.Close())
	file, err := os.ReadFile(filepath.Clean(location))
	testenv.Must(t, err)
	equal(t, "name and secret in the file", []bool{strings.Contains(string(file), "ann-of-the-kiln"), strings.Contains(string(file), secret[7:])}, []bool{true, false})
}

func TestFormsLeadOnlyToThisServer(t *testing.T) {
	t.Parallel()
	s := emptySite(t, testenv.SQLite(t))
	secret := s.token("ann", whodid.Curate)
	for next, want := range map[string]string{
		"/people?q=a": "/people?q=a", "https://other.example/x": "/x", "//other.example": "/", "///other.example": "/other.example",
		`/\other.example`: "/%5Cother.example", "javascript:x": "/", "": "/",
	} {
		equal(t, next, s.submit("/signin", "token="+secret+"&next="+next).is(303).header.Get("Location"), want)
	}
	contains(t, s.with("Origin", "https://localhost").with("Sec-Fetch-Site", "same-origin").submit("/signin", "token="+secret).header.Get("Set-Cookie"),
		"HttpOnly", "Secure", "SameSite=Lax")
}

// begin sends the start of a request and no more, and returns the connection.
func (s site) begin(text string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	testenv.Must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	testenv.Must(s.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, text)
	testenv.Must(s.t, err)
	return conn
}

func (s site) answerTo(route string, length int) reply {
	conn := s.begin(fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n{", route, length))
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	testenv.Must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Must(s.t, err)
	return reply{s.t, route, response.StatusCode, response.Header, string(body)}
}

func TestLargeRequestsAreRefusedWithoutWaitingForThem(t *testing.T) {
	t.Parallel()
	s := serve(t, open(t, testenv.SQLite(t)), "127.0.0.1:0", web.Options{Patience: time.Hour})
	s.answerTo("POST /api/v1/lookup", 4<<20+1).refused(413, "4 MiB")
	s.answerTo("POST /api/v1/decisions", 64<<10+1).refused(413, "64 KiB")
	s.answerTo("PUT /plugins/org/users.csv", 64<<20+1).refused(413, "64 MiB")
	s.answerTo("POST /import", 64<<20+1).is(413, "64 MiB")
	unannounced := io.MultiReader(strings.NewReader(strings.Repeat(" ", 64<<10+1)))
	s.send(http.MethodPost, "/api/v1/decisions", "application/json", unannounced).refused(413, "64 KiB")
	s.with("X-Padding", strings.Repeat("x", 80<<10)).get("/").is(431)
	s.token("ann", whodid.Curate)
	s.answerTo("POST /api/v1/lookup", 100).refused(401)
}

func TestSlowClientsAreRefused(t *testing.T) {
	t.Parallel()
	s := serve(t, open(t, testenv.SQLite(t)), "127.0.0.1:0", web.Options{Patience: time.Second})
	unfinished := s.begin("GET / HTTP/1.1\r\nHost: localhost\r\n")
	s.answerTo("POST /api/v1/lookup", 100).refused(408, "too slowly")
	_, err := io.ReadAll(unfinished)
	testenv.Must(t, err) // the server hung up before our own deadline
}
