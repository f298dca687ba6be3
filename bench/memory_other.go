//go:build !unix

package main

import (
	"math"
	"os"
)

// peakMiB cannot tell here, and NaN meets no target.
func peakMiB(*os.ProcessState) float64 { return math.NaN() }
