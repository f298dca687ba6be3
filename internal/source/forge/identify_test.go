package forge_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/whodid/whodid/identity"
	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

const resolutions = "SELECT email, login, source FROM email_resolution ORDER BY email"

// inStore works on the user's database, to set up what no command can.
func (u user) inStore(work func(*store.Store) error) {
	db, err := store.Open(u.Context(), u.env["WHODID_DB"], true)
	testenv.Must(u, err)
	defer func() { _ = db.Close() }()
	testenv.Must(u, work(db))
}

func (u user) ageMisses(days int) {
	u.inStore(func(db *store.Store) error {
		_, err := db.DB().Exec("UPDATE address_miss SET asked_at = $1", time.Now().AddDate(0, 0, -days).UnixMicro())
		return err
	})
}

func TestEachAddressIsAskedAboutOnce(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		ann, bo := &fake.User{ID: 1, Login: "ann", Addresses: []string{"ann@kiln.example"}}, &fake.User{ID: 2, Login: "bo"}
		cy := &fake.User{ID: 3, Login: "cy", Addresses: []string{"cy@kiln.example"}}
		history := []testenv.Commit{by("Ann Kerr"), by("Bo Hale"), by("Di Seeded"), {Author: "Root <root@localhost>"},
			{Author: "A. Kerr <ANN@kiln.example>", Message: "Fix\n\nCo-authored-by: Cy Penn <cy@kiln.example>\nReviewed-by: Ed Roth <ed@kiln.example>\n"}}
		server := fake.Start(t, []*fake.User{ann, bo, cy},
			commit(t, &fake.Repo{ID: 5, Path: "kiln/glaze"}, history...), commit(t, &fake.Repo{ID: 6, Path: "kiln/oven"}, history[:2]...))
		u := onGitHubCom(t, newDB(), server)
		u.inStore(func(db *store.Store) error {
			return identity.NewTable(db.DB()).IngestEmailResolution(t.Context(), []identity.ResolutionRow{
				{Email: "di@kiln.example", Login: "di", Source: identity.SourceSeed, ResolvedAt: day(0)},
			})
		})
		wantQueries := func(when string, want int) {
			t.Helper()
			if requests := server.Asked(); asked(requests, "object(oid") != want || asked(requests, "bo@") != want || asked(requests, "ed@") > 0 {
				t.Errorf("%s: want %d look-ups, got %q", when, want, requests)
			}
		}

		server.Broken = "search(query"
		u.wantIn(u.exits(1, "collect", glazeURL), "Identified 2 of 2 addresses", "identifying addresses: user search")
		server.Broken = ""
		server.Asked()
		u.wantIn(u.run("collect", "https://github.com/kiln"), "Identified 0 of 1 address at")
		wantQueries("after an error", 1)

		bo.Addresses = []string{"bo@kiln.example"}
		u.ageMisses(29)
		u.run("collect")
		wantQueries("after 29 days", 0)
		u.ageMisses(31)
		u.run("collect")
		u.wantRows(resolutions, "ann@kiln.example,ann,live", "bo@kiln.example,bo,live", "cy@kiln.example,cy,live", "di@kiln.example,di,seed")
	})
}

const mbox = `From uma@fern.example Mon Jan  1 00:00:00 2024
From: Uma Rao <uma@fern.example>
Message-ID: <1@fern.example>
Date: Mon, 1 Jan 2024 00:00:00 +0000
Subject: Glaze

Hello.
`

func TestSearchSendsOtherAddressesOnlyWhenTold(t *testing.T) {
	t.Parallel()
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		uma, leo := &fake.User{ID: 1, Login: "uma", Email: "uma@fern.example"}, &fake.User{ID: 2, Login: "leo", Addresses: []string{"leo@kiln.example"}}
		server := fake.Start(t, []*fake.User{uma, leo},
			commit(t, &fake.Repo{ID: 5, Path: "kiln/glaze"}, by("Ann Kerr")), commit(t, &fake.Repo{ID: 6, Path: "leo/notes"}, by("Leo Fisk")))
		u := onGitHubCom(t, newDB(), server)
		local := testenv.Repository(t, by("Leo Fisk"), by("Max Orr"))
		testenv.Must(t, os.WriteFile(filepath.Join(u.home, "dev.mbox"), []byte(mbox), 0o600))
		u.run("collect", local, "dev.mbox", glazeURL)
		if requests := server.Asked(); asked(requests, "uma")+asked(requests, "leo") > 0 {
			t.Errorf("addresses from elsewhere were sent: %q", requests)
		}

		u.wantIn(u.run("collect", "--search", "github.com"), "Identified 2 of 3 addresses at https://github.com\n")
		u.wantRows(resolutions, "leo@kiln.example,leo,live", "uma@fern.example,uma,live")
		u.wantIn(u.run("why", "uma@fern.example"), "user search")
		u.wantIn(u.run("why", "@leo"), "commit search")

		server.Asked()
		u.run("collect", "--search", "github.com")
		u.ageMisses(31)
		u.run("collect")
		if requests := server.Asked(); asked(requests, "max") > 0 {
			t.Errorf("a miss was searched for again: %q", requests)
		}

		u.wantIn(u.exits(2, "collect", "--search", "git.kiln.example"), "--kind")
		u.env["GITHUB_TOKEN"] = ""
		u.wantIn(u.exits(2, "collect", "--search", "github.com"), "needs a token in GITHUB_TOKEN")
		u.run("check")
	})
}

func TestRetryIdentities(t *testing.T) {
	ann := &fake.User{ID: 1, Login: "ann"}
	server := fake.Start(t, []*fake.User{ann}, commit(t, &fake.Repo{ID: 5, Path: "kiln/glaze"}, by("Ann Kerr")))
	u := onEnterprise(t, testenv.SQLite(t), server)
	u.run("collect", "--kind", "github", server.URL+"/kiln/glaze")
	ann.Addresses = []string{"ann@kiln.example"}
	t.Setenv(server.TokenVariable(), fake.Token)
	db := u.open()
	defer func() { _ = db.Close() }()
	for want, days := range []int{29, 31} {
		u.ageMisses(days)
		server.Heal()
		if err := db.RetryIdentities(t.Context()); err != nil || server.Requests() != want {
			t.Errorf("after %d days: %d requests, %v", days, server.Requests(), err)
		}
	}
	u.wantRows(whoDidWhat, "commit,author,human,ann")
}
