package store

import (
	"context"

	"github.com/whodid/whodid/internal/record"
)

// MailmapLines returns the standing mailmap lines of a source, in order.
func (r Reader) MailmapLines(ctx context.Context, source int64) ([]string, error) {
	lines, err := r.column[string](ctx, "SELECT value FROM evidence WHERE type = $1 AND source_id = $2 AND withdrawn = 0 ORDER BY detail",
		string(record.MailmapLine), source)
	for i := range lines {
		lines[i] = unescape(lines[i])
	}
	return lines, err
}

// Signature is a git signature with its person.
type Signature struct {
	Name, Email             string // raw bytes
	Person                  int64  // private; 0 for none
	PersonName, PersonEmail string
	Personal                bool // the address belongs to that person alone
	PrefersName             bool // PersonName is theirs by decision
}

// Signatures lists the git signatures, the most active first.
func (r Reader) Signatures(ctx context.Context) (signatures []Signature, err error) {
	aliases, err := r.set[string](ctx, "SELECT alias FROM standing WHERE alias IS NOT NULL")
	if err != nil {
		return nil, err
	}
	var s Signature
	var key, address string
	err = r.each(ctx, []param{&key, &s.Name, &s.Email, &s.Person, &s.PersonName, &s.PersonEmail, &address, &s.PrefersName}, func() {
		s.Name, s.Email = storedKey(string(record.Git), "", key, s.Name, s.Email).NameAndEmail()
		s.Personal = aliases[address]
		signatures = append(signatures, s)
	}, `SELECT a.key, a.name, a.email, COALESCE(p.id, 0), COALESCE(p.name, ''), COALESCE(p.email, ''),
			a.address, `+preferred("name", "''")+` <> ''
		FROM standing s JOIN account a ON a.id = s.id LEFT JOIN person p ON p.id = s.person_id
		WHERE a.system = 'git' ORDER BY s.authored DESC, s.activities DESC, a.uuid`)
	return signatures, err
}
