package mail

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv/property"
)

func parseText(text string) record.Activity { return Parse([]byte(text), Origin{}) }

func TestSenders(t *testing.T) {
	const list = "List-Post: <mailto:Dev@kiln.example>\n"
	for _, c := range []struct{ headers, name, address, raw string }{
		{"From: Ann Kerr <Ann@Kiln.example>", "Ann Kerr", "Ann@Kiln.example", "Ann@Kiln.example"},
		{"From: Kerr, Ann <ann@kiln.example>", "Kerr, Ann", "ann@kiln.example", "ann@kiln.example"},
		{`From: "Ann \"Red\" (QA)" <ann@kiln.example>`, `Ann "Red" (QA)`, "ann@kiln.example", "ann@kiln.example"},
		{"From: =?ISO-8859-2?Q?=A3ucja?=\n Kerr <l@kiln.example>", "Łucja Kerr", "l@kiln.example", "l@kiln.example"},
		{"From: J\xf6rg <j@kiln.example>", "J\xf6rg", "j@kiln.example", "j@kiln.example"},
		{"From: ann at kiln.example (=?UTF-8?Q?Ann_K=C3=A9rr?= (QA))", "Ann Kérr (QA)", "ann@kiln.example", "ann@kiln.example"},
		{"From: ann en kiln.example (Ann <3)", "Ann <3", "ann@kiln.example", "ann@kiln.example"},
		{"From: ann at kiln.example (ann at kiln.example)", "", "ann@kiln.example", "ann@kiln.example"},
		{"From: Ann <ann(a)kiln.example>", "Ann", "ann@kiln.example", "ann@kiln.example"},
		{"From: Ann Kerr", "Ann Kerr", "", ""},
		{"From: Ann <ann@kiln.example.INVALID>", "Ann", "ann@kiln.example", "ann@kiln.example.INVALID"},
		{"From: Ann <ann.k@kiln.invalid>", "Ann", "ann.k@kiln.invalid", "ann.k@kiln.invalid"},
		{list + "From: \"'Ann' via Kiln\" <dev@kiln.example>\nX-Original-From: Ann Kerr <ann@fern.example>", "Ann Kerr", "ann@fern.example", "dev@kiln.example"},
		{list + "From: \"'Ann' via Kiln\" <dev@kiln.example>\nX-Original-Sender: ann@fern.example", "Ann", "ann@fern.example", "dev@kiln.example"},
		{list + "From: Ann via dev <dev@kiln.example>\nReply-To: dev@kiln.example\nReply-To: Ann <ann@fern.example>", "Ann", "ann@fern.example", "dev@kiln.example"},
		{list + "From: \"Kerr, Ann via dev\" <dev@kiln.example>\nCc: Bo <bo@moss.example>, \"Kerr, Ann\" <ann@fern.example>", "Kerr, Ann", "ann@fern.example", "dev@kiln.example"},
		{list + "From: ann--- via dev <dev@kiln.example>\nReply-To: ann@fern.example", "", "ann@fern.example", "dev@kiln.example"},
		{"From: Ann via groups.example <ann=fern.example@groups.example>", "Ann", "ann@fern.example", "ann=fern.example@groups.example"},
		// Nothing names the person, or the mail was not rewritten at all.
		{list + "From: Ann via dev <dev@kiln.example>\nCc: Bo <bo@moss.example>", "Ann via dev", "dev@kiln.example", "dev@kiln.example"},
		{list + "From: Bo <bo@moss.example>\nX-Original-From: Ann <ann@fern.example>", "Bo", "bo@moss.example", "bo@moss.example"},
	} {
		got := parseText(c.headers + "\n\nHi").Mail
		if got.Sender != record.Sender(c.name, c.address) || got.SenderEmail != c.raw {
			t.Errorf("%q: sender %q, raw address %q", c.headers, got.Sender.Key, got.SenderEmail)
		}
	}
	if got := parseText("From: bogus@does.not.exist.com ()\n\nHi"); len(got.Roles) != 0 {
		t.Errorf("pipermail's stand-in has roles %v", got.Roles)
	}
}

func TestListAddress(t *testing.T) {
	for _, header := range []string{
		"List-Post: <https://kiln.example/post>, <mailto:DEV@kiln.example?subject=x>",
		"Mailing-List: contact dev-help@kiln.example; run by ezmlm",
		"Mailing-list: list dev@kiln.example; contact dev+owners@kiln.example",
		"List-Post: NO\nX-BeenThere: dev@kiln.example",
		"From: dev at kiln.example (Ann via Dev)",
	} {
		if got := parseText(header + "\n\n").Mail.ListAddress; got != "dev@kiln.example" {
			t.Errorf("%q gives %q", header, got)
		}
	}
}

func TestBodies(t *testing.T) {
	const mixed = "Content-Type: multipart/mixed; boundary=b\n\n--b\n"
	for name, c := range map[string]struct {
		raw, want      string
		damaged, patch bool
	}{
		"Latin-1":          {raw: "Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nhei=DF=\n!", want: "heiß!"},
		"unknown charset":  {raw: "Content-Type: text/plain; charset=klingon\n\nhot \xff", want: "hot \uFFFD", damaged: true},
		"undeclared":       {raw: "Subject: x\r\n\r\nhot \xdf\x00\r\ncold\r\n", want: "hot \uFFFD\uFFFD\ncold"},
		"malformed type":   {raw: "Content-Type: TEXT/PLAIN; charset\n\nhot", want: "hot"},
		"footer on base64": {raw: "Content-Transfer-Encoding: base64\n\naG90\n____\nfooter", want: "hot", damaged: true},
		"HTML only": {
			raw:  "Content-Type: text/html\n\n<style>p{}</style><p>Hot &amp;\n dry<br>now</p><blockquote>Cold?</blockquote><pre>a\n  b</pre>",
			want: "Hot & dry\nnow\n> Cold?\na\n  b",
		},
		"HTML and footer": {raw: mixed + "Content-Type: text/html\n\n<p>Hot</p>\n--b\n\nTo unsubscribe, ask\n--b--", want: "Hot\nTo unsubscribe, ask"},
		"nested": {
			raw: mixed + "Content-Type: multipart/alternative; boundary=c\n\n--c\n\nhot\n--c\nContent-Type: text/html\n\n<b>hot</b>\n--c--\n" +
				"--b\nContent-Disposition: attachment; filename=fix.PATCH\n\n+a\n--b--",
			want: "hot", patch: true,
		},
		"wrapped":           {raw: mixed + "Content-Type: message/rfc822\n\nFrom: a@kiln.example\n\nhot\n--b--", want: "hot"},
		"boundary is wrong": {raw: "Content-Type: multipart/mixed; boundary=b\n\nhot", want: "hot", damaged: true},
		"stray header line": {raw: "Subject: a\nlong one\nContent-Transfer-Encoding: base64\n\naG90", want: "hot"},
		"no empty line":     {raw: "Subject: a\nIt is hot.\n\nVery.", want: "It is hot.\n\nVery."},
		"inline patch":      {raw: "Subject: a\n\n--- a\n+++ b", want: "--- a\n+++ b", patch: true},
		"quoted patch":      {raw: "Subject: a\n\n> diff --git a b", want: "> diff --git a b"},
	} {
		got, damaged, _ := parse([]byte(c.raw), Origin{})
		if got.Body != c.want || damaged != c.damaged || got.Mail.Derived.HasPatch != c.patch {
			t.Errorf("%s: body %q, damaged %v, patch %v", name, got.Body, damaged, got.Mail.Derived.HasPatch)
		}
	}
}

func TestTimes(t *testing.T) {
	archived := time.Date(2021, 6, 1, 0, 0, 0, 0, time.UTC)
	const received = "\nReceived: by kiln.example; 3 May 2021 10:00:00 -0000"
	for _, c := range []struct {
		headers, want string
		zone          record.Zone
	}{
		{"Date: Mon, 3 May 2021 09:15:00 +0200 (CEST)" + received, "05-03 07:15", record.Zone{Minutes: 120, Known: true}},
		{"Date: 3 May 21 09:15 EST", "05-03 14:15", record.Zone{Minutes: -300, Known: true}},
		{"Date: Mon, 03 May 2021 09:15:00 -0000", "05-03 09:15", record.Zone{}},
		{"Date: Mon May  3 09:15:00 2021", "05-03 09:15", record.Zone{}},
		{"Date: soon" + received, "05-03 10:00", record.Zone{}},
		{"Date: Thu, 1 Jan 1970 00:00:07 +0000", "06-01 00:00", record.Zone{}},
	} {
		got := Parse([]byte("From: a@kiln.example\n"+c.headers+"\n\n"), Origin{At: archived})
		if got.At.Format("2006-01-02 15:04") != "2021-"+c.want || got.Roles[0].Zone != c.zone {
			t.Errorf("%q: at %v in %v", c.headers, got.At, got.Roles[0].Zone)
		}
	}
}

func TestThreadHeaders(t *testing.T) {
	got := parseText("Message-ID: c@kiln.example\nIn-Reply-To: <b@kiln.example>; from Bo <bo@kiln.example>\nReferences: <a@\n kiln.example>\n\t<b@kiln.example>\n\n")
	if got.Ref != "mail:c@kiln.example" || got.Mail.InReplyTo != "b@kiln.example" || got.Mail.ThreadRoot() != "a@kiln.example" {
		t.Errorf("got %+v", got.Mail)
	}
}

func TestMessageWithoutAnIDIsTheSameInEveryExport(t *testing.T) {
	const text = "From: a@kiln.example\nDate: 3 May 2021 09:15 +0000\n\nhot\n"
	one, other := parseText(text), parseText("Status: RO\r\n"+strings.ReplaceAll(text, "\n", "\r\n")+"\r\n")
	if one.Ref != other.Ref || one.Ref == parseText(text+"and dry").Ref {
		t.Errorf("refs %s and %s", one.Ref, other.Ref)
	}
}

func TestClasses(t *testing.T) {
	const reply = "\nIn-Reply-To: <a@kiln.example>"
	for text, want := range map[string]record.MailClass{
		"Subject: [jira] [Work logged] (KILN-7) Door":                              record.IssueEvent,
		"Subject: [kiln-dev] [jira] Commented: (KILN-7) Door":                      record.IssueEvent,
		"Subject: Re: [jira] [Resolved] (KILN-7) Door":                             record.Discuss,
		"Subject: [kiln-dev] [jira] [Resolved] (KILN-7) Door" + reply:              record.Discuss,
		"Subject: [PR] Door [glaze]\nFrom: ann (via GitHub) <git@kiln.example>":    record.GitHubMirror,
		"Subject: Re: [PR] Door [glaze]\nFrom: Ann <ann@kiln.example>" + reply:     record.Discuss,
		"Subject: Door\nList-Id: Kiln <commits.kiln.example>":                      record.CommitNotify,
		"Subject: RE: Door\nList-Id: <commits.kiln.example>":                       record.Discuss,
		"Subject: svn commit: r7 - /trunk\n\nAuthor: ann":                          record.CommitNotify,
		"Subject: [glaze] branch main updated: Door\n\nThis is an automated email": record.CommitNotify,
		"From: Ann <noreply@github.com>\n\n  Branch: refs/heads/main":              record.CommitNotify,
		"Subject: git commit: how?\n\nI am stuck.":                                 record.Discuss,
		"Subject: [RFC PATCH v2 0/3] Door":                                         record.PatchSubmission,
		"Subject: [kiln-dev] [GIT PULL] Door":                                      record.PatchSubmission,
		"Subject: [PATCH 1/3] Door" + reply + "\n\nAcked-by: Bo\ndiff --git a b":   record.PatchSubmission,
		"Subject: Re: [PATCH] Door\n\nReviewed-by: Bo":                             record.PatchReview,
		"Subject: [kiln-dev] [PATCH] Door" + reply + "\n\nTested-by: Bo":           record.PatchReview,
		"Subject: Re: [PATCH] Door" + reply + "\n\n> Reviewed-by: Bo":              record.Discuss,
		"Subject: [dispatch] Door":                                                 record.Discuss,
		"Subject: Re: [kiln-dev] [VOTE] Release":                                   record.Vote,
		"Subject: [VOTE][RESULT] Release":                                          record.VoteResult,
		"Subject: [ANNOUNCE] Release":                                              record.Announce,
		"Subject: Help\nList-Post: <mailto:users@kiln.example>":                    record.Support,
	} {
		// The archive that a message came through has no say in its class.
		for _, archive := range []string{record.PonyMailArchive, record.InboxArchive} {
			if got := Parse([]byte(text+"\n\n"), Origin{Archive: archive}).Mail.Derived.Class; got != want {
				t.Errorf("%q from %s is %s, want %s", text, archive, got, want)
			}
		}
	}
}

func TestNotifications(t *testing.T) {
	const link = "[ https://Jira.kiln.example/jira/browse/KILN-7?page=x&focusedCommentId=41#comment-41 ]\n\n"
	for _, c := range []struct {
		name, subject, body string
		action, actor       string
		comment             int64
		role                record.RoleName
	}{
		{"Ann Kerr (Jira)", "[Commented]", link, "Commented", "Ann Kerr", 41, record.Author},
		{"Ann (QA) (Comment Edited) (JIRA)", "[Comment Edited]", link, "Comment Edited", "Ann (QA)", 41, record.Actor},
		{"Ann Kerr (JIRA)", "Created:", "See https://other.example/browse/FERN-1#comment-9\nURL: https://jira.kiln.example/browse/KILN-7", "Created", "Ann Kerr", 0, record.Reporter},
		{"Tracker", "", "https://jira.kiln.example/browse/KILN-7\n\nAnn Kerr resolved KILN-7.", "Resolved", "Ann Kerr", 0, record.Closer},
	} {
		got := parseText("From: \"" + c.name + "\" <jira@kiln.example>\nSubject: " + strings.TrimSpace("[jira] "+c.subject) + " (KILN-7) Door\n sticks\n\n" + c.body)
		want := record.Notice{Key: "KILN-7", Action: c.action, Title: "Door sticks", Host: "jira.kiln.example", CommentID: c.comment, Actor: c.actor}
		roles := []record.Role{{Name: record.Relayer, Account: record.Sender(c.name, "jira@kiln.example")}, {Name: c.role, Account: record.NamedPerson(c.actor)}}
		if diff := cmp.Diff(want, got.Mail.Derived.Notice) + cmp.Diff(roles, got.Roles); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

func TestMirrors(t *testing.T) {
	const url = "https://github.com/Kiln/glaze/pull/12"
	linked := record.Mirror{Repo: "github.com/kiln/glaze", Kind: record.PullRequest, Number: 12, URL: url, Login: "ann-k"}
	for _, c := range []struct {
		text string
		want record.Mirror
		role record.RoleName
	}{
		{"From: GitBox <git@apache.org>\nSubject: [GitHub] ann-k closed pull request #12: Door\n\nann-k closed pull request #12: Door\nURL: " + url, linked, record.Closer},
		{"From: ann-k <git@git.apache.org>\nSubject: [GitHub] glaze issue #12: Door\n\nGithub user ann-k commented on the issue:\n\n    " + url, linked, record.Author},
		{"From: \"ann-k (via GitHub)\" <git@apache.org>\nSubject: Re: [PR] Door [glaze]\n\n\nann-k merged PR #12:\nURL: " + url, linked, record.Merger},
		// The body of such mail need not have a link at all.
		{
			"From: \"ann-k (via GitHub)\" <git@apache.org>\nSubject: Re: [I] Door [glaze]\nMessage-ID: <I_kw-DO_a-0a1b2c3d-1111-2222-3333-444455556666@GitBox.apache.org>\n\n",
			record.Mirror{NodeID: "I_kw-DO_a", Repo: "github.com/apache/glaze", Kind: record.Issue, Login: "ann-k"}, record.Actor,
		},
	} {
		got := parseText(c.text)
		roles := []record.Role{{Name: record.Relayer, Account: got.Mail.Sender}, {Name: c.role, Account: record.NamedLogin("ann-k")}}
		if diff := cmp.Diff(c.want, got.Mail.Derived.Mirror) + cmp.Diff(roles, got.Roles); diff != "" {
			t.Errorf("%q: %s", c.text, diff)
		}
	}
}

func TestDeriveAgainGivesTheSameMessage(t *testing.T) {
	pieces := []string{
		"From: \"Ann (Jira)\" <jira@kiln.example>", "From: ann (via GitHub) <git@kiln.example>", "From: (<\"", "From: a at b (", "",
		"Subject: [jira] [Created] (KILN-7) x", "Subject: [] ", "Subject: =?x?Q?\xff?=", "Date: 3 May 2021 09:15 +0200", " folded",
		"Content-Type: multipart/mixed; boundary=b", "--b", "Content-Type: text/html", "<pre>", "Message-ID: <>", "> q", "\x00",
	}
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "lines"), "\n")
		want, got := parseText(text), parseText(text)
		got.Mail.Derived = record.MailDerived{}
		Derive(&got)
		if diff := cmp.Diff(want, got); diff != "" || got.Mail.MessageID == "" || record.Text(got.Body+got.Title) != got.Body+got.Title {
			t.Fatalf("%+v: %s", got, diff)
		}
	})
}

func TestMailEnclosedTooDeepIsNoted(t *testing.T) {
	enclosed := func(depth int) []byte {
		return []byte(strings.Repeat("Content-Type: message/rfc822\n\n", depth) + "Subject: a\n\nhot")
	}
	if got, _, past := parse(enclosed(maxEnclosed), Origin{}); got.Body != "hot" || past != 0 {
		t.Errorf("at the limit: body %q, past %v", got.Body, past)
	}
	if _, _, past := parse(enclosed(maxEnclosed+1), Origin{}); past.String() != "3 levels of enclosed mail" {
		t.Errorf("beyond it: past %v", past)
	}
}
