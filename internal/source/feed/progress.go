package feed

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

const (
	// inFlight is how many requests for details are under way at once.
	inFlight = 4
	// mostSetbacks is how many items may fail before the fault is taken for the service's.
	mostSetbacks = 3
)

// Progress is one run through one List.
type Progress struct {
	store    func(batch record.Batch, next time.Time) error
	mutex    sync.Mutex
	setbacks []error
}

// Store stores a batch, and with it the time from which the list is read next. That time stands
// still once an item has failed, so that the next run meets it again.
func (p *Progress) Store(batch record.Batch, next time.Time) error {
	if len(p.setbacks) > 0 {
		next = time.Time{}
	}
	return p.store(batch, next)
}

// Complete fetches the details of items, a few at a time, and returns those that are now complete.
// An item that the service cannot give fails the run, but does not keep the later ones out.
func (p *Progress) Complete[T any](ctx context.Context, items []T, fetch func(context.Context, T) error) ([]T, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	done := make([]bool, len(items))
	for i, item := range items {
		group.Go(func() error {
			err := fetch(ctx, item)
			if done[i] = err == nil; done[i] || ctx.Err() != nil || errors.Is(err, remote.ErrThrottled) {
				return err
			}
			return p.setBack(err)
		})
	}
	err := group.Wait()
	var complete []T
	for i, item := range items {
		if done[i] {
			complete = append(complete, item)
		}
	}
	return complete, err
}

func (p *Progress) setBack(err error) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.setbacks = append(p.setbacks, err); len(p.setbacks) > mostSetbacks {
		return err
	}
	return nil
}
