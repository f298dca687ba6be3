// Package identity is the one path by which email-to-login resolutions enter the email_resolution
// table of a whodid database, on SQLite or PostgreSQL. It registers no driver.
//
// An incoming manual row always wins. Nothing else replaces a manual row. Otherwise a row wins only
// if it is strictly newer, to the microsecond. Rows that lose are skipped and counted. Addresses are
// trimmed and folded to lower case, and repeats of one apply in order. A batch is all or nothing.
//
// The next whodid command takes the new rows into account.
package identity

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// Source says where a resolution came from.
type Source string

// The sources of resolutions.
const (
	SourceLive   Source = "live"   // a look-up on GitHub
	SourceSeed   Source = "seed"   // a bulk import
	SourceManual Source = "manual" // a curator
)

// maxLength is the longest address or login, in bytes. It is well within what an index entry holds.
const maxLength = 1000

// ResolutionRow says that at some time an address belonged to a github.com login.
type ResolutionRow struct {
	Email      string
	Login      string
	Source     Source
	ResolvedAt time.Time
}

// Validate reports the first thing wrong with the row.
func (r ResolutionRow) Validate() error {
	if err := validateText("email", r.Email); err != nil {
		return err
	}
	if err := validateText("login", r.Login); err != nil {
		return err
	}
	if err := r.Source.Validate(); err != nil {
		return err
	}
	if r.ResolvedAt.IsZero() {
		return errors.New("resolved_at cannot be zero")
	}
	if year := r.ResolvedAt.UTC().Year(); year < 1 || year > 9999 {
		return fmt.Errorf("resolved_at cannot be in the year %d", year)
	}
	return nil
}

// Validate reports whether the source is one of the three.
func (s Source) Validate() error {
	if s != SourceLive && s != SourceSeed && s != SourceManual {
		return fmt.Errorf("source must be one of: live, seed, manual (got %q)", string(s))
	}
	return nil
}

func validateText(field, value string) error {
	switch {
	case strings.TrimSpace(value) == "":
		return fmt.Errorf("%s cannot be empty", field)
	case len(value) > maxLength:
		return fmt.Errorf("%s cannot be longer than %d bytes", field, maxLength)
	case record.Text(value) != value:
		return fmt.Errorf("%s must be UTF-8 text without NUL", field)
	}
	return nil
}

// RowError is the row that had its batch rejected.
type RowError struct {
	Index int // from 0
	Err   error
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Index, e.Err) }

func (e *RowError) Unwrap() error { return e.Err }

// Result counts what became of rows.
type Result struct {
	Added          int64 `json:"added"`            // the first row for their address
	Replaced       int64 `json:"replaced"`         // won over another row
	ConflictManual int64 `json:"conflict_manual"`  // skipped, because a manual row stands
	ConflictOlder  int64 `json:"conflict_older"`   // skipped, because they are not newer
	Erased         int64 `json:"erased,omitempty"` // skipped, because they name an erased person
}

// Ingested is the number of rows that won.
func (r Result) Ingested() int64 { return r.Added + r.Replaced }

// Skipped is the number of rows that lost.
func (r Result) Skipped() int64 { return r.ConflictManual + r.ConflictOlder + r.Erased }
