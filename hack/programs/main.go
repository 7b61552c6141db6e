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
	var helms testenv.Programs
	if err == nil {
		helms, err = testenv.FindHelms(context.Background(), os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	maps.Copy(programs, helms)
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		fmt.Println(programs[name])
	}
}
