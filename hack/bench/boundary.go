package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// quiet is the least time without requests before a boundary.
const quiet = 2 * time.Second

// race has the bare client, the watching client and the controller take turns,
// so that they meet the same objects, and the machine in the same mood.
type race struct {
	options
	*rig
	mode       string
	n, atATime int
	// size is what the schedule now gives.
	size int32
	// ahead counts the writes to Deployments ahead of the coming boundary.
	ahead int
	// settling is how long the controller took to write every status.
	settling time.Duration

	bare, watching rounds
	// night is the controller's boundaries that lower the size, and morning those that raise it.
	night, morning rounds
	restarts       []time.Duration
	peak           float64
}

func (o options) measureBoundaries(ctx context.Context, r *rig, mode string, n int) error {
	c := &race{options: o, rig: r, mode: mode, n: n, size: ownSize}
	if err := c.prepare(ctx); err != nil {
		return err
	}
	for range o.rounds {
		for _, step := range []func(context.Context) error{c.runClients, c.restart, c.crossBoundary, c.crossBoundary} {
			if err := step(ctx); err != nil {
				return err
			}
		}
	}
	c.bare.print(fmt.Sprintf("bare client, %d at a time", c.atATime), n, c.bare)
	c.watching.print("watching client", n, c.bare)
	c.morning.print("controller, morning", n, c.bare)
	c.night.print("controller, night", n, c.bare)
	fmt.Printf("restart: no write, ready in %v at the latest\n", slices.Max(c.restarts).Round(time.Millisecond))
	fmt.Printf("memory: at most %.1f MiB\n", c.peak)
	return o.measureRest(ctx, r)
}

// measureWithPods is the case selector with the real controller-manager, so that status events arrive meanwhile.
func (o options) measureWithPods(ctx context.Context, r *rig, n int) error {
	if err := r.StartWorkloads(ctx); err != nil {
		return err
	}
	r.hasPods = true
	return o.measureBoundaries(ctx, r, "selector", n)
}

// prepare makes the objects, and lets the controller settle them.
func (c *race) prepare(ctx context.Context) (err error) {
	if err := errors.Join(c.setCalendar(ctx, ""), c.populate(ctx, c.mode, c.n)); err != nil {
		return err
	}
	if c.atATime, err = c.bestConcurrency(ctx, c.n); err != nil {
		return err
	}
	changed := min(c.n, 500)
	if c.mode != "container" {
		// A size that has been held has no field manager, which makes /scale cheaper.
		// Scaling to zero removes the manager too, so the bare client gets the same advantage.
		changed = c.n
		if _, err := c.sweep(ctx, c.atATime, changed, 0); err != nil {
			return err
		}
	}
	swept, err := c.sweep(ctx, c.atATime, changed, c.size)
	if err != nil {
		return err
	}
	started := time.Now()
	_, _, err = c.startAndSettle(ctx)
	c.settling = time.Since(started)
	if isSelector(c.mode) {
		// The first night's records are written ahead of it, and each costs up to three writes through /scale.
		c.settling += 3 * swept.late
	}
	return err
}

// runClients takes the Deployments away from their size and back, while no controller could undo it.
func (c *race) runClients(ctx context.Context) error {
	c.stopController()
	// After a long wait the connection is closed, and the handshake is not the limit that we look for.
	if _, err := c.account.AppsV1().Deployments(c.namespaceOf(0)).Get(ctx, nameOf(0), metav1.GetOptions{}); err != nil {
		return err
	}
	// A boundary comes after seconds of quiet, which cost a virtual machine some speed. So does each client's turn.
	if err := c.awaitTime(ctx, time.Now().Add(quiet)); err != nil {
		return err
	}
	bare, err := c.sweep(ctx, c.atATime, c.n, c.size+1)
	if err != nil {
		return err
	}
	if err := c.awaitTime(ctx, time.Now().Add(quiet)); err != nil {
		return err
	}
	watching, err := c.watchingSweep(ctx, c.atATime, c.n, c.size)
	c.bare, c.watching = append(c.bare, bare), append(c.watching, watching)
	return errors.Join(err, c.awaitPods(ctx))
}

func (c *race) restart(ctx context.Context) error {
	took, requests, err := c.startAndSettle(ctx)
	writes := writesByKind(requests)
	if c.hasPods {
		// The controller may have been stopped before it reported the last ready pods.
		delete(writes, "tdsets/status")
	}
	if err == nil && len(writes) > 0 {
		return fmt.Errorf("a restart wrote %v", writes)
	}
	c.restarts = append(c.restarts, took)
	return err
}

func (c *race) startAndSettle(ctx context.Context) (ready time.Duration, _ []request, err error) {
	if ready, err = c.startOurs(ctx, c.command); err != nil {
		return 0, nil, err
	}
	requests, err := c.awaitSettled(ctx)
	return ready, requests, err
}

func (c *race) crossBoundary(ctx context.Context) error {
	boundary, err := c.announceBoundary(ctx)
	if err != nil {
		return err
	}
	if err := c.awaitTime(ctx, boundary.Add(-300*time.Millisecond)); err != nil {
		return err
	}
	stopMeter := c.meter(ctx, c.controller.Pid())
	var requests []request
	if err = c.awaitTime(ctx, boundary); err == nil {
		requests, err = c.awaitSettled(ctx)
	}
	written, first, last := scaleWrites(requests)
	spent, meterErr := stopMeter(boundary, last)
	_, peak, memoryErr := memory(c.controller.Pid())
	if err := errors.Join(err, meterErr, memoryErr); err != nil {
		return err
	}
	if written != c.n || first.Before(boundary) {
		return fmt.Errorf("%d of %d were scaled, the first %v after the boundary", written, c.n, first.Sub(boundary))
	}
	if all, _, _ := deploymentWrites(requests); c.ahead+all > 2*c.n {
		return fmt.Errorf("%d workloads took %d writes", c.n, c.ahead+all)
	}
	direction, title := &c.morning, "morning"
	if c.size == smallerSize {
		direction, title = &c.night, "night"
	}
	*direction, c.peak = append(*direction, round{late: last.Sub(boundary), cost: spent}), max(c.peak, peak)
	if len(*direction) == c.rounds {
		fmt.Printf("%s: %d writes ahead of it, then %v, the last %v after it\n", title, c.ahead, writesByKind(requests), requests[len(requests)-1].StageTimestamp.Sub(boundary).Round(time.Millisecond))
	}
	return c.awaitPods(ctx)
}

// announceBoundary puts one into the Calendar, far enough ahead for every status to tell of it.
func (c *race) announceBoundary(ctx context.Context) (time.Time, error) {
	for {
		started := time.Now()
		boundary := started.Add(c.idle + c.settling*5/4 + quiet + time.Second).Truncate(time.Second)
		dates := fmt.Sprintf(`{from: %q, to: "2999-01-01T00:00:00Z"}`, boundary.Format(time.RFC3339))
		if c.size == smallerSize {
			dates = fmt.Sprintf(`{from: "2000-01-01T00:00:00Z", to: %q}`, boundary.Format(time.RFC3339))
		}
		c.size = ownSize + smallerSize - c.size
		if err := c.setCalendar(ctx, dates); err != nil {
			return boundary, err
		}
		requests, err := c.awaitSettled(ctx)
		if written, first, _ := scaleWrites(requests); written > 0 && first.Before(boundary) {
			return boundary, fmt.Errorf("a Deployment was scaled %v early", boundary.Sub(first))
		}
		c.ahead, _, _ = deploymentWrites(requests)
		if c.settling = max(time.Since(started), c.settling*3/4); err != nil || time.Until(boundary) > c.idle+time.Second/2 {
			return boundary, err
		}

		// It came too soon to be measured. Let it pass, and set another.
		if err := c.awaitTime(ctx, boundary); err != nil {
			return boundary, err
		}
		if _, err := c.awaitSettled(ctx); err != nil {
			return boundary, err
		}
	}
}
