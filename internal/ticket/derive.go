package ticket

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/whodid/whodid/internal/record"
)

// ticket gathers every description of one issue.
type ticket struct {
	key     string   // the current one; empty for a forge issue that was never in Jira
	label   string   // its external_key: the key, with its host if another host's ticket has that key
	keys    []string // the present and former keys that lead to it
	forge   *Issue
	copies  []*Issue // forge issues imported from it, forge among them
	jira    []*Issue // one for each host that it has been on, the latest first
	notices []*Mail  // oldest first
	row     Row
}

type derivation struct {
	Claims
	Result
	tickets   []*ticket
	byKey     map[string]*ticket
	onSite    map[siteKey]*ticket
	comments  map[string][]*Comment // by the ref of their issue, oldest first
	originals map[*Comment]*Comment // of those that are copies
	twins     map[string]string     // the comment that a notification announces
	repeats   map[string]bool       // messages that another one stands for
}

// siteKey is a key on a Jira host or on any host that moved there.
type siteKey struct{ destination, key string }

// Derive turns claims into issues. It reorders the slices that it is given. Any new way for one claim
// to bear on another must also join them in Groups.
func Derive(claims Claims) Result {
	d := &derivation{
		Claims:    claims,
		byKey:     map[string]*ticket{},
		onSite:    map[siteKey]*ticket{},
		comments:  map[string][]*Comment{},
		originals: map[*Comment]*Comment{},
		twins:     map[string]string{},
		repeats:   map[string]bool{},
	}
	d.sortClaims()
	d.gatherJira()
	d.gatherNotices()
	d.gatherForge()
	for _, t := range d.tickets {
		t.row = d.rowOf(t)
		d.matchComments(t)
		d.creditOnce(t)
		d.tieMovedReporters(t)
	}
	d.linkComments()
	d.linkMail()
	for _, t := range d.tickets {
		d.Rows = append(d.Rows, t.row)
	}
	return d.Result
}

// sortClaims is what makes every later "first" independent of the order of arrival.
func (d *derivation) sortClaims() {
	slices.SortFunc(d.Issues, func(a, b Issue) int {
		aSite, aSteps := d.Moves.Destination(a.Host)
		bSite, bSteps := d.Moves.Destination(b.Host)
		return cmp.Or(cmp.Compare(aSite, bSite), cmp.Compare(aSteps, bSteps),
			cmp.Compare(a.PlatformID, b.PlatformID), cmp.Compare(a.Ref, b.Ref))
	})
	slices.SortFunc(d.Pulls, func(a, b Pull) int { return cmp.Compare(a.Ref, b.Ref) })
	slices.SortFunc(d.Mails, func(a, b Mail) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Ref, b.Ref)) })
	slices.SortFunc(d.Comments, func(a, b Comment) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Ref, b.Ref))
	})
	for i := range d.Comments {
		comment := &d.Comments[i]
		d.comments[comment.Parent] = append(d.comments[comment.Parent], comment)
	}
}

func (d *derivation) newTicket(key string) *ticket {
	t := &ticket{key: key, label: key}
	d.tickets = append(d.tickets, t)
	d.claimKey(t, key)
	return t
}

func (d *derivation) claimKey(t *ticket, key string) {
	if key != "" && d.byKey[key] == nil {
		d.byKey[key] = t
	}
	if key != "" && !slices.Contains(t.keys, key) {
		t.keys = append(t.keys, key)
	}
}

func (d *derivation) site(host, key string) siteKey {
	destination, _ := d.Moves.Destination(host)
	return siteKey{destination, key}
}

func (d *derivation) gatherJira() {
	former := map[siteKey]*ticket{}
	for i := range d.Issues {
		issue := &d.Issues[i]
		if issue.onForge() {
			continue
		}
		at := d.site(issue.Host, issue.Key)
		t := d.onSite[at]
		if moved := former[at]; t == nil && moved != nil && moved.jira[0].Host != issue.Host {
			t = moved
		}
		if t == nil {
			if t = d.newTicket(issue.Key); d.byKey[issue.Key] != t {
				t.label += "@" + issue.Host
			}
		}
		t.jira = append(t.jira, issue)
		d.onSite[at] = t
		for _, key := range issue.FormerKeys {
			former[d.site(issue.Host, key)] = t
		}
	}
	d.claimFormerKeys()
}

// claimFormerKeys runs last, so that a key leads to the issue that holds it now.
func (d *derivation) claimFormerKeys() {
	for _, t := range d.tickets {
		for _, issue := range t.jira {
			for _, key := range append([]string{issue.Key}, issue.FormerKeys...) {
				d.claimKey(t, key)
				if at := d.site(issue.Host, key); d.onSite[at] == nil {
					d.onSite[at] = t
				}
			}
		}
	}
}

// gatherNotices lets a notification's host choose between tickets, but never keeps it from the
// only one: a Jira is known by several names, and an export may have none.
func (d *derivation) gatherNotices() {
	for i := range d.Mails {
		mail := &d.Mails[i]
		key := mail.Notice.Key
		if key == "" {
			continue
		}
		t := cmp.Or(d.onSite[d.site(mail.Notice.Host, key)], d.byKey[key])
		if t == nil {
			t = d.newTicket(key)
		}
		t.notices = append(t.notices, mail)
	}
}

func (d *derivation) rowOf(t *ticket) Row {
	var row Row
	switch {
	case t.forge != nil:
		row = issueRow(t.forge, forgeSources[t.forge.System])
		row.ID, row.PlatformID, row.Number = record.Number(t.forge.Ref), t.forge.PlatformID, t.forge.Number
		row.Comments = len(d.comments[t.forge.Ref])
	case len(t.jira) > 0:
		row = issueRow(t.jira[0], FromJira)
		row.Reporter = t.reportedIn().Reporter
	default:
		row = mailRow(t)
	}
	if len(t.jira) > 0 {
		row.JiraID, row.JiraUpdatedAt, row.Workers = t.jira[0].PlatformID, t.jira[0].UpdatedAt, d.workers(t)
	}
	if t.forge == nil {
		row.ID = record.Number("ticket:" + strconv.Quote(d.Project) + t.label)
		row.PlatformID, row.Number = SyntheticID(t.label), keyNumber(t.key)
		row.applyMail(t.notices)
	}
	row.Key, row.Keys = t.label, t.keys
	return row
}

var forgeSources = map[record.System]string{record.GitHub: "GitHub API", record.GitLab: "GitLab API"}

func issueRow(issue *Issue, source string) Row {
	return Row{
		Lead: issue.Ref, Source: source, Title: issue.Title, Closed: issue.Closed,
		CreatedAt: issue.CreatedAt, UpdatedAt: issue.UpdatedAt, ClosedAt: issue.ClosedAt,
		Reporter: issue.Reporter, Closer: issue.Closer,
	}
}

// mailRow describes a ticket by the notice of its creation, or else by its first dated notice.
func mailRow(t *ticket) Row {
	first := t.notices[max(slices.IndexFunc(t.notices, func(m *Mail) bool { return !m.At.IsZero() }), 0)]
	var reporter Account
	if created := t.creation(); created != nil {
		first, reporter = created, created.Sender
	}
	return Row{
		Lead: first.Ref, Source: FromMail, Title: first.Notice.Title,
		CreatedAt: first.At, UpdatedAt: first.At, Reporter: reporter,
	}
}

func (t *ticket) creation() *Mail {
	for _, mail := range t.notices {
		if eventOf(mail) == created {
			return mail
		}
	}
	return nil
}

// reportedIn is the oldest description that has a reporter: a migration may put its own user there.
func (t *ticket) reportedIn() *Issue {
	for _, issue := range slices.Backward(t.jira) {
		if issue.Reporter != 0 {
			return issue
		}
	}
	return t.jira[0]
}

func (d *derivation) workers(t *ticket) []Worker {
	var workers []Worker
	seen := map[Account]bool{0: true}
	add := func(account Account, role record.RoleName) {
		if !seen[account] {
			seen[account] = true
			workers = append(workers, Worker{account, role})
		}
	}
	for _, issue := range t.jira {
		add(issue.Assignee, record.Assignee)
		add(issue.Closer, record.Closer)
		add(issue.Reporter, record.Reporter)
		for _, comment := range d.comments[issue.Ref] {
			add(comment.Author, record.Author)
		}
	}
	return workers
}
