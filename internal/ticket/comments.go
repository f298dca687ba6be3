package ticket

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// gist is as much of a comment's text as it takes to know a copy of it.
type gist struct {
	cites   int64  // the Jira comment that its first line links to
	opening string // its first words, without markup
}

const (
	gistBytes    = 600 // room for an importer's heading and the start of the text
	tellingBytes = 40  // a shorter text could open many comments
)

var commentLink = regexp.MustCompile(`\A.*[?&]focusedCommentId=([0-9]+)`)

func gistOf(body string) gist {
	body = body[:min(len(body), gistBytes)]
	g := gist{opening: strings.Join(words(body), " ")}
	if match := commentLink.FindStringSubmatch(body); match != nil {
		g.cites, _ = strconv.ParseInt(match[1], 10, 64)
	}
	return g
}

func (g gist) repeats(original gist) bool {
	if len(original.opening) >= tellingBytes {
		return strings.Contains(g.opening, original.opening[:tellingBytes])
	}
	return original.opening != "" && strings.HasSuffix(" "+g.opening, " "+original.opening)
}

// matchComments finds the records that tell of the same comment, and leaves one of them to count.
func (d *derivation) matchComments(t *ticket) {
	hasCopies := len(t.jira) > 1 || len(t.copies) > 0
	if len(t.notices) == 0 && (len(t.jira) == 0 || !hasCopies) {
		return
	}
	if hasCopies {
		for _, issue := range slices.Concat(t.jira, t.copies) {
			for _, comment := range d.comments[issue.Ref] {
				comment.gist = gistOf(comment.Body)
			}
		}
	}
	var originals []*Comment
	for _, issue := range slices.Backward(t.jira) {
		originals = append(originals, d.dropCopies(d.comments[issue.Ref], originals, func(*Comment) bool { return true })...)
		slices.SortStableFunc(originals, func(a, b *Comment) int { return a.At.Compare(b.At) })
	}
	unmatched := d.matchNotices(t, originals)
	for _, copied := range t.copies {
		byImporter := func(c *Comment) bool { return c.Author == copied.Reporter }
		rest := d.dropCopies(d.comments[copied.Ref], originals, byImporter)
		d.dropCopiesOfNotices(slices.DeleteFunc(rest, func(c *Comment) bool { return !byImporter(c) }), unmatched)
	}
}

func (d *derivation) markRepeat(ref string) {
	d.repeats[ref] = true
	d.hide(ref, record.Author)
}

// dropCopies marks the comments that repeat an original, and returns the others. Importers keep a
// comment's time, link to it, or at least keep its text.
func (d *derivation) dropCopies(comments, originals []*Comment, byImporter func(*Comment) bool) []*Comment {
	comments, originals = slices.Clone(comments), slices.Clone(originals)
	take := func(i, j int) {
		d.markRepeat(comments[i].Ref)
		d.originals[comments[i]] = originals[j]
		comments[i], originals[j] = nil, nil
	}
	takeWhere := func(same func(comment, original *Comment) bool) {
		for i, comment := range comments {
			if j := slices.IndexFunc(originals, func(o *Comment) bool { return o != nil && same(comment, o) }); j >= 0 {
				take(i, j)
			}
		}
		comments, originals = present(comments), present(originals)
	}
	takeWhere(func(c, o *Comment) bool { return c.gist.cites == o.ID && byImporter(c) && o.gist.cites != o.ID })
	for _, pair := range align(commentTimes(comments), commentTimes(originals), copyWindow) {
		take(pair[0], pair[1])
	}
	comments, originals = present(comments), present(originals)
	takeWhere(func(c, o *Comment) bool { return byImporter(c) && c.gist.repeats(o.gist) })
	return comments
}

// dropCopiesOfNotices serves an imported ticket whose Jira was not collected: the notification
// names the author, and the copy only the importer.
func (d *derivation) dropCopiesOfNotices(copies []*Comment, notices []*Mail) {
	notices = slices.DeleteFunc(slices.Clone(notices), func(m *Mail) bool { return m.Notice.Actor == "" })
	for _, pair := range align(mailTimes(notices), commentTimes(copies), noticeWindow) {
		mail, copied := notices[pair[0]], copies[pair[1]]
		if id := mail.Notice.CommentID; id == 0 || copied.gist.cites == 0 || id == copied.gist.cites {
			d.markRepeat(copied.Ref)
			if d.twins[mail.Ref] == "" {
				d.twins[mail.Ref] = copied.Ref
			}
		}
	}
}

// matchNotices links notifications to Jira's comments, and returns those that are a comment's only record.
func (d *derivation) matchNotices(t *ticket, originals []*Comment) (unmatched []*Mail) {
	byID := map[int64]*Comment{}
	for _, issue := range t.jira {
		for _, comment := range d.comments[issue.Ref] {
			byID[comment.ID] = cmp.Or(d.originals[comment], comment)
		}
	}
	announced, taken := map[int64]bool{}, map[*Comment]bool{}
	var byTime []*Mail
	for _, mail := range t.notices {
		if eventOf(mail) != commented {
			continue
		}
		id := mail.Notice.CommentID
		switch comment := byID[id]; {
		case id != 0 && announced[id] || taken[comment]:
			d.markRepeat(mail.Ref)
		case comment != nil:
			d.twin(mail, comment)
			taken[comment] = true
		case id == 0 || d.Moves[mail.Notice.Host] != "": // a move renumbers comments
			byTime = append(byTime, mail)
		}
		announced[id] = true
	}
	d.matchByTime(byTime, originals, taken)
	return slices.DeleteFunc(slices.Clone(t.notices), func(m *Mail) bool { return eventOf(m) != commented || d.repeats[m.Ref] })
}

func (d *derivation) twin(mail *Mail, comment *Comment) {
	d.twins[mail.Ref] = comment.Ref
	d.markRepeat(mail.Ref)
}

// matchByTime pairs each author's notifications with that author's comments. What is left is paired
// only where one side names nobody.
func (d *derivation) matchByTime(notices []*Mail, comments []*Comment, taken map[*Comment]bool) {
	pair := func(actor, author func(name string) bool) {
		left := slices.DeleteFunc(slices.Clone(notices), func(m *Mail) bool { return d.repeats[m.Ref] || !actor(m.Notice.Actor) })
		right := slices.DeleteFunc(slices.Clone(comments), func(c *Comment) bool { return taken[c] || !author(c.AuthorName) })
		for _, pair := range align(mailTimes(left), commentTimes(right), noticeWindow) {
			d.twin(left[pair[0]], right[pair[1]])
			taken[right[pair[1]]] = true
		}
	}
	names := map[string]bool{}
	for _, mail := range notices {
		names[foldName(mail.Notice.Actor)] = true
	}
	delete(names, "")
	for _, name := range slices.Sorted(maps.Keys(names)) {
		same := func(other string) bool { return foldName(other) == name }
		pair(same, same)
	}
	nobody, anybody := func(name string) bool { return name == "" }, func(string) bool { return true }
	pair(nobody, anybody)
	pair(anybody, nobody)
}

// foldName also drops the mark that Jira puts after a deactivated user's name.
func foldName(name string) string {
	return strings.Join(words(strings.TrimSuffix(strings.TrimSuffix(name, " [X] (Inactive)"), " (Inactive)")), " ")
}

func present(comments []*Comment) []*Comment {
	return slices.DeleteFunc(comments, func(c *Comment) bool { return c == nil })
}

func commentTimes(comments []*Comment) []time.Time {
	times := make([]time.Time, len(comments))
	for i, comment := range comments {
		times[i] = comment.At
	}
	return times
}

func mailTimes(mails []*Mail) []time.Time {
	times := make([]time.Time, len(mails))
	for i, mail := range mails {
		times[i] = mail.At
	}
	return times
}
