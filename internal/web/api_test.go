package web_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/web"
)

func (s site) names(path string) []string {
	s.t.Helper()
	names := []string{}
	for _, item := range decode[web.Page[struct{ Name string }]](s.get("/api/v1/" + path)).Items {
		names = append(names, item.Name)
	}
	slices.Sort(names)
	return names
}

func TestPagesOfEveryListingAddUpToTheWhole(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		for i := range 3 {
			s.post("/api/v1/decisions", fmt.Sprintf(`{"action": "exclude", "value": "nobody%d"}`, i)).is(201)
		}
		for _, listing := range []string{"people", "accounts", "activity", "suggestions", "decisions", "sources"} {
			whole := decode[web.Page[json.RawMessage]](s.get("/api/v1/" + listing))
			if len(whole.Items) < 3 || whole.Next != "" {
				t.Fatalf("%s: %d items and the cursor %q", listing, len(whole.Items), whole.Next)
			}
			var pieced web.Page[json.RawMessage]
			for range whole.Items {
				page := decode[web.Page[json.RawMessage]](s.get("/api/v1/" + listing + "?limit=1&cursor=" + pieced.Next))
				pieced.Items, pieced.Next = append(pieced.Items, page.Items...), page.Next
			}
			equal(t, listing, pieced, whole)
			s.get("/api/v1/"+listing+"?cursor=WzEsMiwzLDQsNV0").refused(400, "cursor")
		}
	})
}

func TestSearchAndFilters(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		for path, want := range map[string][]string{
			"people?q=zoe+lukasik":                     {"Zoë Łukasik"},
			"people?q=ZO%C3%8B":                        {"Zoë Łukasik"},
			"people?q=glaze.ex":                        {"Zoë Łukasik"},
			"people?q=@adaq":                           {"Ada Quill"},
			"people?q=a.+quill":                        {"Ada Quill"},
			"people?q=%25":                             {},
			"people?source=jira":                       {"Ada Quill"},
			"people?joined=true":                       {"Ada Quill", "Emeka Thorne"},
			"people?project=wheel":                     namesakes,
			"people?active_since=2021-05-01T00:00:00Z": namesakes,
			"people?who=Bodhi+Reyes":                   {"Bodhi Reyes", "Bodhi Reyes"},
			"accounts?kind=bot&source=git":             {"dependabot[bot]"},
			"accounts?who=@adaq&q=a.+q":                {"A. Quill"},
			"activity?role=reporter":                   {"Ada Quill"},
			"activity?who=ada@kiln.example&role=author&until=2021-02-01T00:00:00Z": {"Ada Quill", "Ada Quill"},
		} {
			equal(t, path, s.names(path), want)
		}
		s.get("/api/v1/people?q=nobody").is(200, `"items":[]`)
		s.collect("slip", testenv.Repository(t, testenv.Commit{Author: "Zoë Łukasik <zoe@slip.example>"}))
		for project, want := range map[string]int{"": 4, "kiln": 4, "wheel": 3, "slip": 1} {
			equal(t, "suggestions in "+project, len(decode[web.Page[whodid.Suggestion]](s.get("/api/v1/suggestions?project="+project)).Items), want)
		}
	})
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		s.get("/api/v1/people?limit=1001").refused(422, "limit")
		s.get("/api/v1/people?serach=ada").refused(422, "serach")
		s.get("/api/v1/people?project=oven").refused(404, "oven")
		s.get("/api/v1/people?q=%00").refused(400, "NUL")
		s.get("/api/v1/why?who=%FF").refused(400, "UTF-8")
		s.get("/api/v1/accounts?kind=robot").refused(400, "robot", "placeholder")
		s.get("/api/v1/activity?since=yesterday").refused(422, "since")
		s.get("/api/v1/why").refused(422, "who")
		s.get("/api/v1/why?who=nobody@kiln.example").refused(404, "nobody matches")
		s.get("/api/v1/why?who=Bodhi+Reyes").refused(409, "b@kiln.example", "b@wheel.example")
		s.get("/api/v1/records?ref=abc").refused(404, "abc")
		s.get("/api/v1/nothing").refused(404)
		s.post("/api/v1/decisions", `{"action": `).refused(400)
		s.post("/api/v1/decisions", `{"action": "erase"}`).refused(422, "action")
		s.post("/api/v1/decisions", `{"action": "merge", "who": "b@kiln.example"}`).refused(400)
		s.post("/api/v1/decisions", `{"action": "merge", "who": "b@kiln.example", "other": "x\u0000y"}`).refused(404)
		s.post("/api/v1/decisions", `{"action": "undo"}`).refused(400, "id")
		s.post("/api/v1/sources", `{"location": "."}`).refused(405, "takes GET")
		equal(t, "the log", s.actions(), nil)
	})
}

func TestDecisionsTakeEffectAndAreUndone(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		people := func() int64 { return decode[whodid.Overview](s.get("/api/v1/overview")).Census.People }
		const pair = `"who": "b@kiln.example", "other": "b@wheel.example"`
		before := people()
		merged := decode[whodid.Decision](s.post("/api/v1/decisions", `{"action": "merge", "reason": "he said so", `+pair+`}`).is(201))
		equal(t, "recorded", []string{merged.By, merged.Reason}, []string{"tess", "he said so"})
		equal(t, "people", people(), before-1)
		s.get("/api/v1/compare?who=b@kiln.example&other=b@wheel.example").is(200, `"same":true`, "decision 1")
		s.get("/people/b@kiln.example").is(200, `href="/decisions?did=1#entry-1"`)
		s.post("/api/v1/decisions", `{"action": "split", `+pair+`}`).refused(409, "contradicts decision 1")

		s.post("/api/v1/decisions", `{"action": "undo", "id": 1}`).is(201)
		s.post("/api/v1/decisions", `{"action": "undo", "id": 1}`).refused(409, "already undone")
		equal(t, "people", people(), before)
		s.post("/api/v1/decisions", `{"action": "split", `+pair+`}`).is(201)
		equal(t, "suggestions", len(decode[web.Page[whodid.Suggestion]](s.get("/api/v1/suggestions")).Items), len(namesakes)-1)
		s.post("/api/v1/decisions", `{"action": "mark", "who": "z@glaze.example", "kind": "agent"}`).is(201)
		s.get("/api/v1/why?who=z@glaze.example").is(200, `"person":null`, `"kind":"agent"`)
	})
}

func month(m time.Month) time.Time { return time.Date(2021, m, 1, 0, 0, 0, 0, time.UTC) }

func TestOverviewAgreesWithTheActivityView(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		agrees := func() {
			t.Helper()
			overview := decode[whodid.Overview](s.get("/api/v1/overview"))
			var months, sources []string
			for _, m := range overview.Active {
				months = append(months, fmt.Sprint(m.Month.Format("2006-01"), " ", m.Count))
			}
			for _, source := range overview.Sources {
				if a := source.Attribution; source.Enabled {
					sources = append(sources, fmt.Sprint(source.Location, " ", a.People, a.ByPeople, a.Automated+a.Unassigned))
				}
			}
			equal(t, "active people", months, testenv.Rows(t, s.db, `SELECT m || ' ' || count(DISTINCT cntrb_id)
				FROM (SELECT substr(CAST(occurred_at AS TEXT), 1, 7) AS m, cntrb_id FROM activity) a GROUP BY m ORDER BY m`))
			equal(t, "attribution", sources, testenv.Rows(t, s.db, `SELECT source || ' ' || count(DISTINCT cntrb_id) || ' ' ||
				count(cntrb_id) FILTER (WHERE role = 'author') || ' ' || count(*) FILTER (WHERE role = 'author' AND cntrb_id IS NULL)
				FROM activity GROUP BY source ORDER BY source`))
		}
		agrees()
		s.post("/api/v1/decisions", `{"action": "mark", "who": "z@glaze.example", "kind": "placeholder"}`).is(201)
		agrees()
		later := testenv.Repository(t, testenv.Commit{Author: "Ada Quill <ada@kiln.example>", At: month(9)})
		s.collect("kiln", later)
		agrees()
		_, err := s.db.EnableSource(t.Context(), later, false)
		testenv.Must(t, err)
		agrees()
	})
}

func TestAProfileLeadsToItsRecords(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		ada := decode[whodid.Profile](s.get("/api/v1/people/ada@kiln.example"))
		if len(ada.Timeline) != 2 {
			t.Fatalf("timeline: %+v", ada.Timeline)
		}
		equal(t, "months in git", ada.Timeline[0].Months, []time.Time{month(1), month(3)})
		equal(t, "months in Jira", ada.Timeline[1].Months, []time.Time{month(4)})
		for _, account := range ada.Accounts {
			equal(t, "person by account id", decode[whodid.Profile](s.get("/api/v1/people/"+account.UUID)).Person, ada.Person)
		}
		ticket := decode[whodid.FullRecord](s.get("/api/v1/records?ref=" + url.QueryEscape(ada.Latest[0].Ref)))
		equal(t, "ticket", []string{ticket.URL, string(ticket.Parts[0].Roles[0]), ticket.Parts[0].Account.Person},
			[]string{"https://jira.kiln.example/browse/KILN-1", "reporter", ada.Person.ID})

		var cited []string
		for _, record := range decode[whodid.Profile](s.get("/api/v1/people/me@laptop.example")).Records {
			cited = append(cited, record.Title)
		}
		equal(t, "cited", cited, []string{"Merge pull request #1 from ethorne/wax"})
	})
}

func TestLookUp(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		ticket := func(id int, user jiratest.User) *jiratest.Issue {
			at := month(time.Month(id))
			return &jiratest.Issue{ID: id, Key: fmt.Sprint("POT-", id), Status: "Open", Category: "new", Created: at, Updated: at, Reporter: &user}
		}
		s.collect("pots", testenv.WriteFile(t, t.TempDir(), "pots.jsonl", jiratest.Export("https://jira.pots.example",
			ticket(1, jiratest.User{Key: "u1", Name: "fern-old", DisplayName: "Fern Abara"}),
			ticket(2, jiratest.User{Key: "u1", Name: "fern", DisplayName: "Fern Abara"}),
			ticket(3, jiratest.User{Key: "u2", Name: "aquill", DisplayName: "Anselm Quillfeather"}))))
		values := []string{" ADA@kiln.example", "Ada <ada@kiln.example>", "@AdaQ", "ethorne", "fern-old", "aquill", "dependabot[bot]", "no@kiln.example", "", "\x00"}
		lookUp := func(values []string) reply {
			body, err := json.Marshal(map[string][]string{"values": values})
			testenv.Must(t, err)
			return s.post("/api/v1/lookup", string(body))
		}
		var got []string
		for i, a := range decode[web.Page[whodid.Answer]](lookUp(values)).Items {
			equal(t, "value", a.Value, values[i])
			if got = append(got, a.Status); a.Person != nil {
				got[i] = a.Person.Name
			}
		}
		equal(t, "answers", got, []string{"Ada Quill", "Ada Quill", "Ada Quill", "Emeka Thorne", "Fern Abara", "ambiguous", "no_person", "unknown", "unknown", "unknown"})

		most := slices.Repeat(values, whodid.MaxLookUp/len(values))
		equal(t, "people found", strings.Count(lookUp(most).is(200).body, `"status":"found"`), whodid.MaxLookUp/2)
		lookUp(append(most, "one more")).refused(400, "limit is 10000")
	})
}

func TestOpenAPIDescribesRoutesThatExist(t *testing.T) {
	t.Parallel()
	s := emptySite(t, testenv.SQLite(t))
	document := decode[struct {
		Paths map[string]map[string]json.RawMessage
	}](s.get("/openapi.json"))
	for _, path := range []string{"/api/v1/people", "/api/v1/lookup", "/plugins/org/users.csv", "/identity/ingest"} {
		if document.Paths[path] == nil {
			t.Errorf("%s is not described", path)
		}
	}
	for path, operations := range document.Paths {
		for method := range operations {
			if r := s.send(strings.ToUpper(method), path, "", nil); r.status >= 500 || r.status == 405 || strings.Contains(r.body, "there is nothing at") {
				t.Errorf("%s: %d %s", r.request, r.status, r.body)
			}
		}
	}
}

func TestHealthAndMetrics(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		s.get("/healthz").is(200, "ok")
		s.get("/api/v1/people/ada@kiln.example").is(200)
		s.get("/api/v1/people/nobody@kiln.example").is(404)
		metrics := s.get("/metrics").is(200, fmt.Sprintf("whodid_people %d\n", len(s.people())), "whodid_suggestions 3\n",
			`whodid_source_failed{kind="jira"`, `whodid_http_request_duration_seconds_count{code="404",route="GET /api/v1/people/{who}"} 1`)
		if strings.Contains(metrics.body, "@kiln.example") {
			t.Error("an address is in the metrics")
		}
		testenv.Must(t, s.db.Close())
		s.get("/healthz").refused(503)
		s.get("/api/v1/people").refused(500, "the server's log")
	})
}
