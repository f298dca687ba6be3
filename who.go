package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// match is the accounts that a WHO names directly. A WHO is an address, an @login, a name, or the
// id of a person or an account.
type match struct {
	who      string
	accounts []Account // as their people prefer to be shown
	address  string    // folded, if the WHO is an address that they carry
	narrowed bool      // the WHO is "Name <>", or "Name <address>" where others carry that address too
	single   bool      // the WHO is an account's id
}

// find returns the accounts of the first reading of a WHO that has any.
func find(ctx context.Context, r store.Reader, who string) (match, error) {
	m := match{who: who}
	who = strings.TrimSpace(who)
	if who == "" {
		return m, invalid(errors.New("give an address, an @login, a name or an id"))
	}
	queries, err := readings(ctx, r, who)
	if err != nil {
		return m, err
	}
	for _, query := range queries {
		query.AsPreferred = true
		if m.accounts, err = store.All(r.Accounts(ctx, query)); err != nil {
			return m, err
		}
		if query.Name != "" && slices.ContainsFunc(m.accounts, isHuman) {
			// A relay sends under the name of the person for whom it speaks, so it is no namesake.
			m.accounts = slices.DeleteFunc(m.accounts, func(a Account) bool { return a.Kind == Relay })
		}
		if len(m.accounts) > 0 {
			m.single, m.narrowed = query.IDs != nil, query.Name != "" && query.Addresses != nil
			if strings.Contains(who, "@") && query.Addresses != nil && query.Name == "" {
				m.address = query.Addresses[0]
				return m.narrowedByName(ctx, r)
			}
			return m, nil
		}
	}
	return m, nobodyMatches(who)
}

// narrowedByName lets the name in "Name <address>" choose among those who share the address.
// If they are all one person or all have that name, the WHO keeps meaning the address.
func (m match) narrowedByName(ctx context.Context, r store.Reader) (match, error) {
	name, _ := splitSignature(m.who)
	if record.FoldName(name) == "" || len(m.accounts) == 1 || m.accounts[0].Person != "" && m.unambiguous() == nil {
		return m, nil
	}
	accounts, err := store.All(r.Accounts(ctx, AccountQuery{IDs: accountIDs(m.accounts), Name: name, AsPreferred: true}))
	switch {
	case err != nil || len(accounts) == len(m.accounts):
		return m, err
	case len(accounts) == 0:
		return match{}, nobodyMatches(m.who)
	}
	return match{who: m.who, accounts: accounts, narrowed: true}, nil
}

func isHuman(a Account) bool { return a.Kind == Human }

func mostActive(accounts []Account) Account {
	return slices.MaxFunc(accounts, func(a, b Account) int { return cmp.Compare(a.Activities, b.Activities) })
}

func nobodyMatches(who string) error { return notFound(fmt.Errorf("nobody matches %q", who)) }

// readings lists what a WHO could be, the likeliest first.
func readings(ctx context.Context, r store.Reader, who string) ([]AccountQuery, error) {
	if id, err := uuid.Parse(who); err == nil {
		// An id keeps working when a rewritten history has taken its account away.
		past, err := r.PastAddresses(ctx, id.String())
		return []AccountQuery{{UUIDs: []string{id.String()}}, {Addresses: append([]string{}, past...)}, {Name: who}}, err
	}
	if record.NamedPerson(who).ErasedAlias() == who {
		return []AccountQuery{{Search: who, Kind: Human}}, nil
	}
	if login, ok := strings.CutPrefix(who, "@"); ok && login != "" {
		return []AccountQuery{{Logins: []string{record.LowerASCII(login)}}, {Former: login}, {Name: who}}, nil
	}
	name, address := splitSignature(who)
	if address == "" { // as git prints a signature that has none
		if record.FoldName(name) == "" {
			return nil, nil
		}
		return []AccountQuery{{Name: name, Addresses: []string{""}, Source: record.Git}}, nil
	}
	if strings.Contains(who, "@") {
		addresses := []string{record.FoldAddress(address)}
		return []AccountQuery{{IDs: []string{who}}, {Addresses: addresses}, {Former: address}, {Name: who}}, nil
	}
	queries := []AccountQuery{{IDs: []string{who}}, {Logins: []string{record.LowerASCII(who)}}, {Addresses: []string{record.FoldAddress(who)}}, {Former: who}}
	queries = append(queries, sortingHatReadings(who)...)
	if record.FoldName(who) != "" {
		queries = slices.Insert(queries, 1, AccountQuery{Name: who})
	}
	return queries, nil
}

// splitSignature reads "Name <address>", as git prints it. Any other text is returned as the address.
func splitSignature(text string) (name, address string) {
	text = strings.TrimSpace(text)
	name, address, bracketed := strings.CutLast(text, "<")
	if !bracketed {
		return "", text
	}
	if name = strings.TrimSpace(name); len(name) > 1 && strings.HasPrefix(name, `"`) && strings.HasSuffix(name, `"`) { // as mail writes it
		name = name[1 : len(name)-1]
	}
	return name, strings.TrimSpace(strings.TrimSuffix(address, ">"))
}

// unambiguous returns an AmbiguousError unless the accounts are all one person's. Accounts that are
// not human have no person, so all those of one kind count as one.
func (m match) unambiguous() error {
	var candidates []Account
	index := map[string]int{}
	for _, a := range m.accounts {
		owner := cmp.Or(a.Person, a.ID)
		if a.Kind != Human {
			owner = string(a.Kind)
		}
		if at, seen := index[owner]; !seen {
			index[owner], candidates = len(candidates), append(candidates, a)
		} else if a.Activities > candidates[at].Activities {
			candidates[at] = a
		}
	}
	if len(candidates) > 1 {
		return &AmbiguousError{Who: m.who, Candidates: candidates}
	}
	return nil
}

// person returns all accounts of the one person matched as they were recorded, or the matches if they have no person.
func (m match) person(ctx context.Context, r store.Reader) ([]Account, error) {
	return m.widen(ctx, r, AccountQuery{})
}

// widen runs a query for all accounts of the one person matched.
func (m match) widen(ctx context.Context, r store.Reader, query AccountQuery) ([]Account, error) {
	if err := m.unambiguous(); err != nil || m.accounts[0].Person == "" {
		return m.accounts, err
	}
	query.People = []string{m.accounts[0].Person}
	return store.All(r.Accounts(ctx, query))
}

// listed returns the accounts that a listing or a decision covers: all those of the person, under
// their preferred name. An account's id means that account alone.
func (m match) listed(ctx context.Context, r store.Reader) ([]Account, error) {
	if m.single {
		return m.accounts, nil
	}
	return m.widen(ctx, r, AccountQuery{AsPreferred: true})
}

// sortingHatReadings takes a WHO for the uuid of an imported individual, and then for that of an identity.
func sortingHatReadings(who string) (queries []AccountQuery) {
	for _, key := range []func(string) record.AccountKey{record.ProfileKey, func(id string) record.AccountKey { return record.Identity{ID: id}.Key() }} {
		queries = append(queries, AccountQuery{UUIDs: []string{key(who).UUID().String(), key(strings.ToLower(who)).UUID().String()}})
	}
	return queries
}
