package whodid

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

type (
	// Source is one place that activity is collected from.
	Source = store.Source
	// Account is an identity as one system recorded it, and where the resolver put it.
	Account = store.Account
	// Link ties an account to another account of its person.
	Link = store.Link
	// Person is a set of human accounts.
	Person = store.Person
	// Totals sums up what an account or a person did.
	Totals = store.Totals
	// Activity is one role in one thing done.
	Activity = store.Activity
	// Decision is an entry in the log of what curators said.
	Decision = store.Entry
	// Census counts what a database holds.
	Census = store.Census
	// Finding is the result of checking one invariant.
	Finding = store.Finding

	// PeopleQuery narrows a listing of people.
	PeopleQuery = store.PeopleQuery
	// AccountQuery narrows a listing of accounts.
	AccountQuery = store.AccountQuery
	// ActivityQuery narrows a listing of activity.
	ActivityQuery = store.ActivityQuery

	// Cell is one value in the result of SQL.
	Cell = store.Cell
	// ResultWriter takes the result of SQL.
	ResultWriter = store.ResultWriter

	// Kind says who or what is behind an account.
	Kind = record.Kind
	// System is a kind of place that records identities, such as "git" or "github".
	System = record.System
	// Role is the part that an account played, such as "author" or "reviewer".
	Role = record.RoleName
)

// The kinds of account. Only Human accounts have a person.
const (
	Human       = record.Human
	Bot         = record.Bot
	Agent       = record.Agent
	Relay       = record.Relay
	Placeholder = record.Placeholder
	Deleted     = record.Deleted
)

// Kinds lists every Kind.
func Kinds() []Kind { return slices.Clone(record.Kinds) }
