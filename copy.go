package whodid

import (
	"context"
	"errors"

	"github.com/whodid/whodid/internal/store"
)

// Copy copies a database to a new file or an empty PostgreSQL database, and returns the number of
// rows. The copy is of one moment, even while others write. Copy neither changes nor upgrades the
// source, and if it fails, the target stays empty. A target that holds anything is an ErrConflict.
func Copy(ctx context.Context, from, to string) (rows int64, err error) {
	if rows, err = store.Copy(ctx, from, to); errors.Is(err, store.ErrNotEmpty) {
		err = conflict(err)
	}
	return rows, err
}
