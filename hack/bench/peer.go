package main

import (
	"context"
	"fmt"
	"strings"
	"text/template"
	"time"
)

const (
	// peerNotice is over a minute, as kube-green takes a boundary that near for the present.
	peerNotice = 90 * time.Second
	// peerPatience is twice the interval at which the earlier TDSet operator polls.
	peerPatience = 10 * time.Minute
)

// peer is another controller, in our place. It gets one round, as its boundaries may be hours apart.
type peer struct {
	install, template string
	grain             time.Duration
}

func (o options) measurePeer(ctx context.Context, r *rig, n int) error {
	objects, err := template.ParseFiles(o.peer.template)
	if err != nil {
		return err
	}
	if _, err := r.Kubectl(ctx, "", "apply", "--server-side", "--force-conflicts", "-f", o.peer.install); err != nil {
		return err
	}
	if err := r.addDeployments(ctx, n); err != nil {
		return err
	}
	atATime, err := r.bestConcurrency(ctx, n)
	if err != nil {
		return err
	}
	var bare rounds
	for round := range o.rounds {
		// The last round leaves them as they began.
		swept, err := r.sweep(ctx, atATime, n, ownSize+int32(o.rounds-1-round))
		if err != nil {
			return err
		}
		bare = append(bare, swept)
	}
	bare.print(fmt.Sprintf("bare client, %d at a time", atATime), n, bare)

	var given struct {
		Names    []string
		Boundary time.Time
	}
	given.Boundary = time.Now().UTC().Add(peerNotice + o.peer.grain).Truncate(o.peer.grain)
	for i := range n {
		given.Names = append(given.Names, nameOf(i))
	}
	var manifests strings.Builder
	if err := objects.Execute(&manifests, given); err != nil {
		return err
	}
	if _, err := r.Kubectl(ctx, manifests.String(), "create", "-f", "-"); err != nil {
		return err
	}
	if err := r.startController(o.command); err != nil {
		return err
	}
	fmt.Println("waiting for the boundary at", given.Boundary.Format(time.TimeOnly))

	last, err := r.awaitPeer(ctx, given.Boundary, n)
	if err == nil {
		took := last.Sub(given.Boundary)
		fmt.Printf("peer: %v, %.2f times the bare client\n", took.Round(time.Millisecond), float64(took)/float64(bare.lateness()))
	}
	return err
}

// awaitPeer returns when the last of n workloads was scaled. Writes well before
// the boundary do not count, as a peer may mark what it is to scale.
func (r *rig) awaitPeer(ctx context.Context, boundary time.Time, n int) (last time.Time, _ error) {
	var early, due []request
	var unread int64
	written := 0
	err := r.awaitWithin(ctx, time.Until(boundary)+peerPatience, time.Second, func() bool {
		// Reading the log during the writes would slow them down.
		if before := unread; r.audit.grown() != before {
			unread = r.audit.grown()
			return false
		}
		for _, request := range r.audit.take() {
			if request.RequestReceivedTimestamp.Before(boundary.Add(-2 * time.Second)) {
				early = append(early, request)
			} else {
				due = append(due, request)
			}
		}
		unread = 0
		written, _, last = deploymentWrites(due)
		return written >= n
	})
	if err != nil {
		tooEarly, _, _ := deploymentWrites(early)
		return last, fmt.Errorf("%d of %d were scaled, and %d writes came before the boundary: %w", written, n, tooEarly, err)
	}
	return last, nil
}
