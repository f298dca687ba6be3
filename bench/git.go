package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// measureGit times a first and a second collect into SQLite, in turns with a git log that only
// prints the same fields.
func measureGit(ctx context.Context, b *bench, repos []string) error {
	if len(repos) == 0 {
		for _, name := range []string{"sympy", "moby", "dpdk"} {
			repo, err := history(name)
			if err != nil {
				return err
			}
			repos = append(repos, repo)
		}
	}
	for _, repo := range repos {
		const rounds = 7
		var times [3][]time.Duration
		var peak float64
		for range rounds {
			db := b.newSQLite()
			for i, cmd := range []*exec.Cmd{
				exec.CommandContext(ctx, "git", "-C", repo, "log", "--branches", "--tags", "--remotes", "-z", "--date=raw",
					"--format=%H%n%P%n%an%n%ae%n%ad%n%cn%n%ce%n%ct%n%B"),
				b.whodid(ctx, "--db", db, "collect", repo),
				b.whodid(ctx, "--db", db, "collect", repo),
			} {
				took, err := timed(cmd)
				if err != nil {
					return err
				}
				if times[i] = append(times[i], took.wall); i > 0 {
					peak = max(peak, took.mib)
				}
			}
		}
		log, first, again := median(times[0]).Seconds(), median(times[1]).Seconds(), median(times[2]).Seconds()
		fmt.Printf("%s: git log %.3f s, first collect %.3f s, nothing new %.3f s\n", filepath.Base(repo), log, first, again)
		b.atMost("first collect / git log", first/log, 3)
		b.atMost("nothing new / first collect", again/first, 0.1)
		b.atMost("peak MiB", peak, 300)
	}
	return nil
}
