package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
)

func TestATokenStaysWithItsOrigin(t *testing.T) {
	other, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	home, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		fmt.Fprint(w, r.Header.Get("Authorization"))
	})
	client := New(Options{Credential: Bearer(home+"/api", "s3cret")})
	for address, want := range map[string]string{
		home: "Bearer s3cret", home + "?to=/moved": "Bearer s3cret", home + "?to=" + other: "", other: "",
	} {
		if reply, err := client.Do(t.Context(), Request{URL: address}); err != nil || string(reply.Body) != want {
			t.Errorf("%s: got %v, %v", address, reply, err)
		}
	}
}

func TestATokenNeverTravelsInClearText(t *testing.T) {
	plain := &url.URL{Scheme: "http", Host: "kiln.example"}
	if value, err := Bearer("https://kiln.example", "s3cret").Authorization(plain); value != "" || err != nil {
		t.Errorf("after a downgrade: %q, %v", value, err)
	}
	if value, err := Bearer("http://kiln.example", "s3cret").Authorization(plain); value != "" || !errors.Is(err, errClearText) {
		t.Errorf("for a plain host: %q, %v", value, err)
	}
}

func TestAnEchoedTokenIsRedacted(t *testing.T) {
	address, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		http.Error(w, r.Header.Get("Authorization")+" "+password, http.StatusUnauthorized)
	})
	_, err := New(Options{Credential: Basic(address, "", "s3cret")}).Do(t.Context(), Request{URL: address + "?key=s3cret"})
	if err == nil || !strings.HasSuffix(err.Error(), "401 Unauthorized: Basic [token] [token]") || strings.Contains(err.Error(), "s3cret") {
		t.Fatalf("got %v", err)
	}
}

func TestEachHostHasItsOwnToken(t *testing.T) {
	for name, value := range map[string]string{
		"GH_TOKEN": "", "GITHUB_TOKEN": "hub\n", "GITHUB_SERVER_URL": "",
		"GITLAB_TOKEN": "lab", "GITLAB_HOST": "https://lab.kiln.example",
		"WHODID_TOKEN_GIT_KILN__WORKS_EXAMPLE_8443": "own",
	} {
		t.Setenv(name, value)
	}
	for _, c := range []struct {
		system     record.System
		host, want string
	}{
		{record.GitHub, "github.com", "hub"},
		{record.GitHub, "hub.kiln.example", ""},
		{record.GitLab, "lab.kiln.example", "lab"},
		{record.GitLab, "gitlab.com", ""},
		{record.Jira, "git.kiln-works.example:8443", "own"},
		{record.Jira, "git.kiln-works.example", ""},
		{record.Jira, "git.kiln.works.example:8443", ""},
		{record.Jira, "git_kiln-works.example:8443", ""},
	} {
		if got := Token(c.system, c.host); got != c.want {
			t.Errorf("%s: got %q, want %q", c.host, got, c.want)
		}
	}
}
