package ticket

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// bridge makes a message one of a ticket's. A forge row counts only the forge's own comments.
func (d *derivation) bridge(t *ticket, ref string) {
	d.Links = append(d.Links, Link{Ref: ref, Issue: t.row.ID, Twin: d.twins[ref], Bridged: true})
	if t.forge == nil && !d.repeats[ref] {
		t.row.Comments++
	}
}

func (d *derivation) linkComments() {
	for _, t := range d.tickets {
		for _, issue := range append([]*Issue{t.forge}, t.jira...) {
			if issue == nil {
				continue
			}
			for _, comment := range d.comments[issue.Ref] {
				d.bridge(t, comment.Ref)
			}
		}
	}
}

func (d *derivation) linkMail() {
	if len(d.Mails) == 0 {
		return
	}
	threads := threads{mails: map[string]*Mail{}, tickets: map[string]*ticket{}, roots: map[string]*ticket{}}
	for _, t := range d.tickets {
		for _, mail := range t.notices {
			threads.place(mail, t)
			d.bridge(t, mail.Ref)
		}
	}
	targets := d.mirrorTargets()
	var others []*Mail
	for i := range d.Mails {
		switch mail := &d.Mails[i]; {
		case mail.Notice.Key != "":
		case mail.IsMirror:
			d.linkMirror(mail, targets, threads)
		default:
			threads.mails[mail.Ref] = mail
			others = append(others, mail)
		}
	}
	for _, mail := range others {
		if t := threads.ticketOf(mail.Ref); t != nil {
			d.bridge(t, mail.Ref)
		}
	}
}

// target is the forge issue or the pull request that a mirror repeats.
type target struct {
	issue *ticket
	pull  string
}

// mirrorTargets indexes the project's items by node id and by numberedName. Nothing
// outside the project is a target, since anybody can send a mail that looks like a mirror.
func (d *derivation) mirrorTargets() map[string]target {
	targets := map[string]target{}
	add := func(nodeID, link string, to target) {
		targets[nodeID], targets[numberedName(link)] = to, to
	}
	for _, t := range d.tickets {
		if t.forge != nil {
			add(t.forge.NodeID, t.forge.URL, target{issue: t})
		}
	}
	for _, pull := range d.Pulls {
		add(pull.NodeID, pull.URL, target{pull: pull.Ref})
	}
	delete(targets, "")
	return targets
}

// numberedName turns the link to an issue or pull request into "HOST/OWNER/REPO#NUMBER".
func numberedName(link string) string {
	if address, err := url.Parse(strings.ToLower(link)); err == nil {
		if path := strings.Split(address.Path, "/"); len(path) == 5 {
			return address.Host + "/" + path[1] + "/" + path[2] + "#" + path[4]
		}
	}
	return ""
}

// mirroredNumber is the numberedName that a mirror gives, if any.
func (m *Mail) mirroredNumber() string {
	if m.Mirror.Repo == "" || m.Mirror.Number == 0 {
		return ""
	}
	return m.Mirror.Repo + "#" + strconv.FormatInt(m.Mirror.Number, 10)
}

func (d *derivation) linkMirror(mail *Mail, targets map[string]target, threads threads) {
	to := cmp.Or(targets[mail.Mirror.NodeID], targets[mail.mirroredNumber()])
	if to == (target{}) {
		return
	}
	link := Link{Ref: mail.Ref, Pull: to.pull}
	if to.issue != nil {
		link.Issue = to.issue.row.ID
		threads.place(mail, to.issue)
	}
	d.Links = append(d.Links, link)
	for _, role := range []record.RoleName{record.Author, record.Reporter, record.Closer, record.Merger, record.Actor} {
		d.hide(mail.Ref, role)
	}
}

// threads hands a ticket down from the mail that names it to the replies.
type threads struct {
	mails   map[string]*Mail   // those still to be placed
	tickets map[string]*ticket // by mail
	roots   map[string]*ticket // by the start of a thread; nil where it holds several tickets
}

func (th threads) place(mail *Mail, t *ticket) {
	th.tickets[mail.Ref] = t
	if len(mail.Ancestors) == 0 {
		return
	}
	root := mail.Ancestors[0]
	if other, seen := th.roots[root]; seen && other != t {
		t = nil
	}
	th.roots[root] = t
}

// ticketOf returns the ticket of a mail's nearest ancestor that has one, or else its thread's only ticket.
func (th threads) ticketOf(ref string) *ticket {
	mail := th.mails[ref]
	if mail == nil || len(mail.Ancestors) == 0 {
		return th.tickets[ref]
	}
	delete(th.mails, ref) // which also ends a circle of references
	t := th.roots[mail.Ancestors[0]]
	for _, ancestor := range slices.Backward(mail.Ancestors) {
		if inherited := th.ticketOf(ancestor); inherited != nil {
			t = inherited
			break
		}
	}
	th.tickets[ref] = t
	return t
}
