// Programs installs the local cluster's programs, Helm, Prometheus, btcd and other projects' CRDs, and prints their paths. make
// test runs it first, because go test would hide the progress of a long build.
package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"schedule.rs/tdset-controller/internal/testenv"
)

func main() {
	programs := testenv.Programs{}
	for _, find := range []func(context.Context, io.Writer) (testenv.Programs, error){testenv.FindPrograms, testenv.FindHelms, testenv.FindPrometheus, testenv.FindBtcd} {
		found, err := find(context.Background(), os.Stderr)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		maps.Copy(programs, found)
	}
	if _, err := testenv.FindCRDs(context.Background(), os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		fmt.Println(programs[name])
	}
}
