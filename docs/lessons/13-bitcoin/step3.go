package main

import (
	"context"
	"errors"
	"slices"
	"time"
)

// step3 also connects each daemon to all others. This is the whole controller.
func (c *controller) step3(ctx context.Context, n *network) (time.Duration, error) {
	secret, err := c.syncChildren(ctx, n)
	if err != nil {
		return 0, errors.Join(err, c.writeStatus(ctx, n, nil, err))
	}
	nodes := c.observe(ctx, n, secret)
	for _, seen := range nodes {
		connect, drop := planPeers(seen, nodes)
		for _, address := range connect {
			err = errors.Join(err, seen.daemon.connect(ctx, address))
		}
		for _, id := range drop {
			err = errors.Join(err, seen.daemon.disconnect(ctx, id))
		}
	}
	// Status says what was seen, not what was asked for. The next poll shows whether the calls have worked.
	return pollEvery, errors.Join(err, c.writeStatus(ctx, n, nodes, err))
}

// planPeers compares the connections that a daemon has with those that it should have: one to each other pod.
func planPeers(seen node, nodes []node) (connect []string, drop []int32) {
	if seen.err != nil {
		// We do not know what it has.
		return nil, nil
	}
	var kept []string
	for _, c := range seen.connections {
		isToAPod := slices.ContainsFunc(nodes, func(other node) bool { return other.daemon.peerAddress() == c.Address })
		// A daemon lists a connection only after its handshake, so we may have asked for one twice.
		if isToAPod && !slices.Contains(kept, c.Address) {
			kept = append(kept, c.Address)
		} else {
			drop = append(drop, c.ID)
		}
	}
	for _, other := range nodes {
		if address := other.daemon.peerAddress(); other.name != seen.name && other.err == nil && !slices.Contains(kept, address) {
			connect = append(connect, address)
		}
	}
	return connect, drop
}
