package record

// Outcome is all that the resolver derives from Facts.
type Outcome struct {
	Standings   []Standing // one for each of Facts.Accounts, in the same order
	People      []Person
	Suggestions []Suggestion
	Warnings    []Warning
}

// Minted is the match method of an account that is a person on its own.
const Minted = "minted"

// Standing is where one account ended up.
type Standing struct {
	Kind   Kind
	Person Index  // its person's anchor account; Nobody if it is not human or stays unlinked
	Method string // the public match_method: a rule's name, Minted, or empty without a person
	Link   Link
	Login  string // the login that its noreply address or addresses give, if it has no Login of its own
	Alias  string // its folded address, on one account only, if that belongs to this person alone
	Note   string // a sentence on why it is not human, or why its name or address joins nobody
}

// Link is an edge of the tree that spans a person's accounts, and points towards the anchor.
type Link struct {
	To       Index // Nobody for an anchor and for an account without a person
	Rule     string
	Reason   string // a plain sentence
	Evidence string // the record or value behind it: a commit, a mailmap line, a decision, an address
}

// Person is how a set of accounts is shown.
type Person struct {
	Anchor             Index
	Name, Email, Login string
	GitHub, GitLab     Index // its accounts there, those on the public host first
	Roster             Index
}

// Suggestion is a doubtful link between two people, or a person and an unlinked account.
type Suggestion struct {
	Account, Other Index
	Score          float64  // from 0 to 1
	For, Against   []string // plain sentences, the weightiest first
}

// Warning is something for a curator to look at, such as a suspiciously large person.
type Warning struct {
	Account Index
	Text    string
}
