package whodid

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// side is the accounts that one WHO of a decision means.
type side struct {
	match
	meant []Account
}

// findSide reads a WHO of a decision, where an address means the accounts that carry it.
func findSide(ctx context.Context, r store.Reader, who string) (side, error) {
	m, err := find(ctx, r, who)
	if err != nil || m.address != "" || m.narrowed {
		return side{m, m.accounts}, err
	}
	meant, err := m.listed(ctx, r)
	return side{m, meant}, err
}

func (s side) has(a Account) bool {
	return slices.ContainsFunc(s.meant, func(own Account) bool { return own.ID == a.ID })
}

// targets is how the log names the side. An address stays one, so that it covers accounts collected later.
func (s side) targets() []record.Target {
	if s.address != "" {
		return []record.Target{{Address: s.address}}
	}
	targets := make([]record.Target, len(s.meant))
	for i, a := range s.meant {
		targets[i] = record.Target{Account: uuid.MustParse(a.UUID), Label: a.Label()}
	}
	return targets
}

// String names the side in a summary or an error.
func (s side) String() string {
	if s.address != "" {
		return record.Text(s.address)
	}
	shown := mostActive(s.meant)
	if len(s.meant) > 1 {
		return fmt.Sprintf("%s (%d accounts)", shown.Label(), len(s.meant))
	}
	return shown.Label()
}

// findPair returns two sides without a common account. If both WHOs mean one person, each side
// shrinks to the accounts that its WHO names directly.
func findPair(ctx context.Context, r store.Reader, who, other string) (left, right side, err error) {
	if left, err = findSide(ctx, r, who); err != nil {
		return left, right, err
	}
	if right, err = findSide(ctx, r, other); err != nil || !slices.ContainsFunc(left.meant, right.has) {
		return left, right, err
	}
	left.meant, right.meant = left.accounts, right.accounts
	// Of a name and one of its addresses, say, the name keeps the other accounts.
	wider, narrower := &left, &right
	if len(right.meant) > len(left.meant) {
		wider, narrower = &right, &left
	}
	rest := slices.DeleteFunc(slices.Clone(wider.meant), narrower.has)
	if len(rest) == 0 {
		return left, right, invalid(fmt.Errorf("%q and %q name the same accounts; `whodid accounts WHO` lists the ids of a person's accounts", who, other))
	}
	if len(rest) < len(wider.meant) {
		wider.meant, wider.address = rest, ""
	}
	return left, right, nil
}

// findPerson returns the one person that a WHO names, and the target under which the log names them.
// That is a single account, the most active one named, so that after a split the decision holds for
// only one of the two people.
func findPerson(ctx context.Context, r store.Reader, who string) (Person, []record.Target, error) {
	m, err := find(ctx, r, who)
	if err != nil {
		return Person{}, nil, err
	}
	if err := m.unambiguous(); err != nil {
		return Person{}, nil, err
	}
	people, err := store.All(r.People(ctx, PeopleQuery{IDs: []string{m.accounts[0].Person}}))
	switch {
	case err != nil:
		return Person{}, nil, err
	case m.accounts[0].Kind != Human:
		return Person{}, nil, notHuman(side{m, m.accounts})
	case len(people) == 0:
		return Person{}, nil, conflict(fmt.Errorf("%s could be several people; merge it with one of them first", m.accounts[0].Label()))
	}
	named := m.accounts
	if strings.TrimSpace(who) == people[0].ID {
		if named, err = m.person(ctx, r); err != nil {
			return Person{}, nil, err
		}
	}
	return people[0], []record.Target{{Account: uuid.MustParse(mostActive(named).UUID)}}, nil
}

func notHuman(s side) error {
	return conflict(fmt.Errorf("%s is of the kind %s, so it has no person. %s If that is wrong, mark it human first",
		s, s.meant[0].Kind, s.meant[0].Note))
}
