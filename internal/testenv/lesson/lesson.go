// Package lesson keeps the programs in docs/lessons short.
package lesson

import (
	"context"
	"fmt"
	"os"

	"schedule.rs/tdset-controller/internal/testenv"
)

// Run gives a lesson an API server of its own, with the project's CRDs.
func Run(lesson func(context.Context, *testenv.Cluster)) {
	ctx := context.Background()
	cluster := Must(testenv.Start(ctx, Must(testenv.FindPrograms(ctx, os.Stderr))))
	defer cluster.Stop()
	Check(cluster.Install(ctx))
	lesson(ctx, cluster)
}

// Check ends the lesson on an error. A controller would retry instead.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Title prints a heading.
func Title(text string) { fmt.Println("#", text) }
