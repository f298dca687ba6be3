// Command whodid answers "who did this, and how do we know?".
package main

import (
	"os"

	"github.com/whodid/whodid/internal/cli"
)

func main() { os.Exit(cli.Main()) }
