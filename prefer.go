package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Preference is how a person is shown by decision.
type Preference = store.Preference

// Prefer records the name and the address under which somebody is shown. An empty one stays as it is.
// Neither is evidence, so nobody is joined or parted.
func (db *DB) Prefer(ctx context.Context, by Curator, who, name, email string) (Decision, error) {
	wish := record.Preferred{Name: oneLine(name), Email: oneLine(email)}
	local, host, _ := strings.Cut(wish.Email, "@")
	switch {
	case wish == record.Preferred{}:
		return Decision{}, invalid(errors.New("give the name or the address to show"))
	case wish.Email != "" && (local == "" || host == "" || strings.ContainsAny(wish.Email, " <>,")):
		return Decision{}, invalid(fmt.Errorf("%q is not an address", email))
	case strings.ContainsAny(wish.Name, "<>"):
		return Decision{}, invalid(fmt.Errorf("%q is more than a name; give the address apart from it", name))
	}
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		person, targets, err := findPerson(ctx, tx.Reader, who)
		if err != nil {
			return record.Decision{}, err
		}
		shown := wish.Name
		if wish.Email != "" {
			shown, err = strings.TrimSpace(shown+" <"+wish.Email+">"), refuseOthersAddress(ctx, tx.Reader, person, wish.Email)
		}
		// The log names them by id, so that it does not pair the former name with the new one.
		return saying(record.Step{Action: record.Prefer, Left: targets, Preferred: &wish}, fmt.Sprintf("person %s is shown as %s", person.ID, shown)), err
	})
}

// ShowAsPreferred puts the name and address that the person prefers in place of each account's own.
func (e *Explanation) ShowAsPreferred() {
	for i := range e.Accounts {
		a := &e.Accounts[i]
		a.Name, a.Email = cmp.Or(e.Preference.Name, a.Name), cmp.Or(e.Preference.Email, a.Email)
	}
}

// refuseOthersAddress keeps two people from being shown, and exported, as one.
func refuseOthersAddress(ctx context.Context, r store.Reader, person Person, email string) error {
	m, err := find(ctx, r, email)
	if errors.Is(err, ErrNotFound) || slices.ContainsFunc(m.accounts, func(a Account) bool { return a.Person == person.ID }) {
		return nil
	} else if err != nil {
		return err
	}
	return conflict(fmt.Errorf("%s is the address of %s; if they are one person, merge them first", email, m.accounts[0].Label()))
}
