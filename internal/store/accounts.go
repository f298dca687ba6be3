package store

import (
	"context"
	"iter"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Account is an identity as one system recorded it, and where the resolver put it.
type Account struct {
	ID     string        `json:"id"`
	UUID   string        `json:"uuid"`
	Source record.System `json:"source"`
	Host   string        `json:"host,omitempty"`
	Kind   record.Kind   `json:"kind"`
	Name   string        `json:"name"`
	Email  string        `json:"email"`
	Login  string        `json:"login"`
	Person string        `json:"cntrb_id,omitempty"`
	Method string        `json:"match_method"`
	Note   string        `json:"note,omitempty"` // why it is not human, or why its name or address joins nobody
	Link   Link          `json:"link,omitzero"`
	Totals
}

// Link ties an account to another account of its person. A person's links form a tree.
type Link struct {
	To       string `json:"to"` // an account's id
	Rule     string `json:"rule"`
	Reason   string `json:"reason"`
	Evidence string `json:"evidence"`
}

// Label is the account as people write it.
func (a Account) Label() string {
	var parts []string
	if a.Name != "" {
		parts = append(parts, a.Name)
	}
	if a.Host != "" && a.Login != "" {
		parts = append(parts, "@"+a.Login)
	}
	if a.Email != "" || a.Source == record.Git {
		parts = append(parts, "<"+a.Email+">")
	}
	if len(parts) == 0 {
		return a.ID
	}
	if a.Host != "" {
		parts = append(parts, "on "+a.Host)
	}
	return strings.Join(parts, " ")
}

// AccountQuery narrows a listing of accounts. The zero value lists all.
type AccountQuery struct {
	IDs       []string
	UUIDs     []string
	People    []string
	Addresses []string // folded
	Logins    []string // in lower case
	Name      string   // a whole name, also a preferred one, ignoring case and accents
	Former    string   // a name, address or login that a service once showed, or a preferred address
	Search    string   // part of a name, address or login, ignoring case and accents
	Project   string
	Kind      record.Kind
	Source    record.System
	After     string // the id of the last one of the page before
	Limit     int
	// AsPreferred shows the name and address that an account's person prefers in place of its own.
	AsPreferred bool
}

// Accounts lists accounts by id.
func (r Reader) Accounts(ctx context.Context, q AccountQuery) iter.Seq2[Account, error] {
	var f filter
	for _, list := range []struct {
		condition string
		values    []string
	}{
		{"a.public_id", q.IDs}, {"a.uuid", q.UUIDs}, {"s.cntrb_id", q.People},
		{"a.address", q.Addresses}, {"s.login <> '' AND lower(s.login)", q.Logins},
	} {
		if list.values != nil {
			escaped := make([]string, len(list.values))
			for i, value := range list.values {
				escaped[i] = escape(value)
			}
			f.require(list.condition + " = ANY(" + f.bind(escaped) + ")")
		}
	}
	for _, single := range []struct{ before, value, after string }{
		{"a.id IN (SELECT id FROM (SELECT id, folded_name FROM account UNION ALL SELECT id, folded_name FROM preference) AS named WHERE folded_name = ",
			record.FoldName(q.Name), ")"},
		{`a.id IN (SELECT account_id FROM (SELECT account_id, folded FROM sighting WHERE field IN ('name', 'email', 'login')
			UNION ALL SELECT id, address FROM preference) AS shown WHERE folded = `, record.FoldAddress(q.Former), ")"},
	} {
		if single.value != "" {
			f.require(single.before + f.bind(record.Text(single.value)) + single.after)
		}
	}
	limit := q.Limit // what the finder can be held to
	if len(f.conditions) > 0 {
		limit = 0
	}
	if q.Search != "" || q.Project != "" || limit > 0 {
		ids, err := r.findAccounts(ctx, q, limit)
		if err != nil {
			return Failed[Account](err)
		}
		f.require("a.id = ANY(" + f.bind(ids) + ")")
	} else {
		for _, single := range [][2]string{{"s.kind = ", string(q.Kind)}, {"a.system = ", string(q.Source)}, {"a.public_id > ", q.After}} {
			if single[1] != "" {
				f.require(single[0] + f.bind(record.Text(single[1])))
			}
		}
	}
	nameAndEmail := "a.name, a.email"
	if q.AsPreferred {
		nameAndEmail = preferred("name", "a.name") + ", " + preferred("email", "a.email")
	}
	return r.stream(ctx, func(a *Account) []param {
		return append([]param{&a.ID, &a.UUID, &a.Source, &a.Host, &a.Kind, &a.Name, &a.Email, &a.Login, &a.Person, &a.Method, &a.Note,
			&a.Link.To, &a.Link.Rule, &a.Link.Reason, &a.Link.Evidence}, a.fields()...)
	}, `SELECT a.public_id, a.uuid, a.system, a.host, s.kind, `+nameAndEmail+`, s.login, COALESCE(s.cntrb_id, ''), s.method, s.note,
			COALESCE(b.public_id, ''), s.rule, s.reason, s.evidence, `+totalColumns+`
		FROM account a JOIN standing s ON s.id = a.id LEFT JOIN account b ON b.id = s.linked_id`+f.where()+
		orderClause("a.public_id", "", q.Limit), f.args...)
}

// PastAddresses returns the folded addresses of an account that no source has any more: its own,
// and the noreply addresses that name it.
func (r Reader) PastAddresses(ctx context.Context, uuid string) ([]string, error) {
	return r.column[string](ctx, `
		SELECT b.address FROM account a JOIN account b ON b.id = a.id OR b.noreply_id = a.id
		WHERE a.uuid = $1 AND b.address <> ''`, uuid)
}
