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

const everyCase = "container:1,container:500,container:2000,container:10000,target:1,target:500,target:2000,target:10000," +
	"selector:500,selector:2000,selector:10000,pods:500,throttled:500,hanging:48,events:1000,unrelated:10000,status:100,status:10000," +
	"star:500,cluster:10000,stages:20,stages:2000"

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
		"What to measure: container, target, selector, star, cluster, stages, pods, throttled, hanging, events, unrelated, status or peer, each with a number of workloads.")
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
	boundaries := func(mode string) benchmark {
		return func(ctx context.Context, r *rig, n int) error { return o.measureBoundaries(ctx, r, mode, n) }
	}
	benchmarks := map[string]benchmark{
		"container": boundaries("container"), "target": boundaries("target"), "selector": boundaries("selector"),
		"star": boundaries("star"), "cluster": boundaries("cluster"), "stages": o.measureStages,
		"pods": o.measureWithPods, "throttled": o.measureThrottled, "hanging": o.measureHanging, "events": o.measureEvents,
		"unrelated": o.measureUnrelated, "status": o.measureStatus, "peer": o.measurePeer,
	}
	for text := range strings.SplitSeq(o.cases, ",") {
		name, number, _ := strings.Cut(text, ":")
		n, err := strconv.Atoi(number)
		if err != nil || n < 1 || benchmarks[name] == nil {
			return fmt.Errorf("%q is no case: write for example container:500", text)
		}
		fmt.Printf("\n== %s, %d workloads\n", name, n)
		if err := benchmarks[name].run(ctx, n); err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
	}
	return nil
}

// benchmark measures one case with n workloads.
type benchmark func(ctx context.Context, r *rig, n int) error

// run gives each case an API server of its own.
func (measure benchmark) run(ctx context.Context, n int) error {
	r, stop, err := startRig(ctx)
	if err != nil {
		return err
	}
	defer stop()
	return measure(ctx, r, n)
}
