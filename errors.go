package whodid

import (
	"errors"
	"fmt"
	"strings"
)

// The kinds of error that are the caller's to mend. Test for them with errors.Is.
var (
	// ErrInvalid refuses an argument, or a file that is malformed or too large.
	ErrInvalid = errors.New("invalid argument")
	// ErrNotFound says that no person, source, project or other thing has the name given.
	ErrNotFound = errors.New("not found")
	// ErrConflict refuses a change that does not fit what is stored, such as a decision that
	// contradicts a standing one.
	ErrConflict = errors.New("conflict")
)

// kindedError has its own message, and matches one of the kinds above.
type kindedError struct {
	error
	kind error
}

func (e kindedError) Unwrap() []error { return []error{e.error, e.kind} }

func invalid(err error) error  { return kindedError{err, ErrInvalid} }
func notFound(err error) error { return kindedError{err, ErrNotFound} }
func conflict(err error) error { return kindedError{err, ErrConflict} }

// AmbiguousError says that a WHO could mean several people.
type AmbiguousError struct {
	Who        string
	Candidates []Account // of each, the most active account that the WHO matches
}

// Error lists the first candidates, one a line, each with the id that names it.
func (e *AmbiguousError) Error() string {
	const shown = 20
	var text strings.Builder
	fmt.Fprintf(&text, "%q could mean any of these %d; name one by its id:", e.Who, len(e.Candidates))
	for _, a := range e.Candidates[:min(shown, len(e.Candidates))] {
		id, label := a.Person, strings.ReplaceAll(a.Label(), "\n", " ")
		if id == "" {
			id, label = a.ID, fmt.Sprintf("%s (%s)", label, a.Kind)
		}
		fmt.Fprintf(&text, "\n  %s  %s", id, label)
	}
	if len(e.Candidates) > shown {
		fmt.Fprintf(&text, "\n  and %d more", len(e.Candidates)-shown)
	}
	return text.String()
}
