package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/whodid/whodid/internal/store"
)

// The pause between plans is a quarter of the interval, within these bounds.
const (
	shortestPause = 250 * time.Millisecond
	longestPause  = 5 * time.Second
)

// keepPlanning runs in every process, so the schedule outlives any one of them.
func (r *runner) keepPlanning(ctx context.Context) {
	for {
		pause := longestPause
		every, err := r.db.Interval(ctx)
		if err == nil && every > 0 {
			pause = min(max(every/4, shortestPause), longestPause)
			err = r.store.TryHolding(ctx, store.QueueLock, r.plan)
		}
		if errors.Is(err, store.ErrLocked) { // that plan may have begun before our job ended
			r.planSoon()
		} else if err != nil && ctx.Err() == nil {
			r.Log.Warn("cannot plan; will try again", "error", err)
		}
		if !sleep(ctx, shortestPause, nil) || !sleep(ctx, pause-shortestPause, r.ended) {
			return
		}
	}
}

func (r *runner) planSoon() {
	select {
	case r.ended <- struct{}{}:
	default:
	}
}

// sleep reports whether ctx is still alive.
func sleep(ctx context.Context, length time.Duration, wake <-chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(length):
	}
	return ctx.Err() == nil
}

// plan queues the tasks that are due and not queued. River's unique jobs would not do: they count a
// killed worker's job as running until its time limit has passed.
func (r *runner) plan(ctx context.Context) error {
	queued, err := r.queued(ctx)
	if err != nil {
		return err
	}
	due, err := r.db.DueTasks(ctx)
	var jobs []river.InsertManyParams
	for _, task := range due {
		if !queued[task.ID] {
			jobs = append(jobs, river.InsertManyParams{Args: job{task}, InsertOpts: &river.InsertOpts{Queue: task.Kind}})
		}
	}
	if len(jobs) > 0 {
		_, err = r.client.InsertMany(ctx, jobs)
	}
	return err
}

// queued returns the ids of the tasks whose jobs wait for a worker.
func (r *runner) queued(ctx context.Context) (map[int32]bool, error) {
	const pageSize = 1000
	ids := map[int32]bool{}
	params := river.NewJobListParams().Kinds(job{}.Kind()).States(rivertype.JobStateAvailable).First(pageSize)
	for {
		page, err := r.client.JobList(ctx, params)
		if err != nil {
			return nil, err
		}
		for _, row := range page.Jobs {
			var j job
			if err := json.Unmarshal(row.EncodedArgs, &j); err != nil {
				return nil, err
			}
			ids[j.Task.ID] = true
		}
		if len(page.Jobs) < pageSize {
			return ids, nil
		}
		params = params.After(page.LastCursor)
	}
}
