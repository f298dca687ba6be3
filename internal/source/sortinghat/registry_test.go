package sortinghat_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
	"github.com/whodid/whodid/internal/source/sortinghat"
)

// stocked has Ida, and so many others.
func stocked(t *testing.T, others int) *fake {
	enrollment := func(start, end string, group object) object {
		return object{"start": start + "T00:00:00+00:00", "end": end + "T00:00:00+00:00", "group": group}
	}
	individuals := []any{object{
		"mk": "a1", "isLocked": true,
		"profile":    object{"name": "Ida Frost", "isBot": false, "gender": "female", "genderAcc": 80, "country": object{"code": "NO", "name": "Norway", "alpha3": "NOR"}},
		"identities": []any{object{"uuid": "a2", "source": "github", "username": "ifrost"}, object{"uuid": "a1", "source": "git", "email": "ida@kiln.example"}},
		"enrollments": []any{
			enrollment("1900-01-01", "2023-01-01", object{"name": "Kiln", "type": "organization"}),
			enrollment("1900-01-01", "2023-01-01", object{"name": "Glazes", "type": "team", "parentOrg": object{"name": "Kiln"}}),
			enrollment("2023-01-01", "2100-01-01", object{"name": "Roots", "type": "team", "parentOrg": object{"name": "Fern"}}),
			enrollment("2023-01-01", "2100-01-01", object{"name": "Book club", "type": "team"}),
		},
	}}
	for i := range others {
		id := fmt.Sprintf("b%04d", i)
		individuals = append(individuals, object{"mk": id, "profile": object{"isBot": true}, "identities": []any{object{"uuid": id, "source": "slack", "username": id}}})
	}
	t.Setenv(sortinghat.UserVariable, "tess")
	t.Setenv(sortinghat.PasswordVariable, password)
	return newFake(t, map[string][]any{
		"individuals": individuals, "recommenderExclusionTerms": {object{"term": "root"}},
		"organizations": {object{"name": "Kiln", "domains": []any{object{"domain": "kiln.example", "isTopDomain": false}}, "aliases": []any{object{"alias": "Kiln Ltd"}}}},
	})
}

func read(t *testing.T, address, tenant string) (record.Registry, error) {
	server, err := sortinghat.Locate(address, tenant)
	if err != nil {
		return record.Registry{}, err
	}
	return server.Read(t.Context(), func(string) {})
}

func TestEveryPageIsReadThoughTheTokenExpires(t *testing.T) {
	f := stocked(t, 2000)
	f.tenant = "kiln"
	f.before = func(_ http.ResponseWriter, _ string, page int) bool {
		if page == 2 {
			f.token = "second-token"
		}
		return false
	}
	got, err := read(t, f.URL+"/hat", "kiln")
	if err != nil || len(got.People) != 2001 || !got.People[2000].Bot || f.logins != 2 {
		t.Fatalf("%v, %d individuals, %d logins", err, len(got.People), f.logins)
	}
	got.People = got.People[:1]
	want := record.Registry{
		People: []record.Enrolled{{
			ID: "a1", Name: "Ida Frost", Locked: true,
			Gender: "female", GenderAccuracy: 80, Country: record.Country{Code: "NO", Alpha3: "NOR", Name: "Norway"},
			Identities:  []record.Identity{{ID: "a1", Source: "git", Email: "ida@kiln.example"}, {ID: "a2", Source: "github", Username: "ifrost"}},
			Employments: []record.Employment{{Organization: "Kiln", Until: "2023-01-01"}, {Organization: "Fern", From: "2023-01-01"}},
		}},
		Organizations: []record.Organization{{Name: "Kiln", Aliases: []string{"Kiln Ltd"}, Domains: []record.Domain{{Name: "kiln.example", Exact: true}}}},
		Exclusions:    []string{"root"},
		Notes:         []string{"enrollments left out, since their team is in no organization: 1"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

func TestATokenServesInPlaceOfALogin(t *testing.T) {
	f := stocked(t, 0)
	t.Setenv(sortinghat.UserVariable, "")
	t.Setenv(remote.TokenVariable(record.SortingHat, f.Listener.Addr().String()), f.token)
	if got, err := read(t, f.URL+"/hat/api", ""); err != nil || len(got.People) != 1 || f.logins != 0 {
		t.Fatalf("%v, %+v", err, got)
	}
}

func TestFailuresNameTheCauseAndNoSecret(t *testing.T) {
	for want, upset := range map[string]func(*testing.T, *fake){
		"Please enter valid credentials": func(t *testing.T, _ *fake) { t.Setenv(sortinghat.PasswordVariable, password+"x") },
		"to sign in, set WHODID_":        func(t *testing.T, _ *fake) { t.Setenv(sortinghat.UserVariable, "") },
		"has no password":                func(t *testing.T, _ *fake) { t.Setenv(sortinghat.PasswordVariable, "") },
		"several tenants":                func(_ *testing.T, f *fake) { f.tenant = "fern" },
		"changed while they were read": func(_ *testing.T, f *fake) {
			f.before = func(_ http.ResponseWriter, list string, page int) bool {
				if page == 2 {
					f.lists[list] = f.lists[list][1:]
				}
				return false
			}
		},
		"no such luck": func(_ *testing.T, f *fake) {
			f.before = func(w http.ResponseWriter, _ string, page int) bool {
				if page == 2 {
					refuse(w, "no such luck with "+f.token)
				}
				return page == 2
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			f := stocked(t, 1001)
			upset(t, f)
			_, err := read(t, f.URL+"/hat/api/", "")
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), f.token) {
				t.Fatal(err)
			}
		})
	}
}

func TestThePasswordFollowsNoRedirect(t *testing.T) {
	f := stocked(t, 0)
	front := httptest.NewServer(http.RedirectHandler(f.URL+"/hat/api/", http.StatusTemporaryRedirect))
	defer front.Close()
	if _, err := read(t, front.URL, ""); err == nil || !strings.Contains(err.Error(), "redirects to another host") {
		t.Fatal(err)
	}
}

func TestImportStoresNoCredential(t *testing.T) {
	f, dir := stocked(t, 1), t.TempDir()
	t.Setenv(sortinghat.UserVariable, "")
	db, err := whodid.Open(t.Context(), filepath.Join(dir, "whodid.db"), whodid.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var seen bytes.Buffer
	server := whodid.SortingHatServer{
		URL:      strings.Replace(f.URL, "//", "//"+url.UserPassword("tess", password).String()+"@", 1) + "/hat",
		Progress: func(p whodid.Progress) { fmt.Fprint(&seen, p) },
	}
	for _, decision := range []int64{1, 0} {
		result, err := db.ImportSortingHatServer(t.Context(), server, whodid.ImportOptions{By: whodid.Curator{Name: "ola"}})
		if fmt.Fprint(&seen, result); err != nil || result.Decision.Number != decision {
			t.Fatalf("%v: %+v", err, result)
		}
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	stored, err := os.ReadFile(filepath.Join(dir, "whodid.db"))
	if err != nil || !bytes.Contains(stored, []byte(f.URL+"/hat/api/, individual a1")) {
		t.Fatal("the periods do not cite the server", err)
	}
	for _, secret := range []string{"s3cret", "tess:", f.token} {
		if bytes.Contains(append(seen.Bytes(), stored...), []byte(secret)) {
			t.Errorf("%q was stored or shown", secret)
		}
	}
}
