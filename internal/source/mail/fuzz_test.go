package mail

import (
	"errors"
	"io"
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
)

// cutMbox returns the messages from a position on, and where each starts.
func cutMbox(t *testing.T, text string, from position) (messages []string, starts []position) {
	r, err := openMbox(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), from)
	for err == nil {
		if err = r.next(); err == nil {
			messages, starts = append(messages, string(r.raw)), append(starts, r.start)
		}
	}
	if errors.Is(err, io.EOF) && r.read.Offset != int64(len(text)) {
		t.Errorf("read %d of %d bytes", r.read.Offset, len(text))
	}
	return messages, starts
}

var needsEscape = regexp.MustCompile(`(?m)^>*From `)

// An escaped body comes back whole. In any file, resuming at a message gives the rest of the file.
func FuzzMbox(f *testing.F) {
	f.Add("Hi\n\nFrom here on\n>From there\n" + mbox("a") + "\nFrom bo\nFrom: b\nDate: c\n\n")
	f.Add("From 0123 Mon Sep 17 00:00:00 2001\nFrom: a\n\n" + mbox("b") + "From 4567 Mon Sep 17 00:00:00 2001\nFrom: c\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		first := letter("a") + text + "\n"
		if got, _ := cutMbox(t, separator+needsEscape.ReplaceAllString(first, ">$0")+mbox("b"), position{}); len(got) != 2 || got[0] != first {
			t.Errorf("an escaped body came back as %q", got)
		}
		for _, file := range []string{strings.TrimLeft(text, "\x1f"), separator + first} {
			all, starts := cutMbox(t, file, position{})
			for i, start := range starts[:min(len(starts), 10)] {
				if rest, _ := cutMbox(t, file, start); !slices.Equal(rest, all[i:]) {
					t.Errorf("from message %d on: %q, want %q", i, rest, all[i:])
				}
			}
		}
	})
}

// expectStorable holds of every message: it has an id, its text is text, and a heal would not change it.
func expectStorable(t *testing.T, a record.Activity) {
	m, d := a.Mail, a.Mail.Derived
	for _, text := range append(m.References, a.Ref, a.Title, a.Body, m.From, m.SenderEmail, m.ListAddress, m.ListID, m.InReplyTo, d.CleanText, d.Notice.Title, d.Notice.Actor) {
		if record.Text(text) != text {
			t.Errorf("%q is not text", text)
		}
	}
	roles := slices.Clone(a.Roles)
	if Derive(&a); m.MessageID == "" || m.Derived != d || !slices.Equal(a.Roles, roles) {
		t.Errorf("id %q; derived %+v, and then %+v", m.MessageID, d, m.Derived)
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(letter("a"))
	f.Add("From: Ann via dev <dev@kiln.example>\nReply-To: Ann <a@kiln.example>\nList-Post: <mailto:dev@kiln.example>\nReferences: <a> <b>\n" +
		"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html; charset=koi8-r\nContent-Transfer-Encoding: quoted-printable\n\n" +
		"<blockquote>=C1</blockquote><pre>x\n</pre>\n--b\nContent-Type: message/rfc822\n\nSubject: x\n\ny\n--b--\n")
	f.Fuzz(func(t *testing.T, raw string) { expectStorable(t, parseText(raw)) })
}

// An address is never made up, and one that net/mail reads in its plain form is read the same.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{
		`"Holt, Mira" <mira@kiln.example>`, "mira at kiln.example (Mira)", "=?utf-8?q?Ren=C3=A9?= <r@kiln.example> (x)",
		"Mira <mira@kiln.example> (for <bo@kiln.example>)", `"bo@kiln.example (Bo)" <mira@kiln.example> (x)`, `"a> (b" <mira@kiln.example> (x)`,
		`"bo@kiln.example" (work) <mira@kiln.example> (x)`, "Mira (at (work)) <mira@kiln.example> (<)", "<mira@kiln.example>(\n<)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		box := parseMailbox(value)
		for part := range strings.SplitSeq(box.address, "@") {
			if !strings.Contains(value, part) {
				t.Errorf("made up %q", box.address)
			}
		}
		strict, err := netmail.ParseAddress(value)
		// Of a group or a quoted local part, net/mail gives something other than what was written.
		if err == nil && strings.Contains(value, "<"+strict.Address+">") && !strings.Contains(value, ";") && box.address != strict.Address {
			t.Errorf("read %q, and net/mail %q", box.address, strict.Address)
		}
	})
}

// A subject changes no other field, and a notification's key and title come from it.
func FuzzSubject(f *testing.F) {
	for _, seed := range []string{"[kiln-dev] [jira] [Created] (KILN-7) A crack", "Re: [PATCH v2 1/3] x", "[PR] Mix [glaze]", "=?iso-8859-1?b?6Q==?=\n [VOTE]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, subject string) {
		a := parseText("Subject: " + strings.ReplaceAll(subject, "\n", "\n x") + "\nFrom: mira@kiln.example\nMessage-ID: <1@kiln.example>\n\nIt cracked.\n")
		expectStorable(t, a)
		notice := a.Mail.Derived.Notice
		if a.Mail.SenderEmail != "mira@kiln.example" || a.Ref != "mail:1@kiln.example" || a.Body != "It cracked." ||
			!strings.Contains(a.Title, notice.Key) || !strings.Contains(a.Title, notice.Title) {
			t.Errorf("read %+v and %+v", a, a.Mail)
		}
	})
}
