package resolve

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// mostValues bounds the names, handles and domains by which one set of accounts is judged.
const mostValues = 48

// profile sums up a set of accounts for comparison with another.
type profile struct {
	root     id
	size     int
	names    []carried
	handles  []holding
	domains  []int32
	projects []int32
	roster   bool    // or otherwise in no project, and so in all of them
	service  bool    // it has an account with an id of its own
	ties     [][]tie // each account's to those who signed off, committed or ticketed its work
	logins   []pulled
	pulls    int32 // from all of those logins
	record.Tally
}

// pulled is how many pull requests from one login brought in a set's commits.
type pulled struct {
	login, count int32
	via          *tie // the first of its ties
}

// carried is a full name and the first account that has it.
type carried struct {
	name    int32
	account id
}

// profileOf returns the profile of a's set. That of a small set is written to scratch; those of
// large ones are kept until they grow.
func (j *judge) profileOf(a id, scratch *profile) *profile {
	root := j.find(a)
	if scratch.root == root && scratch.size > 0 {
		return scratch
	}
	if p, ok := j.profiles[root]; ok {
		return p
	}
	p := scratch
	*p = profile{
		root: root, names: p.names[:0], handles: p.handles[:0], domains: p.domains[:0], projects: p.projects[:0], ties: p.ties[:0], logins: p.logins[:0],
		Months: p.Months[:0], Zones: p.Zones[:0],
	}
	for member := range j.members(root) {
		j.addToProfile(p, member)
	}
	if p.size >= smallGroup || len(p.logins) >= smallGroup {
		kept := *p
		j.profiles[root], *p = &kept, profile{}
		return &kept
	}
	return p
}

func (j *judge) addToProfile(p *profile, a id) {
	account := &j.accounts[a]
	if p.size++; account.identity {
		return
	}
	p.Add(account.Tally)
	p.projects = j.projects.appendOf(p.projects, account.Summary)
	p.roster = p.roster || len(account.Sources) == 0 && !account.isBare()
	p.service = p.service || !account.signature
	if account.name != none && len(p.names) < mostValues && !slices.ContainsFunc(p.names, func(c carried) bool { return c.name == account.name }) {
		p.names = append(p.names, carried{account.name, a})
	}
	if domain := j.domainOf(a); domain != none && len(p.domains) < mostValues {
		p.domains = appendNew(p.domains, domain)
	}
	for _, h := range j.handles.of(a) {
		at := slices.IndexFunc(p.handles, func(old holding) bool { return old.handle == h.handle })
		if at >= 0 && h.as > p.handles[at].as {
			p.handles[at] = h
		} else if at < 0 && len(p.handles) < mostValues {
			p.handles = append(p.handles, h)
		}
	}
	ties := j.tiesOf(a)
	for ; len(ties) > 0 && ties[0].other == none; ties = ties[1:] {
		if ties[0].login != none {
			p.addPulls(&ties[0])
		}
	}
	if len(ties) > 0 {
		p.ties = append(p.ties, ties)
	}
}

func (p *profile) addPulls(t *tie) {
	p.pulls += t.Count
	if from := p.pullsFrom(t.login); from != nil {
		from.count += t.Count
	} else {
		p.logins = append(p.logins, pulled{t.login, t.Count, t})
	}
}

func (p *profile) pullsFrom(login int32) *pulled {
	for i := range p.logins {
		if p.logins[i].login == login {
			return &p.logins[i]
		}
	}
	return nil
}

// forget drops what was summed up for two sets that have just been joined.
func (j *judge) forget(a, b id) {
	delete(j.profiles, a)
	delete(j.profiles, b)
	j.scratch[0].size, j.scratch[1].size = 0, 0
}

// population returns the size of the smallest project that two sets are both in, or else that of
// the database.
func (j *judge) population(a, b *profile) (size int32, together bool) {
	size = int32(len(j.accounts))
	for _, project := range a.projects {
		if b.roster || slices.Contains(b.projects, project) {
			size, together = min(size, j.projects.sizes[project]), true
		}
	}
	for _, project := range b.projects {
		if a.roster {
			size = min(size, j.projects.sizes[project])
		}
	}
	return size, together || a.roster || b.roster
}
