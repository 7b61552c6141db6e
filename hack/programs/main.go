// Programs installs the local cluster's programs and Helm, and prints their paths. make
// test runs it first, because go test would hide the progress of a long build.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"schedule.rs/tdset-controller/internal/testenv"
)

func main() {
	programs, err := testenv.FindPrograms(context.Background(), os.Stderr)
	if err == nil {
		programs["helm"], err = testenv.FindHelm(context.Background(), os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		fmt.Println(programs[name])
	}
}
