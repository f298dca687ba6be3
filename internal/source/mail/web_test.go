package mail

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/testenv"
)

func TestSiteLocations(t *testing.T) {
	for address, want := range map[string]string{
		"https://Lists.kiln.example/list?Dev@kiln.example:2021-5":             "https://lists.kiln.example/list.html?dev@kiln.example",
		"https://kiln.example/pony/api/mbox.lua?list=dev&domain=kiln.example": "https://kiln.example/pony/list.html?dev@kiln.example",
		"https://kiln.example/archives/list/dev%40kiln.example/thread/ABC/":   "https://kiln.example/archives/list/dev@kiln.example/",
		"https://kiln.example/pipermail/dev/2021-May/000007.html":             "https://kiln.example/pipermail/dev/",
		"https://kiln.example/pipermail/dev/2021-May.txt.gz":                  "https://kiln.example/pipermail/dev/2021-May.txt.gz",
		"https://inbox.kiln.example/dev/a@kiln.example/T/":                    "https://inbox.kiln.example/dev/",
	} {
		for _, given := range []string{address, want} {
			if site, err := ParseSite(given); err != nil || !site.IsRecognized() || site.Location() != want {
				t.Errorf("%s: %+v, %v", given, site, err)
			}
		}
	}
	if site, err := ParseSite("https://forge.example/kiln/list"); err != nil || site.IsRecognized() {
		t.Errorf("a repository's address gives %+v, %v", site, err)
	}
}

// fakeSite serves a handler, and returns the site at a path with its clock at 20 May 2021.
func fakeSite(t *testing.T, path string, handler http.HandlerFunc) (*Site, *time.Time) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	site, err := ParseSite(server.URL + path)
	testenv.Must(t, err)
	now := time.Date(2021, 5, 20, 0, 0, 0, 0, time.UTC)
	site.Client, site.now = remote.New(remote.Options{}), func() time.Time { return now }
	return site, &now
}

func TestPonyMail(t *testing.T) {
	months := map[string][]string{"2019-12": {"a"}, "2021-04": {"b", "c"}, "2021-05": {"d"}}
	var asked []string
	dropOne := true
	site, now := fakeSite(t, "/list.html?dev@kiln.example", func(w http.ResponseWriter, r *http.Request) {
		switch month := r.FormValue("d"); {
		case r.FormValue("list") != "dev" || r.FormValue("domain") != "kiln.example":
			fmt.Fprint(w, `{"firstYear": 1970, "firstMonth": 1}`)
		case r.URL.Path == "/api/stats.lua":
			counts := map[string]int{}
			for month, subjects := range months {
				counts[month] = len(subjects)
			}
			_ = json.NewEncoder(w).Encode(struct {
				FirstYear  int            `json:"firstYear"`
				FirstMonth int            `json:"firstMonth"`
				Counts     map[string]int `json:"active_months"`
			}{2019, 12, counts})
		case months[month] == nil:
			http.NotFound(w, r)
		case month == "2021-04" && dropOne:
			fmt.Fprint(w, mbox("b"))
		default:
			asked = append(asked, month)
			fmt.Fprint(w, mbox(months[month]...))
		}
	})
	a := newArchive(t)
	a.expect(site, "a", "b", "d") // the whole history, not the last months
	a.expectNote(flawShort + ": 1")
	if !slices.Equal(a.lists, []string{"dev@kiln.example"}) {
		t.Errorf("lists %q", a.lists)
	}

	dropOne, months["2021-05"], *now = false, []string{"d", "e"}, now.AddDate(0, 1, 0)
	a.expect(site, "b", "c", "d", "e")
	asked = nil
	if a.expect(site); asked != nil {
		t.Errorf("asked again for %q", asked)
	}

	site.list = "nobody@kiln.example"
	if _, err := a.try(site); err == nil || !strings.Contains(err.Error(), "no public list") {
		t.Errorf("error %v", err)
	}
}

func TestPipermail(t *testing.T) {
	for _, path := range []string{"/pipermail/dev", "/archives/dev/index.html"} {
		modified := time.Date(2021, 5, 19, 0, 0, 0, 0, time.UTC)
		files := map[string]string{"2021q1.txt": "<html>Sign in</html>", "2021-April.txt.gz": gzipped(mbox("b")), "2021-May.txt": mbox("c")}
		var asked []string
		site, now := fakeSite(t, path, func(w http.ResponseWriter, r *http.Request) {
			switch _, name, _ := strings.Cut(r.URL.Path, "/dev/"); {
			case r.URL.Path == "/mailman/listinfo/dev":
				fmt.Fprint(w, `<a href="mailto:dev-owner@kiln.example">Owner</a> <a href="mailto:dev@kiln.example">Post</a>`)
			case name == "":
				fmt.Fprint(w, `<a href="/mailman/listinfo/dev">About</a> <A href="2021-May.txt">[ Text ]</a> <a href="2021-May/date.html">Date</a>
					<a href="2021-April.txt.gz">[ Gzip ]</a> <a href="2021q1.txt"></a> <a href="2019.txt"></a>`)
			case files[name] == "":
				http.NotFound(w, r)
			default:
				asked = append(asked, name)
				http.ServeContent(w, r, name, modified, strings.NewReader(files[name]))
			}
		})
		a := newArchive(t)
		if got, err := a.try(site); err == nil || !strings.Contains(err.Error(), "2021q1: not an mbox") || !slices.Equal(got, []string{"b", "c"}) {
			t.Fatalf("gave %q and error %v", got, err)
		}
		a.expectNote(flawMissing + ": 1")
		if got := a.messages["mail:b@kiln.example"].Mail; got.ListAddress != "dev@kiln.example" || got.Archive != record.PipermailArchive {
			t.Errorf("got %+v", got)
		}
		files["2021q1.txt"] = mbox("a")
		a.expect(site, "a")

		files["2021-May.txt"], modified, *now = mbox("c", "d"), modified.AddDate(0, 0, 12), now.AddDate(0, 1, 0)
		a.expect(site, "c", "d")
		asked = nil
		if a.expect(site); asked != nil {
			t.Errorf("asked again for %q", asked)
		}
	}
}

func TestHyperKitty(t *testing.T) {
	sent := map[string]string{"a": "2020-11-30", "b": "2021-04-01", "c": "2021-05-03"}
	site, now := fakeSite(t, "/archives/list/dev@kiln.example/latest", func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/archives/list/dev@kiln.example/export/") {
			fmt.Fprint(w, `<a href="/archives/list/dev@kiln.example/2021/2/">February</a>`)
			return
		}
		var text string
		for _, subject := range []string{"a", "b", "c", "d"} {
			if day := sent[subject]; r.FormValue("start") <= day && day < r.FormValue("end") {
				text += mbox(subject)
			}
		}
		fmt.Fprint(w, gzipped(text))
	})
	a := newArchive(t)
	a.expect(site, "a", "b", "c")
	sent["d"], *now = "2021-05-31", now.AddDate(0, 3, 0)
	a.expect(site, "c", "d")
	a.expect(site)
}
