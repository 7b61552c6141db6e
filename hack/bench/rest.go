package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// measureRest watches a controller that has nothing to do.
func (o options) measureRest(ctx context.Context, r *rig) error {
	if o.rest == 0 {
		return nil
	}
	started := time.Now()
	before, beforeErr := cpuTime(r.controller.Pid())
	waitErr := r.awaitTime(ctx, started.Add(o.rest))
	after, afterErr := cpuTime(r.controller.Pid())
	resident, _, memoryErr := memory(r.controller.Pid())
	if err := errors.Join(beforeErr, waitErr, afterErr, memoryErr); err != nil {
		return err
	}
	fmt.Printf("%v at rest: %d requests but watches, %.3f%% of a core, then %.1f MiB\n",
		o.rest, len(r.audit.take()), 100*float64(after-before)/float64(time.Since(started)), resident)
	return r.measureScrapes()
}

// measureScrapes asks for the metrics as Prometheus would. They grow with the fleet.
func (r *rig) measureScrapes() error {
	const scrapes = 5
	before, err := cpuTime(r.controller.Pid())
	for range scrapes {
		_, scrapeErr := r.scrape()
		err = errors.Join(err, scrapeErr)
	}
	after, afterErr := cpuTime(r.controller.Pid())
	_, peak, memoryErr := memory(r.controller.Pid())
	if err := errors.Join(err, afterErr, memoryErr); err != nil {
		return err
	}
	fmt.Printf("a scrape: %v of CPU time, and at most %.1f MiB\n", ((after - before) / scrapes).Round(time.Millisecond), peak)
	return nil
}

// measureUnrelated compares a controller in an empty cluster with one among Deployments that no TDSet scales.
func (o options) measureUnrelated(ctx context.Context, r *rig, n int) error {
	var peaks []float64
	for _, deployments := range []int{0, n} {
		r.stopController()
		if err := r.addDeployments(ctx, deployments); err != nil {
			return err
		}
		if _, err := r.startOurs(ctx, o.command); err != nil {
			return err
		}
		// Each changes once, so that the heap grows as far as it would in time.
		if err := each(ctx, 16, deployments, func(i int) error { return r.scale(ctx, i, ownSize+1) }); err != nil {
			return err
		}
		if _, err := r.awaitSettled(ctx); err != nil {
			return err
		}
		_, peak, err := memory(r.controller.Pid())
		if err != nil {
			return err
		}
		peaks = append(peaks, peak)
	}
	fmt.Printf("memory: at most %.1f MiB with none and %.1f MiB with all, or %.2f KiB for each\n", peaks[0], peaks[1], (peaks[1]-peaks[0])*1024/float64(n))
	return nil
}
