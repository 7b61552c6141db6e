// Package lesson keeps the programs in docs/lessons short.
package lesson

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/testenv"
)

var (
	// ended takes the first failure, or nil when the lesson is over.
	ended = make(chan error, 1)
	// starting is locked while a cluster starts, so that Main can wait to clean it up.
	starting sync.Mutex
	cluster  *testenv.Cluster
)

// Run gives a lesson an API server of its own, with the project's CRDs.
func Run(lesson func(context.Context, *testenv.Cluster)) {
	Main(func(ctx context.Context) {
		started := Start(ctx)
		Check(started.Install(ctx))
		lesson(ctx, started)
		Keep(ctx, started)
	})
}

// Main runs a program, and removes its cluster however it ends.
func Main(program func(context.Context)) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				ended <- fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		program(ctx)
		ended <- nil
	}()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	hasFailed := err != nil && ctx.Err() == nil
	stop()
	if starting.Lock(); cluster != nil {
		cluster.Stop()
	}
	if hasFailed {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Start starts the program's one cluster.
func Start(ctx context.Context) *testenv.Cluster {
	programs := Must(testenv.FindPrograms(ctx, os.Stderr))
	starting.Lock()
	started, err := testenv.Start(ctx, programs)
	cluster = started
	starting.Unlock()
	return Must(started, err)
}

// Keep waits for Ctrl-C if the variable KEEP is set, so that the reader can try kubectl.
func Keep(ctx context.Context, cluster *testenv.Cluster) {
	if os.Getenv("KEEP") != "" {
		fmt.Printf("\nThe cluster stays up until Ctrl-C. In another terminal:\n\n  export KUBECONFIG=%q PATH=%q:\"$PATH\"\n\n", cluster.Kubeconfig, filepath.Dir(cluster.Programs["kubectl"]))
		<-ctx.Done()
	}
}

// Check ends the lesson on an error. A controller would retry instead.
func Check(err error) { check(err) }

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	check(err)
	return value
}

// Await returns once something is true, and ends the lesson if that takes two minutes.
func Await(ctx context.Context, what string, isTrue func() bool) {
	if wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return isTrue(), nil }) != nil {
		check(fmt.Errorf("gave up waiting until %s", what))
	}
}

// check names the line that called its caller, and then waits for Main to exit.
func check(err error) {
	if err != nil {
		_, file, line, _ := runtime.Caller(2)
		ended <- fmt.Errorf("%s:%d: %w", filepath.Base(file), line, err)
		select {}
	}
}

// Title prints a heading.
func Title(text string) { fmt.Println("#", text) }
