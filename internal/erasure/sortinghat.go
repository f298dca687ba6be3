package erasure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// sha1Digits is the length of SortingHat's ids, which hash a name and an address.
const sha1Digits = 40

// readIndividuals finds the person's profiles, and the identities that an undone import grouped with
// theirs. Those that the resolver gave to somebody else are spared.
func (p *planner) readIndividuals() {
	isTheirs := func(i record.Identity) bool {
		return slices.ContainsFunc(p.Accounts, func(a Profile) bool { return a.Key == i.Key() })
	}
	for _, d := range p.Decisions {
		for _, step := range d.Steps {
			if step.Individual == nil || !slices.ContainsFunc(step.Individual.Members(), isTheirs) {
				continue
			}
			members := step.Individual.Members()
			for _, member := range members {
				if at := slices.IndexFunc(p.others, func(a Profile) bool { return a.Key == member.Key() }); at >= 0 && p.others[at].Kind == "" {
					p.take(p.others[at])
					p.others = slices.Delete(p.others, at, at+1)
				} else if at >= 0 {
					p.spared = append(p.spared, member.Key())
				} else if member.System() == record.GitHub && member.Username != "" {
					p.known.GitHub = append(p.known.GitHub, member.Username)
				}
			}
			if isTheirs(members[0]) {
				p.known.add(Identifiers{Names: []string{step.Individual.Name}, Addresses: []string{step.Individual.Email}})
			}
		}
	}
}

// LearnIndividual takes all of an individual's identities for an erased person's if one of them is.
func (l *List) LearnIndividual(individual *record.Individual) {
	alias, members := "", individual.Members()
	for _, member := range members {
		l.LearnAccount(record.Account{Key: member.Key(), Name: member.Name, Email: member.Email, Login: member.Username})
		if alias = cmp.Or(alias, l.owner(member.Key())); member.System() == record.GitHub {
			alias = cmp.Or(alias, l.find(loginKind, strings.ToLower(member.Username)).Alias)
		}
	}
	for _, member := range members {
		if alias != "" && l.owner(member.Key()) == "" && l.find(sparedKind, member.Key().UUID().String()).Alias == "" {
			entry{l, alias, true}.account(member.Key())
		}
	}
}

func (l *List) individualID(id string) string {
	if clean := l.Key(record.Identity{ID: id}.Key()).Key; clean != id {
		return clean
	}
	return strings.TrimPrefix(l.Key(record.ProfileKey(id)).Key, record.ProfileKey("").Key)
}

// Individual cleans one of SortingHat's people.
func (l *List) Individual(i record.Individual) *record.Individual {
	i.ID = l.individualID(i.ID)
	i.Identities = mapped(i.Identities, func(identity record.Identity) record.Identity {
		a := l.Account(record.Account{Key: identity.Key(), Name: identity.Name, Email: identity.Email, Login: identity.Username})
		return record.Identity{ID: a.Key.Key, Source: identity.Source, Name: a.Name, Email: a.Email, Username: a.Login}
	})
	if alias := record.ProfileKey(i.ID).ErasedAlias(); alias != "" {
		i.Name, i.Email, i.Traits = alias, "", record.Traits{}
		slices.SortFunc(i.Identities, func(a, b record.Identity) int { return cmp.Compare(a.ID, b.ID) })
	} else {
		i.Name, i.Email = l.othersIdentity(i.Name, i.Email)
	}
	return &i
}
