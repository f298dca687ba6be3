package jobs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/riverqueue/river"

	"github.com/whodid/whodid"
)

// job is a task as River stores it.
type job struct {
	Task whodid.Task `json:"task"`
}

func (job) Kind() string { return "whodid_task" }

func (r *runner) work(ctx context.Context, j *river.Job[job]) error {
	task := j.Args.Task
	if !r.Home && isMissingPath(task.At) {
		_, err := r.client.Insert(ctx, j.Args, &river.InsertOpts{Queue: homeQueue})
		return err
	}
	started := time.Now()
	run, err := r.db.RunTask(ctx, task)
	if run == nil && err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	log := r.Log.With("task", task.Kind, "took", time.Since(started).Round(time.Millisecond))
	if task.At != "" {
		log = log.With("source", task.At)
	}
	if err == nil {
		err = run.Err
		r.planSoon()
	}
	switch {
	case err != nil:
		log.Warn("failed", "error", err)
		return errFailed
	case task.At != "":
		log.Info("done", "read", run.Activities)
	default:
		log.Info("done")
	}
	return nil
}

// errFailed is all that River keeps of a failure. The real error may name people, where no erasure looks.
var errFailed = errors.New("the task failed; the log says why")

func isMissingPath(location string) bool {
	if !filepath.IsAbs(location) {
		return false
	}
	_, err := os.Stat(location)
	return errors.Is(err, fs.ErrNotExist)
}
