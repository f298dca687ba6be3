package record

import (
	"fmt"
	"time"
	"uuid"
)

// Action is what one step of a decision does.
type Action string

// The actions that the resolver obeys.
const (
	Merge   Action = "merge"   // all accounts of Left and Right are one person
	Split   Action = "split"   // no account of Left is the same person as one of Right
	Mark    Action = "mark"    // the accounts of Left are of the Kind in Value
	Exclude Action = "exclude" // the address, name or login in Value joins nobody
)

// Decision is one entry in the append-only log. One undo takes back all of its steps.
type Decision struct {
	Number  int64
	By      string
	At      time.Time
	Reason  string
	Summary string // what it says, as the log shows it
	Undoes  int64  // the entry that this one takes back; such an entry has no steps
	Steps   []Step
}

// UndoSummary is what the log shows for an entry that takes back another.
func UndoSummary(number int64, summary string) string {
	return fmt.Sprintf("takes back %d: %s", number, summary)
}

// Step is one thing that a curator said.
type Step struct {
	Action Action   `json:"action"`
	Left   []Target `json:"left,omitempty"`
	Right  []Target `json:"right,omitempty"`
	Value  string   `json:"value,omitempty"`

	// The fields of the roster's actions.
	Apart  []Target       `json:"apart,omitempty"`
	User   *RosterUser    `json:"user,omitempty"`
	Team   *Team          `json:"team,omitempty"`
	Mapped *MappedAccount `json:"mapped,omitempty"`

	// The fields of the actions about affiliation.
	Organization *Organization `json:"organization,omitempty"`
	Employments  []Employment  `json:"employments,omitempty"`
	Preferred    *Preferred    `json:"preferred,omitempty"`

	Individual *Individual `json:"individual,omitempty"`
}

// Target names accounts in a way that holds in any database, also before they are collected:
// one account by its UUID, or every account that carries a folded address.
type Target struct {
	Account uuid.UUID `json:"account,omitzero"`
	Address string    `json:"address,omitempty"`
	Login   string    `json:"login,omitempty"` // on github.com; only an Enroll step may name people by it
	Label   string    `json:"label,omitempty"` // how the account looked, for readers only
}
