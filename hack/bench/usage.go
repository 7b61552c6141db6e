package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/util/wait"
)

// cpuTime is what these processes have used together, in steps of 10 ms.
func cpuTime(pids ...int) (used time.Duration, err error) {
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return 0, err
		}
		stat, err := process.Stat()
		if err != nil {
			return 0, err
		}
		used += time.Duration(stat.CPUTime() * float64(time.Second))
	}
	return used, nil
}

// memory returns a process's resident memory in MiB: now, and at its highest.
func memory(pid int) (now, peak float64, err error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, 0, err
	}
	status, err := process.NewStatus()
	return float64(status.VmRSS) / (1 << 20), float64(status.VmHWM) / (1 << 20), err
}

// cost is CPU time: the client's, and that of the API server and etcd together.
type cost struct{ client, server time.Duration }

// meter notes CPU time until stop, which returns how much was used between two
// instants. The second is known only afterwards, from the audit log.
func (r *rig) meter(ctx context.Context, client int) (stop func(from, to time.Time) (cost, error)) {
	var instants []time.Time
	var totals []cost
	var failure error
	sample := func(context.Context) {
		ours, oursErr := cpuTime(client)
		theirs, theirsErr := cpuTime(r.Pids()...)
		instants, totals = append(instants, time.Now()), append(totals, cost{ours, theirs})
		failure = errors.Join(oursErr, theirsErr, failure)
	}
	sample(ctx)
	ctx, cancel := context.WithCancel(ctx)
	var sampling sync.WaitGroup
	sampling.Go(func() { wait.UntilWithContext(ctx, sample, 25*time.Millisecond) })

	return func(from, to time.Time) (cost, error) {
		cancel()
		sampling.Wait()
		sample(ctx)
		first, _ := slices.BinarySearchFunc(instants, from, time.Time.Compare)
		last, _ := slices.BinarySearchFunc(instants, to, time.Time.Compare)
		before, after := totals[max(first-1, 0)], totals[min(last, len(totals)-1)]
		return cost{after.client - before.client, after.server - before.server}, failure
	}
}

// scrape returns the controller's metrics.
func (r *rig) scrape() ([]byte, error) {
	address, found := r.controller.Address("--metrics-bind-address")
	if !found {
		return nil, errors.New("the controller serves no metrics")
	}
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
