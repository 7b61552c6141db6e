package main

import (
	"context"
	"fmt"
	"strings"
	"text/template"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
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
	if _, err := r.Kubectl(ctx, "", "apply", "--server-side", "-f", o.peer.install); err != nil {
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
		swept, err := r.sweep(ctx, r.scale, atATime, n, ownSize+int32(o.rounds-1-round))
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
	given.Boundary = time.Now().UTC().Add(20*time.Second + o.peer.grain).Truncate(o.peer.grain)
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

	// Reading the log during the writes would slow them down.
	var late []request
	var unread int64
	written, last := 0, time.Time{}
	err = wait.PollUntilContextCancel(ctx, time.Second, false, func(context.Context) (bool, error) {
		if before := unread; r.audit.grown() != before {
			unread = r.audit.grown()
			return false, nil
		}
		for _, request := range r.audit.take() {
			if !request.RequestReceivedTimestamp.Before(given.Boundary.Add(-2 * time.Second)) {
				late = append(late, request)
			}
		}
		unread = 0
		written, _, last = scaleWrites(late)
		return written >= n, r.controller.Err()
	})
	if err == nil {
		took := last.Sub(given.Boundary)
		fmt.Printf("peer: %v, %.2f times the bare client\n", took.Round(time.Millisecond), float64(took)/float64(bare.lateness()))
	}
	return err
}
