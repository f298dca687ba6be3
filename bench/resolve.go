package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/resolve"
)

// What SortingHat 1.14.3's bare matching function took for a million identities on two cores.
const (
	sortingHatSeconds = 16.7
	sortingHatMiB     = 1.8 * 1024
)

// measureResolve times the resolver on invented accounts, as one project and as projects of 2,000.
// Each size runs in a process of its own, whose peak memory includes the accounts themselves.
func measureResolve(ctx context.Context, b *bench, args []string) error {
	if len(args) == 2 {
		return resolveOnce(args[0], args[1])
	}
	for _, projectSize := range []int{0, 2000} {
		var seconds, mib [2]float64
		for i, accounts := range []int{100_000, 1_000_000} {
			projects := 1
			if projectSize > 0 {
				projects = accounts / projectSize
			}
			var times []float64
			for range 3 {
				var report strings.Builder
				cmd := exec.CommandContext(ctx, os.Args[0], "resolve", strconv.Itoa(accounts), strconv.Itoa(projects))
				cmd.Stdout = &report
				took, err := timed(cmd)
				if err != nil {
					return err
				}
				if _, err := fmt.Sscan(report.String(), &seconds[i]); err != nil {
					return err
				}
				times, mib[i] = append(times, seconds[i]), max(mib[i], took.mib)
			}
			seconds[i] = median(times)
			fmt.Printf("%d accounts in %d projects: %.3f s, %.0f MiB\n", accounts, projects, seconds[i], mib[i])
		}
		b.atMost("a million / 100,000", seconds[1]/seconds[0], 20)
		b.atMost("seconds for a million", seconds[1], sortingHatSeconds/2)
		b.atMost("MiB for a million", mib[1], sortingHatMiB/2)
	}
	return nil
}

func resolveOnce(accountsArg, projectsArg string) error {
	var accounts, projects int
	if _, err := fmt.Sscan(accountsArg+" "+projectsArg, &accounts, &projects); err != nil || accounts < 1 || projects < 1 {
		return fmt.Errorf("give the numbers of accounts and projects, not %q and %q", accountsArg, projectsArg)
	}
	rules, err := automation.Load("")
	if err != nil {
		return err
	}
	facts := inventFacts(accounts, projects)
	runtime.GC() // what inventing left behind is not the resolver's
	start := time.Now()
	outcome := resolve.People(facts, rules)
	fmt.Printf("%.4f s for %d people and %d suggestions\n", time.Since(start).Seconds(), len(outcome.People), len(outcome.Suggestions))
	return nil
}
