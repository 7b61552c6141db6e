// kubectl-tdset previews, checks and overrides the schedules of TDSets.
package main

import (
	"context"
	"os"

	"schedule.rs/tdset-controller/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}
