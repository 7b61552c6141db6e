// kubectl-tdset previews, checks and overrides the schedules of TDSets.
package main

import (
	"context"
	"os"

	"schedule.rs/tdset-controller/internal/plugin"
)

func main() {
	os.Exit(plugin.Run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}
