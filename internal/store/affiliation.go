package store

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
)

// perOwner is how many ids each account has in `affiliation`, and each person in `employment`.
const perOwner = 1 << 20

// ownedBy is the condition that a row e belongs to the account or person with an id.
func ownedBy(id string) string {
	return fmt.Sprintf("e.id BETWEEN %[1]s * %[2]d AND %[1]s * %[2]d + %[3]d", id, perOwner, perOwner-1)
}

// Organization is the employer behind a role r in a source o, or NULL.
func (schemaWords) Organization() string {
	return `(SELECT e.organization FROM affiliation e WHERE ` + ownedBy("r.account_id") + `
		AND e.from_at <= r.occurred_at AND r.occurred_at < e.until_at AND e.project IN ('', o.project) ORDER BY e.id LIMIT 1)`
}

// preferred is a column of the preference of the person with a standing s, or else another value.
func preferred(column, otherwise string) string {
	return "COALESCE((SELECT NULLIF(w." + column + ", '') FROM preference w WHERE w.id = s.person_id), " + otherwise + ")"
}

// saveAffiliation writes who worked for whom, and the preferred names.
func (tx *Tx) saveAffiliation(ctx context.Context, l *loadedFacts, standings []record.Standing, derived affiliation.Outcome) error {
	err := tx.sync(ctx, "affiliation", "project, from_at, until_at, organization, rule, decision, via_id",
		ownedRows(derived.Periods, func(p *affiliation.Period) int64 { return l.id(p.Account) }, func(r *row, p *affiliation.Period) {
			r.text(p.Project).int(p.From).int(p.Until).text(p.Organization).text(string(p.Rule)).id(p.Decision).id(l.id(p.Via))
		}))
	if err != nil {
		return err
	}
	err = tx.sync(ctx, "employment", "project, from_day, until_day, organization, rule, decision, tool, origin",
		ownedRows(derived.Statements, func(s *affiliation.Statement) int64 { return l.id(s.Person) }, func(r *row, s *affiliation.Statement) {
			r.text(s.Project).text(string(s.From)).text(string(s.Until)).text(s.Organization).text(string(s.Rule)).int(s.Decision).text(s.Tool).text(s.Origin)
		}))
	if err != nil {
		return err
	}
	if err := tx.saveStaffs(ctx, l, standings, &derived); err != nil {
		return err
	}
	return tx.sync(ctx, "preference", "name, email, folded_name, address, decision", rowsOf(sortedKeys(derived.Preferences), func(r *row, person *record.Index) {
		wish := derived.Preferences[*person]
		r.int(l.id(*person)).text(wish.Name).text(wish.Email).text(record.FoldName(wish.Name)).text(record.FoldAddress(wish.Email)).int(wish.Decision)
	}))
}

// ownedRows numbers items by their owner and position. Those of one owner must be together.
func ownedRows[T any](items []T, owner func(*T) int64, fill func(*row, *T)) rowSource {
	return func(yield func(*row) bool) {
		var id int64
		rowsOf(items, func(r *row, item *T) {
			if id++; id/perOwner != owner(item) {
				id = owner(item) * perOwner
			}
			fill(r.int(id), item)
		})(yield)
	}
}

// Register returns the declared organizations.
func (r Reader) Register(ctx context.Context) (*affiliation.Register, error) {
	decisions, err := r.StandingDecisions(ctx, record.Declare)
	return affiliation.Replay(decisions), err
}

// EmployerDomains returns a function that gives the domain by which an address tells an employer, or "".
func (r Reader) EmployerDomains(ctx context.Context) (func(address string) string, error) {
	register, err := r.Register(ctx)
	if err != nil {
		return nil, err
	}
	told, err := r.column[string](ctx, "SELECT DISTINCT organization FROM affiliation WHERE via_id IS NOT NULL")
	return func(address string) string { return register.EmployerDomain(address, told) }, err
}

// Organizations lists the declared organizations by name.
func (r Reader) Organizations(ctx context.Context) ([]record.Organization, error) {
	register, err := r.Register(ctx)
	if err != nil {
		return nil, err
	}
	var named []record.Organization
	for _, o := range register.Organizations() {
		if o.Name != "" {
			named = append(named, o)
		}
	}
	return named, nil
}

// Employment is a period in force that a curator or an import gave for a person.
type Employment struct {
	Person string // cntrb_id
	record.Employment
	Rule     affiliation.Rule
	Decision int64
	Tool     string // that it was imported from; empty for a curator's
}

// Employments lists those of some people, or with nil of all: by person, and then the strongest first.
func (r Reader) Employments(ctx context.Context, people []string) iter.Seq2[Employment, error] {
	var f filter
	f.require(ownedBy("p.id"))
	if people != nil {
		f.require("p.id IN (SELECT person_id FROM standing WHERE cntrb_id = ANY(" + f.bind(people) + "))")
	}
	return r.stream(ctx, func(e *Employment) []param {
		return []param{&e.Person, &e.Organization, &e.From, &e.Until, &e.Project, &e.Origin, &e.Rule, &e.Decision, &e.Tool}
	}, `SELECT p.cntrb_id, e.organization, e.from_day, e.until_day, e.project, e.origin, e.rule, e.decision, e.tool
		FROM person p CROSS JOIN employment e`+f.where()+" ORDER BY p.cntrb_id, e.id", f.args...)
}

// AddressUse is an affiliation that an address gives to some of a person's activity.
type AddressUse struct {
	Organization, Address string
	Rule                  affiliation.Rule
	Decision              int64     // that declared the domain, if one did
	First, Last           time.Time // bounds of that activity
}

// AddressUses lists those of a person, the earliest first.
func (r Reader) AddressUses(ctx context.Context, person string) ([]AddressUse, error) {
	return All(r.stream(ctx, func(u *AddressUse) []param {
		return []param{&u.Organization, &u.Address, &u.Rule, &u.Decision, unixTime{&u.First}, unixTime{&u.Last}}
	}, `SELECT e.organization, (SELECT address FROM account WHERE id = e.via_id), e.rule, COALESCE(e.decision, 0),
			min(CASE WHEN e.from_at > s.first_at THEN e.from_at ELSE s.first_at END),
			max(CASE WHEN e.until_at <= s.last_at THEN e.until_at - 1 ELSE s.last_at END)
		FROM standing s CROSS JOIN affiliation e
		WHERE s.cntrb_id = $1 AND e.via_id IS NOT NULL AND `+ownedBy("s.id")+" GROUP BY 1, 2, 3, 4 ORDER BY 5, 1, 2", person))
}

// Preference is how a person is shown by decision. An empty value is left to the resolver.
type Preference struct {
	Name     string `json:"name,omitempty"`
	Email    string `json:"email,omitempty"`
	Decision int64  `json:"decision"` // the latest that set either
}

// PreferenceOf returns a person's preference, which may be the zero one.
func (r Reader) PreferenceOf(ctx context.Context, person string) (p Preference, err error) {
	err = r.each(ctx, []param{&p.Name, &p.Email, &p.Decision}, func() {},
		"SELECT w.name, w.email, w.decision FROM standing s JOIN preference w ON w.id = s.id WHERE s.cntrb_id = $1", person)
	return p, err
}

// FormerValues returns, for those of some accounts whose person has a preference, what it replaces in any of the person's accounts.
func (r Reader) FormerValues(ctx context.Context, ids []string) (map[string][]record.Preferred, error) {
	former := map[string][]record.Preferred{}
	var id string
	var value record.Preferred
	err := r.each(ctx, []param{&id, &value.Name, &value.Email}, func() { former[id] = append(former[id], value) }, `
		SELECT asked.public_id, CASE WHEN w.name IN ('', a.name) THEN '' ELSE a.name END, CASE WHEN w.address IN ('', a.address) THEN '' ELSE a.email END
		FROM account asked CROSS JOIN standing s CROSS JOIN preference w CROSS JOIN standing member CROSS JOIN account a
		WHERE asked.public_id = ANY($1) AND s.id = asked.id AND w.id = s.person_id AND member.cntrb_id = s.cntrb_id AND a.id = member.id`, ids)
	return former, err
}

// Affiliations returns each account's periods, as affiliation.At reads them, by its private id.
func (r Reader) Affiliations(ctx context.Context) (map[int64][]affiliation.Claim, error) {
	periods := map[int64][]affiliation.Claim{}
	var id int64
	var c affiliation.Claim
	err := r.each(ctx, []param{&id, &c.Project, &c.From, &c.Until, &c.Organization}, func() { periods[id/perOwner] = append(periods[id/perOwner], c) },
		"SELECT id, project, from_at, until_at, organization FROM affiliation ORDER BY id")
	return periods, err
}

// Memberships returns the names of each person's teams, by the person's private id. A team whose
// name is not its alone has its id too.
func (r Reader) Memberships(ctx context.Context) (map[int64][]string, error) {
	teams := map[int64][]string{}
	var person int64
	var name string
	err := r.each(ctx, []param{&person, &name}, func() { teams[person] = append(teams[person], name) }, `
		SELECT p.id, CASE WHEN t.name = '' THEN t.team_id WHEN t.namesakes > 1 THEN t.name || ' (' || t.team_id || ')' ELSE t.name END
		FROM person p JOIN team_member m ON m.user_id = p.user_id
		JOIN (SELECT team_id, name, count(*) OVER (PARTITION BY name) AS namesakes FROM team) AS t ON t.team_id = m.team_id`)
	return teams, err
}
