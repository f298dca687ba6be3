package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/testenv"
	"github.com/whodid/whodid/internal/web"
)

func TestAffiliationThroughTheAPI(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		decide := func(body string) { t.Helper(); s.post("/api/v1/decisions", body).is(201) }
		decide(`{"action": "declare", "organization": "Kiln", "domains": ["kiln.example"], "aliases": ["Kiln, Inc."]}`)
		decide(`{"action": "ignore", "domains": ["wheel.example"]}`)
		decide(`{"action": "affiliate", "who": "z@glaze.example", "organization": "kiln, inc.", "from": "2021", "project": "kiln"}`)
		decide(`{"action": "prefer", "who": "z@glaze.example", "name": "Robin Ash"}`)
		s.post("/api/v1/decisions", `{"action": "affiliate", "who": "Robin Ash", "organization": "Kiln", "until": "soon"}`).refused(400, "not a date")

		first := decode[web.Page[whodid.Organization]](s.get("/api/v1/organizations?limit=1"))
		rest := decode[web.Page[whodid.Organization]](s.get("/api/v1/organizations?cursor=" + first.Next))
		equal(t, "organizations", append(first.Items, rest.Items...), []whodid.Organization{
			{Name: "Kiln", Status: "declared", People: 6, Aliases: []string{"Kiln, Inc."}, Domains: []string{"kiln.example"}},
			{Name: "wheel.example", Status: "ignored"},
		})
		robin := decode[whodid.Profile](s.get("/api/v1/people/Robin%20Ash"))
		equal(t, "her period", robin.Affiliations[0].When(), "from 2021-01-01 in the project kiln")
		equal(t, "her work", []string{robin.Latest[0].Name, robin.Latest[0].Organization}, []string{"Robin Ash", "Kiln"})
		equal(t, "found", s.names("people?q=robin"), []string{"Robin Ash"})
		equal(t, "her account", s.names("accounts?q=glaze"), []string{"Robin Ash"})
		equal(t, "as recorded", s.names("accounts?q=glaze&raw=true"), []string{"Zoë Łukasik"})
	})
}

func TestAffiliationIsShownAndEditedInPlace(t *testing.T) {
	b := kilnTab(t)
	fill := func(form string, fields ...string) {
		for i := 0; i < len(fields); i += 2 {
			b.do(chromedp.SendKeys(chromedp.CSS(form+" [name="+fields[i]+"]"), fields[i+1]))
		}
		b.press(kb.Enter)
	}
	b.open("/people")
	b.click(`.tabs a[href="/organizations"]`)
	equal(t, "before any declaration", b.texts("#results .name"), []string{"kiln.example", "wheel.example"})
	fill("#declare", "organization", markup, "domains", "kiln.example, glaze.example")
	b.click("#results [value=ignore]")
	equal(t, "afterwards", b.texts("#results .name, #results .tag"), []string{markup, "wheel.example", "ignored"})
	b.click("#results td a")
	equal(t, "its people", len(b.texts("#results .name")), 6)

	b.open("/people/z@glaze.example")
	b.says("z@glaze.example, whose domain was declared by tess")
	fill("#affiliation", "organization", "Fern", "from", "2021-02", "reason", "she moved")
	equal(t, "periods", b.texts("#affiliation .name"), []string{"Fern"})
	b.says("From 2021-02-01", `"she moved"`)
	b.click("#affiliation [value=undo]")
	equal(t, "after undo", b.texts("#affiliation .name"), []string{markup})

	fill("#prefer", "name", "Robin Ash", "email", "robin@ash.example")
	equal(t, "heading", b.texts(".profile bdi"), []string{"Robin Ash", "robin@ash.example"})
	b.open("/people?q=robin")
	equal(t, "listed", b.texts("#results .name"), []string{"Robin Ash"})
}

func TestTheReviewPageHasPreferredNamesOnly(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		s.collect("slip", testenv.Repository(t,
			testenv.Commit{Author: "Wendeline Oakes <wo@gmail.com>"}, testenv.Commit{Author: "W. Oakes <oakes@moss.example>"}))
		s.post("/api/v1/decisions", `{"action": "prefer", "who": "wo@gmail.com", "name": "Robin Ash"}`).is(201)
		if page := s.get("/review?project=slip").is(200).body; strings.Contains(page, "Wendeline") || !strings.Contains(page, "Robin Ash") {
			t.Error(page)
		}
	})
}
