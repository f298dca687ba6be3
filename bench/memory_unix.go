//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakMiB(process *os.ProcessState) float64 {
	peak := float64(process.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, not KiB
		peak /= 1024
	}
	return peak
}
