package store

import (
	"context"
	"iter"
	"time"

	"github.com/whodid/whodid/identity"
)

// Resolutions lists email_resolution by address.
func (r Reader) Resolutions(ctx context.Context) iter.Seq2[identity.ResolutionRow, error] {
	return r.stream(ctx, func(row *identity.ResolutionRow) []param {
		return []param{&row.Email, &row.Login, &row.Source, publicTime{&row.ResolvedAt}}
	}, "SELECT email, login, source, resolved_at FROM email_resolution ORDER BY email")
}

// publicTime scans a timestamptz or ISO 8601 text.
type publicTime struct{ into *time.Time }

func (p publicTime) Scan(value param) (err error) {
	if text, ok := value.(string); ok {
		*p.into, err = time.Parse(time.RFC3339, text)
	} else {
		*p.into, _ = value.(time.Time)
	}
	return err
}
