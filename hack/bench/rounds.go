package main

import (
	"fmt"
	"slices"
	"time"
)

// round is one client's go at scaling every Deployment.
type round struct {
	// late is the time until the last write was stored, and cost is up to then.
	late time.Duration
	cost
}

type rounds []round

func (rs rounds) median(of func(round) time.Duration) time.Duration {
	var times []time.Duration
	for _, r := range rs {
		times = append(times, of(r))
	}
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

func (rs rounds) lateness() time.Duration {
	return rs.median(func(r round) time.Duration { return r.late })
}

// cpuWorthTelling is the fewest writes whose CPU time stands out from the clock's steps.
const cpuWorthTelling = 200

func (rs rounds) print(title string, writes int, bare rounds) {
	const precision = 100 * time.Microsecond
	var all []time.Duration
	for _, r := range rs {
		all = append(all, r.late.Round(precision))
	}
	fmt.Printf("%s: %v of %v, %.2f times the bare client\n", title, rs.lateness().Round(precision), all, float64(rs.lateness())/float64(bare.lateness()))
	if writes >= cpuWorthTelling {
		each := func(of func(round) time.Duration) float64 { return rs.median(of).Seconds() * 1000 / float64(writes) }
		fmt.Printf("  CPU time for each write: %.2f ms in the client, %.2f ms in the API server and etcd\n",
			each(func(r round) time.Duration { return r.client }), each(func(r round) time.Duration { return r.server }))
	}
}
