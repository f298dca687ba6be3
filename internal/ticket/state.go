package ticket

import (
	"strings"
	"time"
)

// event is what a notification's action means for its ticket.
type event int

const (
	neutral event = iota
	created
	commented
	closed
	reopened
)

var events = map[string]event{
	"created": created, "commented": commented, "resolved": closed, "closed": closed, "reopened": reopened,
}

func eventOf(mail *Mail) event { return events[strings.ToLower(mail.Notice.Action)] }

// applyMail plays notifications, oldest first, over the row's state.
func (r *Row) applyMail(notices []*Mail) {
	for len(notices) > 0 {
		count := 1
		for count < len(notices) && notices[count].At.Equal(notices[0].At) {
			count++
		}
		if r.Source == FromMail || notices[0].At.After(r.JiraUpdatedAt) {
			r.applyInstant(notices[:count])
		}
		notices = notices[count:]
	}
}

// applyInstant applies notifications that bear the same time. Only a closed ticket can be reopened,
// so a closing and a reopening together leave the state as it was, whichever was sent first.
func (r *Row) applyInstant(notices []*Mail) {
	var closing, reopening *Mail
	for _, mail := range notices {
		switch eventOf(mail) {
		case closed:
			closing = mail
		case reopened:
			reopening = mail
		}
	}
	last := closing
	if closing == nil || (reopening != nil && !r.Closed) {
		last = reopening
	}
	if last == nil {
		return
	}
	// A notification trails its event, so one that agrees with Jira only echoes Jira's better record.
	if r.Source == FromJira && r.StateMail == "" && r.Closed == (last == closing) {
		return
	}
	r.Closed, r.ClosedAt, r.Closer, r.StateMail = last == closing, last.At, 0, last.Ref
	if !r.Closed {
		r.ClosedAt = time.Time{}
	}
	if last.At.After(r.UpdatedAt) {
		r.UpdatedAt = last.At
	}
}
