// Bench measures how late the controller's real binary is at one shared boundary,
// beside a bare client that sends only the writes. It reads memory and CPU time
// from /proc, so it needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
)

const everyCase = "container:1,container:500,container:1000,container:2000,container:10000," +
	"target:1,target:500,target:1000,target:2000,target:10000,selector:2000,unrelated:10000"

type options struct {
	// command is the command line of the program under test.
	command []string
	cases   string
	rounds  int
	idle    time.Duration
	rest    time.Duration
	churn   time.Duration
	peer    peer
}

func main() {
	var o options
	flag.StringVar(&o.cases, "cases", everyCase,
		"What to measure: container, target, selector, unrelated or peer, each with a number of workloads.")
	flag.IntVar(&o.rounds, "rounds", 7, "The boundaries of which the median is taken.")
	flag.DurationVar(&o.idle, "idle", 0, "How long the controller has nothing to do before each boundary, at least.")
	flag.DurationVar(&o.rest, "rest", 0, "After the boundaries, count requests and CPU time for this long. Go collects garbage every 2m, so give a multiple of that.")
	flag.DurationVar(&o.churn, "churn", 0, "In place of the cases, make and remove objects for this long, and watch memory and goroutines.")
	flag.StringVar(&o.peer.install, "peer-install", "", "For the case peer: a file or folder with another controller's CRDs.")
	flag.StringVar(&o.peer.template, "peer-template", "", "For the case peer: a Go template of the objects that make it scale at {{.Boundary}}. {{.Names}} are the Deployments.")
	flag.DurationVar(&o.peer.grain, "peer-grain", time.Minute, "For the case peer: the boundary is a whole multiple of this.")
	flag.Parse()
	o.command = flag.Args()
	// The bare client runs in this process, and is to be as fast as it can.
	debug.SetGCPercent(800)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context) error {
	if len(o.command) == 0 || o.rounds < 1 {
		return fmt.Errorf("give the controller's command line after the flags, and at least one round")
	}
	if o.churn > 0 {
		return o.runChurn(ctx)
	}
	for text := range strings.SplitSeq(o.cases, ",") {
		mode, number, _ := strings.Cut(text, ":")
		n, err := strconv.Atoi(number)
		if _, known := targets[mode]; err != nil || n < 1 || !known && mode != "peer" && mode != "unrelated" {
			return fmt.Errorf("%q is no case: write for example container:500", text)
		}
		fmt.Printf("\n== %s, %d workloads\n", mode, n)
		if err := o.measure(ctx, mode, n); err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
	}
	return nil
}

// measure gives each case an API server of its own.
func (o options) measure(ctx context.Context, mode string, n int) error {
	r, stop, err := startRig(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if mode == "peer" {
		return o.measurePeer(ctx, r, n)
	}
	if err := r.Install(ctx); err != nil {
		return err
	}
	if mode == "unrelated" {
		return o.measureUnrelated(ctx, r, n)
	}
	if err := o.measureBoundaries(ctx, r, mode, n); err != nil {
		return err
	}
	return o.measureRest(ctx, r)
}
