package mail

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// archive keeps what a collector gives over several runs, as the store would.
type archive struct {
	t        *testing.T
	cursor   string
	messages map[string]record.Activity
	lists    []string
	notes    string // of the last run
	complete bool
	failAt   int // the batch of the next run that cannot be stored, from 1
}

var errDiskFull = errors.New("disk full")

func newArchive(t *testing.T) *archive { return &archive{t: t, messages: map[string]record.Activity{}} }

// try runs a collector and returns the subjects that it gave.
func (a *archive) try(c record.Collector) (subjects []string, err error) {
	a.notes, a.complete = "", false
	err = c.Collect(a.t.Context(), a.cursor, func(b record.Batch) error {
		if a.failAt--; a.failAt == 0 {
			return errDiskFull
		}
		for _, ref := range b.Deleted {
			delete(a.messages, ref)
		}
		for _, message := range b.Activities {
			a.messages[message.Ref] = message
			subjects = append(subjects, message.Title)
		}
		for _, evidence := range b.Evidence {
			a.lists = append(a.lists, evidence.Value)
		}
		if b.Cursor != "" {
			a.cursor = b.Cursor
		}
		a.notes, a.complete = a.notes+strings.Join(b.Notes, "\n"), b.Complete
		return nil
	})
	return subjects, err
}

// expect runs a collector and checks which subjects it gave, in any order.
func (a *archive) expect(c record.Collector, want ...string) {
	a.t.Helper()
	got, err := a.try(c)
	slices.Sort(got)
	if err != nil || !slices.Equal(got, want) {
		a.t.Fatalf("gave %q and error %v, want %q", got, err, want)
	}
}

func (a *archive) expectNote(part string) {
	a.t.Helper()
	if !strings.Contains(a.notes, part) {
		a.t.Errorf("notes %q lack %q", a.notes, part)
	}
}

func letter(subject string) string {
	return fmt.Sprintf("From: Ann <ann@kiln.example>\nSubject: %s\nMessage-ID: <%[1]s@kiln.example>\nDate: 3 May 2021 09:15 +0000\n\nHot.\n", subject)
}

const separator = "From ann@kiln.example Mon May  3 09:15:00 2021\n"

func mbox(subjects ...string) string {
	var text strings.Builder
	for _, subject := range subjects {
		text.WriteString(separator + letter(subject) + "\n")
	}
	return text.String()
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestMboxAsItIsSaved(t *testing.T) {
	plain := mbox("a", "b")
	for name, text := range map[string]string{
		"gzipped":          gzipped(plain),
		"gzipped twice":    gzipped(gzipped(plain)),
		"Windows":          "\uFEFF\r\n" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"no empty lines":   strings.TrimSpace(strings.ReplaceAll(plain, "Hot.\n\n", "Hot.\n")),
		"bare separators":  strings.ReplaceAll(plain, separator, "From \n"),
		"odd separators":   strings.ReplaceAll(plain, separator, "From ann at \xff“kiln” 2021-05-03\n"),
		"git format-patch": strings.ReplaceAll(plain, separator, "From 0123abc Mon Sep 17 00:00:00 2001\n"),
	} {
		t.Run(name, func(t *testing.T) {
			a := newArchive(t)
			a.expect(NewFiles(testenv.WriteFile(t, t.TempDir(), "list", text)), "a", "b")
			for _, message := range a.messages {
				if message.Body != "Hot." {
					t.Errorf("body %q", message.Body)
				}
			}
		})
	}
}

func TestFromLinesInABodyStayInIt(t *testing.T) {
	const body = "\nFrom what I see:\nNote: it is hot.\n\nFrom 0123abc Mon Sep 17 00:00:00 2001\nFrom: Bo\nSubject: [PATCH] x\n\n"
	a := newArchive(t)
	a.expect(NewFiles(testenv.WriteFile(t, t.TempDir(), "list", separator+letter("a")+body+">From here\n>>From there\n"+mbox("b"))), "a", "b")
	if got := a.messages["mail:a@kiln.example"].Body; got != "Hot.\n"+body+"From here\n>From there" {
		t.Errorf("body %q", got)
	}
}

func TestFlawedMessagesAreKeptAndCounted(t *testing.T) {
	a := newArchive(t)
	a.expect(NewFiles(testenv.WriteFile(t, t.TempDir(), "list", "From \nSubject: a\n\n"+separator+"Subject: b\nContent-Type: text/plain; charset=x\n\nHot")), "a", "b")
	for _, note := range []string{flawNoID + ": 2", flawNoSender + ": 2", flawNoDate + ": 1", flawDamaged + ": 1"} {
		a.expectNote(note)
	}
}

func TestOversizedMessageIsCut(t *testing.T) {
	a := newArchive(t)
	a.expect(NewFiles(testenv.WriteFile(t, t.TempDir(), "list", separator+letter("a")+strings.Repeat("x", maxMessage+1)+"\n"+mbox("b"))), "a", "b")
	a.expectNote("past the limit of 32 MiB")
}

func TestCutMessagesAreNamedAndThenCounted(t *testing.T) {
	var list strings.Builder
	var ids []string
	for i := range 102 {
		ids = append(ids, fmt.Sprintf("m%03d", i))
		list.WriteString(separator + "X-Long: " + strings.Repeat("x", maxField) + "\n" + letter(ids[i]) + "\n")
	}
	a := newArchive(t)
	a.expect(NewFiles(testenv.WriteFile(t, t.TempDir(), "list", list.String())), ids...)
	a.expectNote("message m099@kiln.example is past the limit of 64 KiB in a header field")
	a.expectNote(flawCut + ": 2 (the first is m100@kiln.example)")
}

func TestCollectingAgainReadsWhatChanged(t *testing.T) {
	dir, a := t.TempDir(), newArchive(t)
	testenv.WriteFile(t, dir, "2021/04.txt.gz", gzipped(mbox("a")))
	testenv.WriteFile(t, dir, "2021/05.mbox", mbox("b", "c"))
	testenv.WriteFile(t, dir, "README", "From the archive\nof our list")
	a.expect(NewFiles(dir), "a", "b", "c")
	a.expectNote(flawNotMail + ": 1")
	a.expect(NewFiles(dir))
	testenv.WriteFile(t, dir, "2021/05.mbox", mbox("b", "c", "d"))
	a.expect(NewFiles(dir), "c", "d")
	testenv.WriteFile(t, dir, "2021/05.mbox", mbox("e", "c", "d", "f"))
	a.expect(NewFiles(dir), "c", "d", "e", "f")
}

func TestMaildir(t *testing.T) {
	dir, a := t.TempDir(), newArchive(t)
	hourAgo := time.Now().Add(-time.Hour)
	deliverOld := func(name, subject string) {
		testenv.Must(t, os.Chtimes(testenv.WriteFile(t, dir, name, letter(subject)), hourAgo, hourAgo))
	}
	deliverOld("cur/1", "a")
	deliverOld("new/2", "b")
	deliverOld(".Lists/cur/3", "c")
	deliverOld("tmp/4", "unfinished")
	a.expect(NewFiles(dir), "a", "b", "c")

	testenv.Must(t, os.Rename(filepath.Join(dir, "new/2"), filepath.Join(dir, "cur/2")))
	now := time.Now()
	testenv.Must(t, os.Chtimes(testenv.WriteFile(t, dir, "new/5", letter("d")), now, now))
	a.expect(NewFiles(dir), "d")
	a.expect(NewFiles(dir))

	deliverOld("cur/6", "e") // copied in with its time
	a.expect(NewFiles(dir), "a", "b", "c", "d", "e")
}

func TestBrokenFileFailsTheRunButHoldsUpNoOther(t *testing.T) {
	dir, a := t.TempDir(), newArchive(t)
	whole := gzipped(mbox("a"))
	testenv.WriteFile(t, dir, "1.gz", whole[:len(whole)/2])
	testenv.WriteFile(t, dir, "2.mbox", mbox("b"))
	if got, err := a.try(NewFiles(dir)); err == nil || !strings.Contains(err.Error(), "1.gz") || !slices.Equal(got, []string{"b"}) {
		t.Fatalf("gave %q and error %v", got, err)
	}
	testenv.WriteFile(t, dir, "1.gz", whole)
	a.expect(NewFiles(dir), "a")
}

func TestPathWithoutMailIsRefused(t *testing.T) {
	for _, text := range []string{"Subject: shopping\n\nclay", strings.ReplaceAll(mbox("a"), "\n", "\r")} {
		path := testenv.WriteFile(t, t.TempDir(), "notes.txt", text)
		if _, err := newArchive(t).try(NewFiles(path)); err == nil || HoldsMail(t.Context(), path) {
			t.Errorf("%q is taken for mail, with error %v", text, err)
		}
	}
	a := newArchive(t)
	a.expect(NewFiles(testenv.WriteFile(t, t.TempDir(), "failed.mbox", "")))
	a.expectNote(flawEmpty)
}

func TestFailedWriteLosesNoMessage(t *testing.T) {
	subjects := make([]string, 2*batchMessages+10)
	for i := range subjects {
		subjects[i] = fmt.Sprint(i)
	}
	files, a := NewFiles(testenv.WriteFile(t, t.TempDir(), "list.gz", gzipped(mbox(subjects...)))), newArchive(t)
	a.failAt = 2
	if _, err := a.try(files); !errors.Is(err, errDiskFull) || len(a.messages) != batchMessages {
		t.Fatalf("error %v with %d stored", err, len(a.messages))
	}
	again, err := a.try(files)
	if err != nil || len(a.messages) != len(subjects) || len(again) != len(subjects)-batchMessages+1 {
		t.Fatalf("error %v with %d stored and %d given", err, len(a.messages), len(again))
	}
}
