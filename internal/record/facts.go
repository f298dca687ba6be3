package record

import "uuid"

// Index is a position in Facts.Accounts.
type Index = int32

// Nobody is the Index of no account.
const Nobody Index = -1

// Facts is all that the resolver reads. No slice is in any particular order unless it says so, and
// nothing withdrawn is in it. Times are Unix seconds, with 0 for unknown.
type Facts struct {
	Accounts    []Summary
	Sources     []Origin
	Ties        []Tie
	Resolutions []Resolution // those of addresses that some account carries
	Groupings   []Grouping
	Decisions   []Decision // the standing ones, oldest first
}

// Summary is an account with the totals of what it did. Activity seen in several sources counts once.
type Summary struct {
	ID  uuid.UUID
	Key AccountKey
	// The current values; raw bytes for signatures. The account that a noreply address names is
	// always present, and has no values unless its forge was collected.
	Name, Email, Login, Type string
	CreatedAt                int64
	Sightings                []Sighting // every name, address and login that a service showed for it
	Sources                  []int32    // where it was seen, as positions in Facts.Sources
	Tally
}

// Sighting is a value that a service showed for one of its users, and when.
type Sighting struct {
	Field       Field
	Value       string
	First, Last int64
}

// Field names a part of a service's user record.
type Field string

// The fields that identify.
const (
	NameField  Field = "name"
	EmailField Field = "email"
	LoginField Field = "login"
)

// Origin is a source as the resolver sees it.
type Origin struct {
	Kind     string // a System, or ImportedMailmap
	Location string
	Host     string
	Project  string
	Mailmap  []Line // in the order git reads them
}

// ImportedMailmap is the kind of a source that is just a mailmap. It speaks for every signature.
const ImportedMailmap = "mailmap"

// Line is a line of a mailmap, with its place as "FILE:LINE".
type Line struct {
	Ref, Text string
}

// Tie sums up all Evidence, other than mailmap lines, that has the same type, accounts,
// value and detail.
type Tie struct {
	Type           EvidenceType
	Account, Other Index
	Value          string
	Detail         string
	Count          int32  // how many records say so
	Ref            string // the lowest of them
	At             int64  // the latest time
}

// Resolution is a row of email_resolution: a folded address and its github.com login.
type Resolution struct {
	Email, Login, Source string
	At                   int64
}
