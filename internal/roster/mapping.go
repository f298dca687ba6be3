package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
)

// move is what a changed row says about one account.
type move struct {
	row     *exchange.MappingRow
	account *Account
	from    *Person  // whom the row's author saw it with, if anyone
	to      *Account // nil for a cleared row
	implied bool     // the row names it only by its address
}

func (m *move) destination() *Person {
	if m.to == nil {
		return nil
	}
	return m.to.Person
}

// mapping plans one import of user_account_mapping.csv.
type mapping struct {
	*Directory
	plan   Plan
	moves  map[uuid.UUID]*move
	order  []uuid.UUID
	spared int // rows with no UserId whose link stays
}

// planMapping adds the accounts that are new, and assigns those whose rows have changed.
func (d *Directory) planMapping(rows []exchange.MappingRow) (Plan, error) {
	m := &mapping{Directory: d, moves: map[uuid.UUID]*move{}}
	for i := range rows {
		if err := m.read(&rows[i]); err != nil {
			return Plan{}, err
		}
	}
	for _, id := range m.order {
		m.assign(m.moves[id])
	}
	m.keepStayers()
	slices.SortStableFunc(m.plan.Changes, func(a, b Change) int { return a.Line - b.Line })
	m.plan.Changes = slices.CompactFunc(m.plan.Changes, func(a, b Change) bool { return a.Line == b.Line && a.Action == b.Action })
	m.plan.Unchanged = len(rows) - len(slices.CompactFunc(slices.Clone(m.plan.Changes), func(a, b Change) bool { return a.Line == b.Line }))
	if m.spared > 0 {
		m.plan.Notes = append(m.plan.Notes, fmt.Sprintf("rows with no UserId whose accounts keep the user found here: %d. "+
			"To unlink one, export the mapping and clear its cell", m.spared))
	}
	return m.plan, nil
}

func (m *mapping) read(row *exchange.MappingRow) error {
	account, isNew, err := m.identify(row)
	if err != nil {
		return err
	}
	change := move{row: row, account: account, from: account.Person}
	before := m.userID(account.UUID)
	if row.Exported && !isNew {
		before, change.from = row.ExportedUserID, nil
		if user := m.user(before); user != nil {
			change.from = user.Person
		}
	}
	if row.UserID == before {
		return nil
	}
	if row.UserID == "" && !row.Exported && !m.blankClears(row, account) {
		if m.listed(account.Person) {
			m.spared++
		}
		return nil
	}
	if change.to = m.user(row.UserID); change.to == nil && row.UserID != "" {
		return exchange.Errorf(row.Line, "UserId", "unknown user %q: import the users first, or use an Id from the export of users", row.UserID)
	}
	if isBareEmail(row.ID) {
		m.implyOtherNames(change)
	}
	return m.note(change)
}

// blankClears says whether an empty UserId takes a link away when there is no ExportedUserId to
// compare with. In DevLake's download it mostly says that DevLake found no user.
func (m *mapping) blankClears(row *exchange.MappingRow, account *Account) bool {
	earlier := m.assigned[account.UUID]
	return earlier != nil && earlier.Value != "" || row.ID == account.ID && record.AccountKey{System: account.System}.IsSignature()
}

// implyOtherNames moves the person's other signatures with the address, which are one account to DevLake.
func (m *mapping) implyOtherNames(change move) {
	for _, other := range m.signatures[change.row.ID] {
		if other.Person != nil && other.Person == change.account.Person && m.moves[other.UUID] == nil {
			implied := change
			implied.account, implied.implied = other, true
			m.moves[other.UUID], m.order = &implied, append(m.order, other.UUID)
		}
	}
}

func (m *mapping) note(change move) error {
	earlier := m.moves[change.account.UUID]
	if earlier == nil {
		m.order = append(m.order, change.account.UUID)
	} else if !earlier.implied && earlier.destination() != change.destination() {
		return exchange.Errorf(change.row.Line, "UserId", "line %d is the same account, and gives it the user %q", earlier.row.Line, earlier.row.UserID)
	}
	m.moves[change.account.UUID] = &change
	return nil
}

// identify finds a row's account, and plans to add the row's id if that is unknown here.
func (m *mapping) identify(row *exchange.MappingRow) (account *Account, isNew bool, err error) {
	mapped, imported := m.Accounts[row.ID]
	if !imported {
		// An account that only a noreply address has named gains the row's values.
		if own := m.byID[row.ID]; own != nil && (own.FullName+own.Email != "" || row.FullName+row.Email == "" || row.Exported) {
			return own, false, nil
		}
		if mapped, err = m.describeNew(row); err != nil {
			return nil, false, err
		}
		m.plan.add(record.Step{Action: record.AddAccount, Mapped: mapped},
			Change{row.Line, "add", row.ID, describe(cmp.Or(mapped.FullName, mapped.UserName), mapped.Email)})
	}
	key := m.Key(mapped)
	if account = m.byUUID[key.UUID()]; account != nil {
		return account, false, nil
	}
	return &Account{MappedAccount: *mapped, UUID: key.UUID(), System: key.System, Kind: record.Human}, true, nil
}

func (m *mapping) describeNew(row *exchange.MappingRow) (*record.MappedAccount, error) {
	mapped := row.MappedAccount
	if isBareEmail(row.ID) {
		mapped.Email = cmp.Or(mapped.Email, row.ID)
		if collected := m.signatures[row.ID]; mapped.FullName == "" && len(collected) > 0 {
			if slices.ContainsFunc(collected, func(a *Account) bool { return a.Person != collected[0].Person }) {
				return nil, exchange.Errorf(row.Line, "Id", "several people use %s: say which in a column FullName", row.ID)
			}
			mapped.FullName = slices.MinFunc(collected, func(a, b *Account) int { return strings.Compare(a.ID, b.ID) }).FullName
		}
	}
	key := m.Key(&mapped)
	if key.System == record.DevLake && slices.ContainsFunc([]string{"git:Signature:", "mail:Sender:", "roster:User:"},
		func(prefix string) bool { return strings.HasPrefix(row.ID, prefix) }) {
		return nil, exchange.Errorf(row.Line, "Id", "unknown account %q", row.ID)
	}
	if key.System == record.DevLake && row.FullName+row.Email+row.UserName+row.UserID == "" && !strings.Contains(row.ID, ":") {
		return nil, exchange.Errorf(row.Line, "Id", "%q is no account: it has no name, address or user", row.ID)
	}
	return &mapped, row.Unreadable
}

func (m *mapping) assign(change *move) {
	account, earlier := change.account, m.assigned[change.account.UUID]
	step := record.Step{Action: record.Assign, Left: []record.Target{account.target()}, Value: change.row.UserID, Apart: m.apart(change)}
	report := Change{change.row.Line, "unlink", change.row.ID, account.target().Label}
	if change.to != nil {
		if earlier != nil && earlier.Value == step.Value && (account.Person == nil || account.Person == change.to.Person) {
			return
		}
		step.Right = []record.Target{change.to.target()}
		report.Action, report.Detail = "link", fmt.Sprintf("%s to %s", report.Detail, m.userLabel(step.Value, change.to.Person))
		m.readmit(change)
		if account.Kind != record.Human {
			m.plan.Notes = append(m.plan.Notes, fmt.Sprintf("line %d: this %s account keeps its UserId in exports, but has no person until it is marked human",
				change.row.Line, account.Kind))
		}
	} else if m.clearedAlready(change, step.Apart) {
		return
	}
	if change.from != nil && change.from != change.destination() && (change.to == nil || m.listed(change.from)) {
		report.Detail += " from " + m.userLabel(change.from.UserID, change.from)
	}
	m.plan.add(step, report)
}

// keepStayers assigns to their user the accounts whose rows are unchanged, but whose only way to
// that user leads through an account that leaves.
func (m *mapping) keepStayers() {
	if len(m.plan.Steps) == 0 {
		return
	}
	leaves := func(a *Account) bool { return m.moves[a.UUID] != nil && m.moves[a.UUID].destination() != a.Person }
	top := func(a *Account) *Account {
		for next := m.byUUID[a.Linked]; next != nil && !leaves(next); next = m.byUUID[a.Linked] {
			a = next
		}
		return a
	}
	done := map[*Person]bool{}
	for _, id := range m.order {
		person := m.moves[id].account.Person
		if !m.listed(person) || done[person] || !leaves(m.moves[id].account) {
			continue
		}
		done[person] = true
		user := m.user(person.UserID)
		for _, a := range slices.SortedFunc(slices.Values(person.Accounts), func(a, b *Account) int { return strings.Compare(a.ID, b.ID) }) {
			if m.moves[a.UUID] == nil && a.System != record.Roster && top(a) != top(user) {
				m.plan.Steps = append(m.plan.Steps, record.Step{
					Action: record.Assign, Value: person.UserID, Left: []record.Target{a.target()}, Right: []record.Target{user.target()},
					Apart: slices.DeleteFunc(m.apartBefore(a.UUID), func(t record.Target) bool { return m.endsUpWith(t.Account, person) }),
				})
			}
		}
	}
}

// userLabel is a user's id if the roster chose it, and otherwise their name, since nobody can check a UUID.
func (m *mapping) userLabel(id string, person *Person) string {
	if m.Users[id] != nil || person == nil {
		return id
	}
	return cmp.Or(describe(person.Name, person.Email), id)
}

// clearedAlready reports whether the account has no user from a file, and has left this one or has
// nobody to leave.
func (m *mapping) clearedAlready(change *move, apart []record.Target) bool {
	if earlier := m.assigned[change.account.UUID]; earlier != nil && earlier.Value != "" {
		return false
	}
	before := m.apartBefore(change.account.UUID)
	return len(apart) == len(before) || change.from != change.account.Person &&
		slices.ContainsFunc(before, func(t record.Target) bool {
			return m.byUUID[t.Account] != nil && m.byUUID[t.Account].Person == change.from
		})
}

func (r *Roster) apartBefore(account uuid.UUID) []record.Target {
	if earlier := r.assigned[account]; earlier != nil {
		return r.followAll(earlier.Apart)
	}
	return nil
}

// apart lists whom an account must not rejoin: those it left earlier, and those it leaves now.
func (m *mapping) apart(change *move) []record.Target {
	apart := slices.DeleteFunc(m.apartBefore(change.account.UUID), func(t record.Target) bool {
		return change.to != nil && m.endsUpWith(t.Account, change.to.Person)
	})
	left := []*Person{change.from}
	if change.to != nil {
		left = append(left, change.account.Person)
	}
	for _, person := range left {
		for _, other := range m.leftBehind(change, person) {
			if !slices.ContainsFunc(apart, func(t record.Target) bool { return t.Account == other.UUID }) {
				apart = append(apart, other.target())
			}
		}
	}
	slices.SortFunc(apart, func(a, b record.Target) int { return slices.Compare(a.Account[:], b.Account[:]) })
	return apart
}

func (m *mapping) endsUpWith(account uuid.UUID, person *Person) bool {
	if change := m.moves[account]; change != nil {
		return change.destination() == person
	}
	return m.byUUID[account] != nil && m.byUUID[account].Person == person
}

// leftBehind gives the accounts of a person that do not go where the moved one goes. When someone
// who is not on the roster is given a user, their other accounts come along. When all of a person's
// rows are cleared, the accounts part from each other.
func (m *mapping) leftBehind(change *move, person *Person) (behind []*Account) {
	if person == nil || person == change.destination() {
		return nil
	}
	follow := !m.listed(person) && m.listed(change.destination())
	others := slices.DeleteFunc(slices.Clone(person.Accounts), func(a *Account) bool { return a == change.account })
	for _, other := range others {
		if theirs := m.moves[other.UUID]; theirs == nil && !follow || theirs != nil && theirs.destination() != change.destination() {
			behind = append(behind, other)
		}
	}
	if behind == nil && change.to == nil {
		return slices.DeleteFunc(others, func(a *Account) bool { return m.moves[a.UUID].row == change.row })
	}
	return behind
}

// readmit restates the Assigns that kept the destination's accounts from one that now joins them.
func (m *mapping) readmit(change *move) {
	if change.to.Person == nil {
		return
	}
	for _, member := range change.to.Person.Accounts {
		earlier := m.assigned[member.UUID]
		if earlier == nil || m.moves[member.UUID] != nil {
			continue
		}
		apart := m.apartBefore(member.UUID)
		if slices.ContainsFunc(apart, func(t record.Target) bool { return t.Account == change.account.UUID }) {
			step := *earlier
			step.Apart = slices.DeleteFunc(apart, func(t record.Target) bool { return m.endsUpWith(t.Account, change.to.Person) })
			m.plan.Steps = append(m.plan.Steps, step)
		}
	}
}
