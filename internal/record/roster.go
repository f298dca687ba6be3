package record

import "slices"

// The actions of imported DevLake files. The roster is derived from them.
const (
	SetUser    Action = "set-user"    // User is on the roster, in place of any entry with its id
	RetireUser Action = "retire-user" // the user whose id is Value is off the roster
	SetTeam    Action = "set-team"    // Team exists, in place of any team with its id
	RetireTeam Action = "retire-team" // the team whose id is Value is gone
	AddAccount Action = "add-account" // DevLake knows the account Mapped
	// Assign: the accounts of Left are the user whose id is Value and whose account is in Right, or
	// with neither, no user. They are not those of Apart. It replaces earlier Assigns of them.
	Assign Action = "assign"
)

// RosterUser is a row of users.csv.
type RosterUser struct {
	ID     string   `json:"id"`
	Name   string   `json:"name,omitempty"`
	Email  string   `json:"email,omitempty"`
	Teams  []string `json:"teams,omitempty"`
	Emails []string `json:"emails,omitempty"` // further addresses
	GitHub []string `json:"github,omitempty"`
	GitLab []string `json:"gitlab,omitempty"`
	Azure  []string `json:"azure,omitempty"`
	Jira   []string `json:"jira,omitempty"`
}

// RosterKey is the key of the account that stands for a roster entry.
func RosterKey(userID string) AccountKey { return AccountKey{System: Roster, Key: userID} }

// Lists returns the user's list fields, in the order of their declaration.
func (u *RosterUser) Lists() [6]*[]string {
	return [...]*[]string{&u.Teams, &u.Emails, &u.GitHub, &u.GitLab, &u.Azure, &u.Jira}
}

// Equal reports whether two entries say the same.
func (u *RosterUser) Equal(other *RosterUser) bool {
	ours, theirs := u.Lists(), other.Lists()
	return u.ID == other.ID && u.Name == other.Name && u.Email == other.Email &&
		slices.EqualFunc(ours[:], theirs[:], func(a, b *[]string) bool { return slices.Equal(*a, *b) })
}

// Ties gives the user's further addresses and logins as evidence about their account.
func (u *RosterUser) Ties(account Index) (ties []Tie) {
	add := func(evidence EvidenceType, value string, system System) {
		ties = append(ties, Tie{Type: evidence, Account: account, Other: Nobody, Value: value, Detail: string(system), Count: 1, Ref: "user " + u.ID})
	}
	for _, address := range u.Emails {
		add(RosterAddress, FoldAddress(address), "")
	}
	systems := [...]System{GitHub, GitLab, Azure, Jira}
	for i, logins := range [...][]string{u.GitHub, u.GitLab, u.Azure, u.Jira} {
		for _, login := range logins {
			add(RosterLogin, login, systems[i])
		}
	}
	return ties
}

// Team is a row of teams.csv.
type Team struct {
	ID           string `json:"id"`
	Name         string `json:"name,omitempty"`
	Alias        string `json:"alias,omitempty"`
	Parent       string `json:"parent,omitempty"`
	SortingIndex int64  `json:"sorting_index,omitempty"`
}

// MappedAccount is an account as user_account_mapping.csv describes it, under DevLake's id.
type MappedAccount struct {
	ID           string `json:"id"`
	Email        string `json:"email,omitempty"`
	FullName     string `json:"full_name,omitempty"`
	UserName     string `json:"user_name,omitempty"`
	AvatarURL    string `json:"avatar_url,omitempty"`
	Organization string `json:"organization,omitempty"`
	CreatedDate  string `json:"created_date,omitempty"` // YYYY-MM-DD
	Status       string `json:"status,omitempty"`
}
