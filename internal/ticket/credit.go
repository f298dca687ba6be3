package ticket

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

func (d *derivation) hide(ref string, role record.RoleName) {
	d.Hidden = append(d.Hidden, Hidden{ref, role})
}

// creditOnce leaves each part in a ticket with the record closest to the deed: Jira's, then a
// notification's, then an imported copy's.
func (d *derivation) creditOnce(t *ticket) {
	reported := len(t.jira) > 0 && t.reportedIn().Reporter != 0
	d.creditAcrossHosts(t)
	for _, mail := range t.notices {
		switch event := eventOf(mail); {
		case mail.Notice.Actor == "":
		case event == created && reported:
			d.hide(mail.Ref, record.Reporter)
		case event == created:
			reported = true
		case event == closed && slices.ContainsFunc(t.jira, func(issue *Issue) bool {
			return issue.Closer != 0 && within(issue.ClosedAt, mail.At, noticeWindow)
		}):
			d.hide(mail.Ref, record.Closer)
		}
	}
	for _, copied := range t.copies {
		if reported {
			d.hide(copied.Ref, record.Reporter)
		}
		if len(t.jira) > 0 {
			d.hideImportedOutcome(copied, t.jira[0])
		}
	}
}

func (d *derivation) creditAcrossHosts(t *ticket) {
	for i, issue := range t.jira {
		if issue != t.reportedIn() {
			d.hide(issue.Ref, record.Reporter)
		}
		if slices.ContainsFunc(t.jira[:i], func(later *Issue) bool { return later.Assignee != 0 }) {
			d.hide(issue.Ref, record.Assignee)
		}
		if slices.ContainsFunc(t.jira[i+1:], func(earlier *Issue) bool {
			return earlier.Closer != 0 && within(earlier.ClosedAt, issue.ClosedAt, copyWindow)
		}) {
			d.hide(issue.Ref, record.Closer)
		}
	}
}

// hideImportedOutcome keeps the closer and assignee of a copy only if the work ended on the forge.
func (d *derivation) hideImportedOutcome(copied, original *Issue) {
	closedByImport := original.Closed && (copied.Closer == 0 || copied.Closer == copied.Reporter ||
		within(copied.ClosedAt, original.ClosedAt, copyWindow))
	if closedByImport {
		d.hide(copied.Ref, record.Closer)
	}
	if original.Assignee != 0 && (closedByImport || !copied.Closed) {
		d.hide(copied.Ref, record.Assignee)
	}
}

// tieMovedReporters pairs a ticket's reporters on two hosts.
func (d *derivation) tieMovedReporters(t *ticket) {
	for i := 1; i < len(t.jira); i++ {
		if old, moved := t.jira[i], t.jira[i-1]; old.Host != moved.Host && old.Reporter != 0 && moved.Reporter != 0 {
			d.Ties = append(d.Ties, Tie{Old: old.Reporter, New: moved.Reporter, Key: old.Key, Ref: moved.Ref})
		}
	}
}

// WithoutStandIns deletes the ties of a user who stands for several old ones. That is whoever ran the
// migration, or its stand-in for lost users.
func WithoutStandIns(ties []Tie) []Tie {
	before := map[Account]Account{}
	standsIn := map[Account]bool{}
	for _, tie := range ties {
		if other := before[tie.New]; other != 0 && other != tie.Old {
			standsIn[tie.New] = true
		}
		before[tie.New] = tie.Old
	}
	return slices.DeleteFunc(ties, func(tie Tie) bool { return standsIn[tie.New] })
}
