package erasure

import (
	"slices"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/record"
)

// KeyOf tells which account an imported id stands for.
type KeyOf func(*record.MappedAccount) record.AccountKey

// LearnSteps is LearnAccount for the accounts that an import brings. Call it before Decision.
func (l *List) LearnSteps(steps []record.Step, keyOf KeyOf) {
	for _, step := range steps {
		if step.User != nil {
			l.LearnUser(step.User)
		}
		if step.Individual != nil {
			l.LearnIndividual(step.Individual)
		}
		if m := step.Mapped; m != nil {
			l.LearnAccount(record.Account{Key: keyOf(m), Name: m.FullName, Email: m.Email, Login: m.UserName})
		}
	}
}

// LearnUser is LearnAccount for an entry of the roster.
func (l *List) LearnUser(user *record.RosterUser) {
	key := record.RosterKey(user.ID)
	if alias := l.find(accountKind, user.ID).Alias; alias != "" { // an export gave it their person's id
		entry{l, alias, true}.account(key)
	}
	l.LearnAccount(record.Account{Key: key, Name: user.Name, Email: user.Email, Login: user.ID})
	for _, address := range user.Emails {
		l.LearnAccount(record.Account{Key: key, Name: user.Name, Email: address})
	}
	for _, login := range user.GitHub {
		if alias := l.find(loginKind, strings.ToLower(login)).Alias; alias != "" {
			entry{l, alias, true}.account(key)
		}
	}
}

// Decision returns a clean copy of an entry of the log. It says of the anonymous accounts what it
// said of the real ones.
func (l *List) Decision(d record.Decision, keyOf KeyOf) record.Decision {
	var owners []string
	d.Steps = mapped(d.Steps, func(step record.Step) record.Step {
		step, alias := l.step(step, keyOf)
		if alias != "" && !slices.Contains(owners, alias) {
			owners = append(owners, alias)
		}
		return step
	})
	d.By, d.Reason, d.Summary = l.curator(d.By), l.Text(d.Reason, owners...), l.Text(d.Summary, owners...)
	if len(d.Steps) == 1 && len(owners) > 0 {
		d.Summary = l.replacePhrases(d.Summary, func(m Mark, at occurrence) bool {
			return slices.Contains(owners, m.Alias) && !at.isProse() && d.Steps[0].Action != record.Split
		})
	}
	return d
}

// curator cleans the name of who decided. That is often a bare login, which counts as a mention of it.
func (l *List) curator(by string) string {
	return l.Text(l.replacePhrases(by, func(m Mark, at occurrence) bool { return m.Reach >= Mentioned && at.text() == by }))
}

// Step cleans a step that adds no account.
func (l *List) Step(step record.Step) record.Step {
	step, _ = l.step(step, nil)
	return step
}

// step also returns the alias of an erased person whom the step is about.
func (l *List) step(step record.Step, keyOf KeyOf) (_ record.Step, alias string) {
	if step.Action == record.Erase {
		alias = step.Value
	}
	target := func(t record.Target) record.Target {
		t, owner := l.target(t)
		if owner != "" {
			alias = owner
		}
		return t
	}
	step.Left, step.Right, step.Apart = mapped(step.Left, target), mapped(step.Right, target), mapped(step.Apart, target)
	switch step.Action {
	case record.Exclude:
		step.Value = l.Text(step.Value)
	case record.Enroll: // all of its targets are one person
		if alias != "" {
			step.Left = slices.DeleteFunc(step.Left, func(t record.Target) bool {
				return t.Label != alias && t.Login != alias && !strings.HasSuffix(t.Address, record.ErasedDomain)
			})
		}
	case record.RetireIndividual:
		step.Value = l.individualID(step.Value)
	case record.RetireUser, record.Assign:
		if step.Value != "" {
			step.Value = l.Key(record.RosterKey(step.Value)).Key
		}
	}
	step.Employments = mapped(step.Employments, func(e record.Employment) record.Employment {
		if e.Organization = l.Text(e.Organization); alias != "" {
			e.Origin = ""
		}
		return e
	})
	if p := step.Preferred; p != nil && alias != "" {
		step.Preferred = &record.Preferred{Name: alias}
	} else if p != nil {
		step.Preferred = &record.Preferred{Name: l.label(p.Name), Email: l.replaceAddresses(p.Email)}
	}
	if step.Organization != nil {
		step.Organization = l.organization(*step.Organization)
	}
	if step.Team != nil {
		step.Team = new(*step.Team)
		step.Team.Name, step.Team.Alias = l.Text(step.Team.Name), l.Text(step.Team.Alias)
	}
	if step.User != nil {
		step.User = l.User(*step.User)
	}
	if step.Individual != nil {
		step.Individual = l.Individual(*step.Individual)
	}
	if step.Mapped != nil {
		step.Mapped = l.mappedAccount(*step.Mapped, keyOf(step.Mapped))
	}
	return step, alias
}

func (l *List) target(t record.Target) (_ record.Target, alias string) {
	if m := l.find(accountKind, t.Account.String()); m.Alias != "" {
		return record.Target{Account: uuid.MustParse(m.Replacement), Label: m.Alias}, m.Alias
	} else if alias := l.addressOwner(t.Address); alias != "" {
		return record.Target{Address: l.anonymousAddress(t.Address)}, alias
	} else if alias := l.find(loginKind, strings.ToLower(t.Login)).Alias; alias != "" {
		return record.Target{Login: alias}, alias
	}
	t.Label = l.Text(t.Label)
	return t, ""
}

func (l *List) organization(o record.Organization) *record.Organization {
	o.Name, o.Aliases = l.Text(o.Name), mapped(o.Aliases, func(alias string) string { return l.Text(alias) })
	o.Domains = mapped(o.Domains, func(d record.Domain) record.Domain {
		d.Name = l.Text(d.Name)
		return d
	})
	return &o
}

// User cleans an entry of the roster. An erased person's keeps only its teams.
func (l *List) User(user record.RosterUser) *record.RosterUser {
	key := l.Key(record.RosterKey(user.ID))
	if alias := key.ErasedAlias(); alias != "" {
		return &record.RosterUser{ID: key.Key, Name: alias, Teams: user.Teams}
	}
	user.Name, user.Email = l.othersIdentity(user.Name, user.Email)
	lists := user.Lists()
	for _, list := range lists[1:] {
		*list = slices.DeleteFunc(slices.Clone(*list), func(value string) bool { return l.label(value) != value })
	}
	return &user
}

func (l *List) mappedAccount(m record.MappedAccount, key record.AccountKey) *record.MappedAccount {
	clean := l.Key(key)
	_, connection, _, _ := record.ParsePublicID(m.ID)
	if clean != key {
		m.ID = clean.PublicID(connection)
	}
	if alias := clean.ErasedAlias(); alias != "" {
		m = record.MappedAccount{ID: m.ID, FullName: alias}
	}
	if clean.IsSignature() && clean != key {
		m.FullName, m.Email = clean.NameAndEmail()
		m.UserName = ""
	} else if !clean.IsSignature() {
		m.FullName, m.Email = l.othersIdentity(m.FullName, m.Email)
		m.UserName = l.label(m.UserName)
	}
	return &m
}

// IsUser reports whether an id is one that an erased person had, on the roster or as a person.
func (l *List) IsUser(id string) bool {
	return l.find(accountKind, id).Alias != "" || l.find(accountKind, record.RosterKey(id).UUID().String()).Alias != ""
}
