package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// race has the bare client, the watching client and the controller take turns,
// so that they meet the same objects, and the machine in the same mood.
type race struct {
	options
	*rig
	mode       string
	n, atATime int
	// size is what the schedule now gives.
	size int32
	// settling is how long the controller took to write every status.
	settling time.Duration

	bare, watching, ours rounds
	restarts             []time.Duration
	peak                 float64
}

func (o options) measureBoundaries(ctx context.Context, r *rig, mode string, n int) error {
	c := &race{options: o, rig: r, mode: mode, n: n, size: ownSize}
	if err := c.prepare(ctx); err != nil {
		return err
	}
	for range o.rounds {
		for _, step := range []func(context.Context) error{c.runClients, c.restart, c.crossBoundary} {
			if err := step(ctx); err != nil {
				return err
			}
		}
	}
	c.bare.print(fmt.Sprintf("bare client, %d at a time", c.atATime), n, c.bare)
	c.watching.print("watching client", n, c.bare)
	c.ours.print("controller", n, c.bare)
	fmt.Printf("restart: no write, ready in %v at the latest\n", slices.Max(c.restarts).Round(time.Millisecond))
	fmt.Printf("memory: at most %.1f MiB\n", c.peak)
	return nil
}

// prepare makes the objects, and lets the controller settle them.
func (c *race) prepare(ctx context.Context) (err error) {
	if err := errors.Join(c.setCalendar(ctx, ""), c.populate(ctx, c.mode, c.n)); err != nil {
		return err
	}
	if c.atATime, err = c.bestConcurrency(ctx, c.n); err != nil {
		return err
	}
	if _, err := c.sweep(ctx, c.scale, c.atATime, min(c.n, 500), c.size); err != nil {
		return err
	}
	started := time.Now()
	_, _, err = c.startAndSettle(ctx)
	c.settling = time.Since(started)
	return err
}

// runClients takes the Deployments away from their size and back, while no controller could undo it.
func (c *race) runClients(ctx context.Context) error {
	c.stopController()
	// After a long wait the connection is closed, and the handshake is not the limit that we look for.
	if _, err := c.account.AppsV1().Deployments(namespace).Get(ctx, nameOf(0), metav1.GetOptions{}); err != nil {
		return err
	}
	bare, err := c.sweep(ctx, c.scale, c.atATime, c.n, c.size+10)
	if err != nil {
		return err
	}
	watching, err := c.watchingSweep(ctx, c.mode, c.atATime, c.n, c.size)
	c.bare, c.watching = append(c.bare, bare), append(c.watching, watching)
	return err
}

func (c *race) restart(ctx context.Context) error {
	took, requests, err := c.startAndSettle(ctx)
	if writes := writesByKind(requests); err == nil && len(writes) > 0 {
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
	c.ours, c.peak = append(c.ours, round{late: last.Sub(boundary), cost: spent}), max(c.peak, peak)
	if len(c.ours) == c.rounds {
		fmt.Printf("writes at a boundary: %v, the last %v after it\n", writesByKind(requests), requests[len(requests)-1].StageTimestamp.Sub(boundary).Round(time.Millisecond))
	}
	return nil
}

// announceBoundary puts one into the Calendar, far enough ahead for every status to tell of it.
func (c *race) announceBoundary(ctx context.Context) (time.Time, error) {
	for {
		started := time.Now()
		boundary := started.Add(c.idle + c.settling*5/4 + 3*time.Second).Truncate(time.Second)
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
		if c.settling = time.Since(started); err != nil || time.Until(boundary) > c.idle+time.Second/2 {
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
