package whodid

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/testenv"
)

func TestMailArchivesByURLShareOneRow(t *testing.T) {
	const message = "From x Mon May  3 09:00:00 2021\nFrom: ann at kiln.example (Ann Kerr)\nMessage-ID: <1@kiln.example>\n\nHot.\n"
	now := time.Now().UTC()
	pages := map[string]string{
		"/api/stats.lua":              fmt.Sprintf(`{"firstYear": %d, "firstMonth": %d}`, now.Year(), now.Month()),
		"/api/mbox.lua":               message,
		"/pipermail/dev/":             `<a href="2021-May.txt">Text</a>`,
		"/pipermail/dev/2021-May.txt": message,
		"/old/":                       `<a href="/pipermail/dev/2021-May.txt">Text</a>`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if pages[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, pages[r.URL.Path])
	}))
	defer server.Close()

	db := open(t, testenv.SQLite(t))
	for path, kind := range map[string]string{
		"/list?dev@kiln.example": "", "/pipermail/dev/2021-May/date.html": "", "/pipermail/dev/2021-May.txt": "", "/old": "mail",
	} {
		runs, err := db.Collect(t.Context(), []string{server.URL + path}, CollectOptions{Kind: kind})
		if testenv.Must(t, err); runs[0].Source.Kind != "mail" || runs[0].Activities != 1 {
			t.Errorf("%s: %+v", path, runs[0])
		}
	}
	runs, err := db.Collect(t.Context(), nil, CollectOptions{})
	testenv.Must(t, err)
	rows := testenv.Rows(t, db, "SELECT ml_system, list_address, sender_email FROM email_message")
	if len(runs) != 4 || !slices.Equal(rows, []string{"ponymail|dev@kiln.example|ann@kiln.example"}) {
		t.Errorf("%d sources give %q", len(runs), rows)
	}
}
