package store

import "github.com/whodid/whodid/internal/record"

// filterPeople adds the conditions on a person p that need no search.
func (f *filter) filterPeople(q PeopleQuery) {
	if q.Source != "" {
		f.require("EXISTS (SELECT 1 FROM standing s JOIN account a ON a.id = s.id WHERE s.person_id = p.id AND a.system = " +
			f.bind(record.Text(string(q.Source))) + ")")
	}
	if !q.ActiveSince.IsZero() {
		f.require("p.last_at <> 0 AND p.last_at >= " + f.bind(q.ActiveSince.Unix()))
	}
	if q.Joined {
		f.require("p.accounts > 1")
	}
}
