package web_test

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/source/jira/jiratest"
	"github.com/whodid/whodid/internal/testenv"
)

func kilnTab(t *testing.T) tab { return kiln(t, testenv.SQLite(t)).browse() }

func TestEveryPageRendersOnBothDatabases(t *testing.T) {
	eachKiln(t, func(t *testing.T, s site) {
		s.submit("/decisions", "action=exclude&value=x&back=/people").is(303)
		for path, part := range map[string]string{
			"/": "Most: ", "/people?project=wheel&source=git&active=9999": "Cleo Marchetti", "/people/ada@kiln.example?with=cleo": "Cleo Marchetti",
			"/people/dependabot[bot]": "Only human accounts", "/accounts?kind=bot": "dependabot", "/activity?who=@adaq": "The door sticks",
			"/review?trail=junk.k1.-4": "3 to go", "/decisions?did=1": "x joins nobody", "/import": "Account mapping",
		} {
			contains(t, s.get(path).is(200, part).header.Get("Content-Security-Policy"), "default-src 'none'")
		}
		s.get("/people/Bodhi%20Reyes").is(409, "b@kiln.example", "b@wheel.example")
		s.get("/people/nobody").is(404, "Nobody matches")
	})
}

func TestOverviewSaysHowToBeginAndWhatFailed(t *testing.T) {
	b := emptySite(t, testenv.SQLite(t)).browse()
	b.open("/")
	b.says("whodid collect PATH-OR-URL")
	b.click(`nav a[href="/review"]`)
	b.says("Nothing waits for review")

	repository := testenv.Repository(t, testenv.Commit{Author: "Ada Quill <ada@kiln.example>", At: month(1)},
		testenv.Commit{Author: "Bo Reyes <bo@kiln.example>", At: month(1)}, testenv.Commit{Author: "Bo Reyes <bo@kiln.example>", At: month(5)},
		testenv.Commit{Author: "renovate[bot] <bot@renovateapp.com>", At: month(6)})
	b.collect("kiln", repository)
	testenv.Must(t, os.RemoveAll(repository))
	runs, _ := b.db.Collect(t.Context(), nil, whodid.CollectOptions{})
	b.open("/")
	equal(t, "bars", b.texts(".bars rect"), []string{"2 people in Jan 2021", "1 person in May 2021"})
	equal(t, "kinds", b.texts(".kinds td"), []string{"2", "1", "0", "0", "0", "0"})
	b.says("75% of 4 by people", "failed", runs[0].Err.Error())
}

func TestPeopleAreFoundWhileTyping(t *testing.T) {
	b := kilnTab(t)
	var crowd []testenv.Commit
	for i := range 60 {
		crowd = append(crowd, testenv.Commit{Author: fmt.Sprintf("Potter%02d <p%02d@crowd.example>", i, i)})
	}
	b.collect("crowd", testenv.Repository(t, crowd...))
	b.open("/people")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "zoe luk"))
	b.await("#results .name", "Zoë Łukasik")
	b.load(chromedp.Reload())
	b.await("#results .name", "Zoë Łukasik")

	b.open("/people")
	b.do(chromedp.Click(chromedp.CSS("[name=joined]")))
	b.await("#results .name", "Ada Quill", "Emeka Thorne")

	b.open("/people?project=crowd")
	names := b.texts("#results .name")
	b.click("[rel=next]")
	equal(t, "rows", []int{len(names), len(b.texts("#results .name")), len(b.texts("[rel=next]"))}, []int{50, 10, 0})
	equal(t, "distinct people", len(slices.Compact(slices.Sorted(slices.Values(append(names, b.texts("#results .name")...))))), 60)
}

func TestReviewByKeyboard(t *testing.T) {
	b := kilnTab(t)
	pair := func() (string, string) {
		addresses := b.texts(".concerned .sub bdi")
		return addresses[0], addresses[1]
	}
	b.open("/review")
	b.says("3 to go", "For", "Against", "Both have the name")
	sides := b.evaluate[[]float64](`[...document.querySelectorAll(".side")].map(e => e.offsetTop)`)
	equal(t, "side by side", sides[0], sides[1])

	first, firstOther := pair()
	b.press("k")
	b.says("2 to go, 1 skipped")
	second, secondOther := pair()
	b.press("s")
	equal(t, "merged", []bool{b.same(first, firstOther), b.same(second, secondOther)}, []bool{false, true})
	b.press("d")
	b.says("That was the last one", "are different people")

	_, err := b.db.Exclude(t.Context(), whodid.Curator{Name: "somebody else"}, "x")
	testenv.Must(t, err)
	for range 3 {
		b.press("u")
	}
	again, _ := pair()
	equal(t, "back at the start", []string{again, b.texts("#remaining")[0]}, []string{first, "3 to go"})
	equal(t, "merged", b.same(second, secondOther), false)
	equal(t, "the log", b.actions(), []string{"merge by tess", "split by tess", "exclude by somebody else", "undo by tess", "undo by tess"})
	equal(t, "their decision stands", b.log()[2].Stands(), true)

	b.load(chromedp.Evaluate[chromedp.Void](`for (const key of "sd") document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))`))
	equal(t, "after two keys at once", b.actions()[5:], []string{"merge by tess"})
}

func TestReviewKeepsToOneProject(t *testing.T) {
	b := kilnTab(t)
	b.collect("slip", testenv.Repository(t, testenv.Commit{Author: "Zoë Łukasik <zoe@slip.example>"}))
	b.open("/review")
	b.says("4 to go")
	b.do(chromedp.SendKeys(chromedp.CSS("select[name=project]"), "slip"))
	b.click(".heading button")
	b.says("1 to go", "zoe@slip.example")
	b.press("k")
	b.says("That was the last one")
	b.press("u")
	b.press("s")
	b.says("Nothing waits in slip", "3 to review")
	b.press("u")
	b.says("1 to go", "zoe@slip.example")
}

func TestAPersonIsExplainedAndCorrectedInPlace(t *testing.T) {
	b := kilnTab(t)
	why, err := b.db.Why(t.Context(), "me@laptop.example")
	testenv.Must(t, err)
	person := "/people/" + why.Person.ID
	b.open(person)
	equal(t, "nodes and edges", []int{len(b.texts(".wide .node")), len(b.texts(".wide .edge"))}, []int{len(why.Accounts), len(why.Accounts) - 1})
	for _, account := range why.Accounts {
		b.says(account.Link.Reason)
	}
	equal(t, "months", b.texts(".lane rect"), []string{"Active Mar 2021"})
	b.click(".cited a")
	b.says("Merge pull request #1 from ethorne/wax", "Ada Quill", "author, committer")

	laptop := slices.IndexFunc(why.Accounts, func(a whodid.Witness) bool { return a.Email == "me@laptop.example" })
	b.open(person)
	b.click(fmt.Sprintf("#account-%d [value=split]", laptop+1))
	equal(t, "after split", b.same("me@laptop.example", why.Person.ID), false)
	b.click(".notice [value=undo]")
	equal(t, "after undo", b.same("me@laptop.example", why.Person.ID), true)

	b.do(chromedp.KeyEvent("/"))
	equal(t, "focus", b.evaluate[string]("document.activeElement.name"), "with")
	b.do(chromedp.SetValue(chromedp.CSS("[name=with]"), "g"), chromedp.KeyEvent(kb.End+"laze"))
	b.await("#candidates .name", "Zoë Łukasik")
	b.click("#candidates [value=merge]")
	b.says("Decision 3:", "z@glaze.example")
	equal(t, "after merge", b.same("z@glaze.example", "me@laptop.example"), true)

	b.open("/people/b@kiln.example")
	b.click("#perhaps [value=merge]")
	equal(t, "after accepting", b.same("b@kiln.example", "b@wheel.example"), true)

	b.open("/people/mal@kiln.example")
	b.do(chromedp.SetValue(chromedp.CSS("#mark [name=kind]"), "agent"), chromedp.SendKeys(chromedp.CSS("#mark [name=reason]"), "seen in CI"))
	b.press(kb.Enter)
	equal(t, "kind", b.texts("h1 .tag"), []string{"agent"})

	b.click(`nav a[href="/decisions"]`)
	b.says("seen in CI", "Undone by 2")
	b.click("#entry-3 [value=undo]")
	equal(t, "after undo in the log", b.same("z@glaze.example", "me@laptop.example"), false)
}

func TestImportShowsChangesBeforeMakingThem(t *testing.T) {
	b := kilnTab(t)
	roster := func() []string { return testenv.Rows(t, b.db, "SELECT id FROM users WHERE id = 'U1'") }
	b.open("/import")
	b.do(chromedp.Click(chromedp.CSS("[value=users]")),
		chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{testenv.WriteFile(t, t.TempDir(), "users.csv", "Id,Name,Email,TeamIds\nU1,Ada Quill,ada@kiln.example,\n")}))
	b.click("button.primary")
	b.says("What would change with users.csv", "Add 1.", "ada@kiln.example")
	equal(t, "before confirming", len(roster()), 0)
	b.click("button.primary")
	b.says("Imported users.csv")
	equal(t, "after confirming", roster(), []string{"U1"})
	b.click("[value=undo]")
	equal(t, "after undo", len(roster()), 0)
}

func TestPagesWorkWithoutScript(t *testing.T) {
	b := kilnTab(t)
	b.disableScript()
	b.open("/people")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "adaq"))
	b.click("noscript button")
	equal(t, "found", b.texts("#results .name"), []string{"Ada Quill"})
	b.open("/review")
	b.click("[data-key=k]")
	b.click("[data-key=s]")
	b.click("[data-key=u]")
	b.says("2 to go, 1 skipped")
	equal(t, "the log", b.actions(), []string{"merge by tess", "undo by tess"})
}

func TestSigningInAndOut(t *testing.T) {
	b := kilnTab(t)
	signIn := func(secret string) {
		b.do(chromedp.SendKeys(chromedp.CSS("[name=token]"), secret))
		b.press(kb.Enter)
	}
	reader, curator := b.token("rae", whodid.ReadOnly), b.token("ann", whodid.Curate)
	b.open("/people/ada@kiln.example")
	signIn("whodid_guess")
	b.says("The token is unknown.")
	signIn(reader)
	b.says("Ada Quill", "rae (read-only)")
	equal(t, "a reader's buttons", b.texts("button"), []string{"Sign out"})
	equal(t, "cookies that script sees", b.evaluate[string]("document.cookie"), "")

	b.open("/review")
	b.says("Your token is read-only")

	b.click(".visitor button")
	signIn(curator)
	b.open("/review")
	b.press("s")
	testenv.Must(t, b.db.RevokeToken(t.Context(), "ann"))
	b.press("s")
	b.says("This server needs a token")
	equal(t, "the log", b.actions(), []string{"merge by ann"})
}

func TestPagesKeepTextAsTextAndFitANarrowScreen(t *testing.T) {
	b := kilnTab(t)
	b.collect(markup, testenv.WriteFile(t, t.TempDir(), "odd.jsonl", jiratest.Export("javascript://jira.odd.example/%0Adocument.title='run'//", &jiratest.Issue{
		ID: 1, Key: "ODD-1", Summary: markup, Status: "Open", Category: "new", Created: month(7), Updated: month(7),
		Reporter: &jiratest.User{Key: markup, Name: markup, DisplayName: markup + strings.Repeat("W", 200), Email: "mal@kiln.example"},
	})))
	b.submit("/decisions", "action=merge&who=mal@kiln.example&other=b@kiln.example&reason="+url.QueryEscape(markup)).is(303)
	b.submit("/decisions", "action=affiliate&who=b@kiln.example&organization="+url.QueryEscape(markup+strings.Repeat("W", 200))).is(303)
	mal := decode[whodid.Profile](b.get("/api/v1/people/b@kiln.example"))
	paths := []string{"/", "/people", "/people?q=" + url.QueryEscape(markup), "/people/b@kiln.example", "/accounts", "/activity?who=b@kiln.example",
		"/organizations", "/review", "/decisions?did=1", "/import", "/people/" + url.PathEscape(markup+"?")}
	for _, role := range mal.Latest {
		paths = append(paths, "/records?ref="+url.QueryEscape(role.Ref))
	}
	b.do(chromedp.EmulateViewport(340, 700))
	for _, path := range slices.Compact(paths) {
		b.open(path)
		equal(t, "markup in "+path, b.texts(`main img, main script, a[href^="javascript"]`), []string{})
		equal(t, "reordering in "+path, strings.Contains(b.texts("body")[0], "\u202e"), false)
		equal(t, "overflow in "+path, b.evaluate[int]("document.documentElement.scrollWidth - document.documentElement.clientWidth"), 0)
	}
	b.open("/people/b@kiln.example")
	b.says(markup, strings.TrimSuffix(hostileName, "\u202e"))

	background := func(scheme string) string {
		b.prefer(scheme)
		return b.evaluate[string]("getComputedStyle(document.body).backgroundColor")
	}
	if light, dark := background("light"), background("dark"); light == dark {
		t.Errorf("the background is %s in both schemes", light)
	}
}
