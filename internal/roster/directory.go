package roster

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
)

// Account is an account as it is resolved now.
type Account struct {
	record.MappedAccount // with whodid's id
	UUID                 uuid.UUID
	System               record.System
	Kind                 record.Kind
	Person               *Person   // nil if it has none
	Linked               uuid.UUID // the next account on the way to its person's anchor; zero for that
}

// Person is a person as resolved now.
type Person struct {
	UserID, Name, Email string
	Accounts            []*Account
}

func (a *Account) target() record.Target {
	return record.Target{Account: a.UUID, Label: describe(cmp.Or(a.FullName, a.UserName, a.ID), a.Email)}
}

func describe(name, email string) string {
	if email == "" {
		return name
	}
	return strings.TrimSpace(name + " <" + email + ">")
}

// Directory is the roster together with everyone's present accounts.
type Directory struct {
	*Roster
	accounts   []*Account
	byUUID     map[uuid.UUID]*Account
	byID       map[string]*Account
	signatures map[string][]*Account // git's, by their address as written
}

// NewDirectory indexes all accounts, and fills in Person.Accounts.
func NewDirectory(roster *Roster, accounts []*Account) *Directory {
	d := &Directory{
		Roster: roster, accounts: accounts, signatures: map[string][]*Account{},
		byUUID: make(map[uuid.UUID]*Account, len(accounts)), byID: map[string]*Account{},
	}
	for _, account := range accounts {
		d.byUUID[account.UUID] = account
		if account.Person != nil {
			account.Person.Accounts = append(account.Person.Accounts, account)
		}
		if account.System != record.Roster {
			d.byID[account.ID] = account
		}
		if account.System == record.Git {
			d.signatures[account.Email] = append(d.signatures[account.Email], account)
		}
	}
	return d
}

// user finds the account that a user id names: a roster entry, or else one whose UUID it is.
func (d *Directory) user(id string) *Account {
	if d.Users[id] != nil {
		return d.byUUID[record.RosterKey(id).UUID()]
	}
	if parsed, err := uuid.Parse(id); err == nil && d.byUUID[parsed] != nil && d.byUUID[parsed].Person != nil {
		return d.byUUID[parsed]
	}
	return nil
}

func (d *Directory) listed(person *Person) bool {
	return person != nil && d.Users[person.UserID] != nil
}

// UserRows gives users.csv: the roster, and then everyone else, so that no exported link dangles.
func (d *Directory) UserRows() []*record.RosterUser {
	var users, others []*record.RosterUser
	for _, id := range slices.Sorted(maps.Keys(d.Users)) {
		user := *d.Users[id]
		user.Teams = d.TeamsOf(&user)
		users = append(users, &user)
	}
	for _, account := range d.accounts {
		if p := account.Person; p != nil && p.Accounts[0] == account && !d.listed(p) {
			others = append(others, &record.RosterUser{ID: p.UserID, Name: p.Name, Email: p.Email})
		}
	}
	slices.SortFunc(others, func(a, b *record.RosterUser) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	return append(users, others...)
}

// TeamsOf leaves out a user's teams that are gone.
func (r *Roster) TeamsOf(user *record.RosterUser) []string {
	return slices.DeleteFunc(slices.Clone(user.Teams), func(id string) bool { return r.Teams[id].ID == "" })
}

// TeamRows gives teams.csv. A team whose parent an undo took away has none.
func (r *Roster) TeamRows() []record.Team {
	teams := slices.SortedFunc(maps.Values(r.Teams), func(a, b record.Team) int { return strings.Compare(a.ID, b.ID) })
	for i := range teams {
		teams[i].Parent = r.Teams[teams[i].Parent].ID
	}
	return teams
}

// MappingRows gives user_account_mapping.csv, with each user's accounts together: a row for every
// imported id, and one for every other account but the roster's own.
func (d *Directory) MappingRows() []exchange.MappingRow {
	var rows []exchange.MappingRow
	imported := map[uuid.UUID]bool{}
	for _, mapped := range d.Accounts {
		id := d.Key(mapped).UUID()
		imported[id] = true
		rows = append(rows, exchange.MappingRow{MappedAccount: *mapped, UserID: d.userID(id)})
	}
	for _, account := range d.accounts {
		if account.System != record.Roster && account.System != record.SortingHat && !imported[account.UUID] && d.Accounts[account.ID] == nil {
			rows = append(rows, exchange.MappingRow{MappedAccount: account.MappedAccount, UserID: d.userID(account.UUID)})
		}
	}
	slices.SortFunc(rows, func(a, b exchange.MappingRow) int {
		return cmp.Or(strings.Compare(a.UserID, b.UserID), strings.Compare(a.ID, b.ID))
	})
	return rows
}

// userID is an account's UserId. Automation has no person here, but keeps the link that a file gave
// it, which an upload to DevLake would otherwise erase.
func (d *Directory) userID(id uuid.UUID) string {
	if account := d.byUUID[id]; account != nil && account.Person != nil {
		return account.Person.UserID
	}
	if step := d.assigned[id]; step != nil && d.Users[step.Value] != nil {
		return step.Value
	}
	return ""
}
