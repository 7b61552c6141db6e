package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// measureStatus times kubectl tdset status -A over namespaces of 20 sleeping workloads and one TDSet each.
func (o options) measureStatus(ctx context.Context, r *rig, n int) error {
	namespaces := (n + perTeam - 1) / perTeam
	const spec = `{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: nights}, spec: {selector: {}, timeZone: Europe/Berlin, defaultReplica: 0,
		schedulingConfig: [{days: [Mon-Fri], startTime: 8, endTime: 19, release: true}, {days: [Mon-Fri], startTime: 19, endTime: 22, replica: 1}],
		exceptions: [{calendar: bench, replica: 0}]}}`
	if err := r.setCalendar(ctx, fmt.Sprintf(`{from: "2000-01-01T00:00:00Z", to: %q}`, time.Now().Add(24*time.Hour).Format(time.RFC3339))); err != nil {
		return err
	}
	if err := r.addTeams(ctx, n); err != nil {
		return err
	}
	err := each(ctx, 16, namespaces, func(i int) error {
		_, err := r.createIn(ctx, r.namespaceOf(i*perTeam), "schedule.rs", "tdsets", spec)
		return err
	})
	if err != nil {
		return err
	}
	if _, err := r.startOurs(ctx, o.command); err != nil {
		return err
	}
	if _, err := r.awaitSettled(ctx); err != nil {
		return err
	}

	var times []time.Duration
	var requests int
	for range o.rounds {
		started := time.Now()
		out, err := exec.CommandContext(ctx, filepath.Join(filepath.Dir(o.command[0]), "kubectl-tdset"), "status", "-A", "--kubeconfig", r.kubeconfig).CombinedOutput()
		times = append(times, time.Since(started))
		if saved := fmt.Sprintf("Saved now: %d pods", n*int(ownSize)); err != nil || !bytes.Contains(out, []byte(saved)) {
			return fmt.Errorf("the plugin (%w) did not print %q:\n%s", err, saved, out[max(0, len(out)-500):])
		}
		made, err := r.awaitSettled(ctx)
		if err != nil {
			return err
		}
		requests = max(requests, len(made))
	}
	slices.Sort(times)
	fmt.Printf("status -A over %d namespaces: %v in the median, %v at most, with %d requests\n", namespaces, times[len(times)/2].Round(time.Millisecond), slices.Max(times).Round(time.Millisecond), requests)
	return nil
}
