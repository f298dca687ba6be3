package record

import "context"

// Batch is what a source hands over to be stored in one transaction. Storing it twice is harmless.
type Batch struct {
	Accounts   []Account // sightings of a service's users; signatures and senders need none
	Activities []Activity
	Evidence   []Evidence
	// Restates lists the types for which Evidence is now the source's whole set. The rest is withdrawn.
	Restates []EvidenceType
	// Withdrawn lists refs that the source no longer has. They are kept, marked and ignored.
	Withdrawn []string
	// Complete says that this run gave everything the source has, so that whatever it left out is
	// withdrawn. It is set on the last batch.
	Complete bool
	// Deleted lists refs that an archive has itself deleted. They are removed.
	Deleted []string
	// Cursor is where the next run resumes once this batch is stored. Empty leaves it where it is.
	Cursor string
	// Notes tell the user what stays uncollected and why: a capped history, a missing token.
	Notes []string
}

// Emit queues a batch, to be stored in order while the caller prepares the next. It fails if an
// earlier batch could not be stored. The caller must not reuse the batch's slices.
type Emit func(Batch) error

// Collector reads one source from a cursor, which is empty for a first or full run. One run may
// give an activity again, but no commit.
type Collector interface {
	Collect(ctx context.Context, cursor string, emit Emit) error
}
