package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/container"
	"schedule.rs/tdset-controller/internal/informers"
)

// targets has what a TDSet of each mode scales; NAME is its workload's.
var targets = map[string]string{
	"container": `container: {image: "shop:1", port: 8000}`,
	"target":    `scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}`,
	"selector":  `selector: {}`,
}

func nameOf(i int) string { return fmt.Sprint("shop-", i) }

// tdset names the Calendar bench, so that one write sets the next boundary for all.
func tdset(mode, name string) string {
	return fmt.Sprintf(`{apiVersion: schedule.rs/v1, kind: TDSet, metadata: {name: %s}, spec: {%s, defaultReplica: 2, exceptions: [{calendar: bench, replica: 1}]}}`,
		name, strings.ReplaceAll(targets[mode], "NAME", name))
}

// deployment is what a TDSet with a container would make, in every mode.
func deployment(name, owners string) string {
	pods, _ := json.Marshal(container.PodLabels(name))
	own := string(pods)
	if owners != "" {
		key, value, _ := strings.Cut(informers.Managed.String(), "=")
		own = fmt.Sprintf("{%s: %s, %s", key, value, pods[1:])
	}
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, labels: %s, ownerReferences: [%s]}, spec: {replicas: 2, selector: {matchLabels: %s},
		template: {metadata: {labels: %[4]s}, spec: {containers: [{name: %[1]s, image: "shop:1", imagePullPolicy: IfNotPresent, ports: [{name: tdset, containerPort: 8000}]}]}}}}`, name, own, owners, pods)
}

func (o options) measure(ctx context.Context, mode string, n int) error {
	r, stop, err := startRig(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if mode == "peer" {
		return o.measurePeer(ctx, r, n)
	}
	if err := r.Install(ctx); err != nil {
		return err
	}
	if err := r.setCalendar(ctx, ""); err != nil {
		return err
	}
	if err := r.populate(ctx, mode, n); err != nil {
		return err
	}
	bare, err := r.bareClient(ctx, "bare client", r.scale, n, o.rounds)
	if err == nil {
		err = r.watchingClient(ctx, mode, n, o.rounds)
	}
	if err != nil {
		return err
	}
	if err := o.addTDSets(ctx, r, mode, n); err != nil {
		return err
	}
	if err := o.crossBoundaries(ctx, r, mode, n, bare); err != nil {
		return err
	}
	if mode != "container" {
		return nil
	}
	return o.restAndRestart(ctx, r, n)
}

// populate makes the Deployments and, where they need owners, the TDSets.
func (r *rig) populate(ctx context.Context, mode string, n int) error {
	return each(ctx, 16, n, func(i int) error {
		owner := ""
		if mode == "container" {
			stored, err := r.create(ctx, "schedule.rs", "tdsets", tdset(mode, nameOf(i)))
			var tds metav1.PartialObjectMetadata
			if err != nil || json.Unmarshal(stored, &tds) != nil {
				return fmt.Errorf("creating a TDSet: %w", err)
			}
			owner = fmt.Sprintf("{apiVersion: schedule.rs/v1, kind: TDSet, name: %s, uid: %s, controller: true}", tds.Name, tds.UID)
		}
		_, err := r.create(ctx, "apps", "deployments", deployment(nameOf(i), owner))
		return err
	})
}

func (o options) addTDSets(ctx context.Context, r *rig, mode string, n int) error {
	if _, err := r.startOurs(ctx, o.controller); err != nil || mode == "container" {
		return err
	}
	memory, _, err := r.usage()
	if err != nil {
		return err
	}
	fmt.Printf("memory with these Deployments and no TDSet: %.1f MiB\n", memory)
	if mode == "selector" {
		n = 1
	}
	return each(ctx, 16, n, func(i int) error {
		_, err := r.create(ctx, "schedule.rs", "tdsets", tdset(mode, nameOf(i)))
		return err
	})
}

func (o options) crossBoundaries(ctx context.Context, r *rig, mode string, n int, bare time.Duration) error {
	if _, err := r.awaitQuiet(ctx); err != nil {
		return err
	}
	// Each boundary must leave time for the reports of the one before.
	gap := 5*time.Second + 6*bare
	if mode == "selector" {
		gap = 5*time.Second + 4*bare
	}
	boundaries, dates := []time.Time{}, ""
	for round := range o.rounds + o.rounds%2 {
		boundaries = append(boundaries, time.Now().Add(time.Duration(round+1)*gap-2*bare).Truncate(time.Second))
		if round%2 == 1 {
			dates += fmt.Sprintf("{from: %q, to: %q},", boundaries[round-1].Format(time.RFC3339), boundaries[round].Format(time.RFC3339))
		}
	}
	if o.rounds%2 == 1 {
		dates = strings.Replace(dates, boundaries[o.rounds].Format(time.RFC3339), "2999-01-01T00:00:00Z", 1)
	}
	if err := r.setCalendar(ctx, dates); err != nil {
		return err
	}

	var times, spent []time.Duration
	var requests []request
	for _, boundary := range boundaries[:o.rounds] {
		if _, err := r.awaitQuiet(ctx); err != nil || time.Now().After(boundary) {
			return fmt.Errorf("the controller was still busy at a boundary: %w", cmp.Or(err, errNoGap))
		}
		stopSampling := r.sampleCPU(ctx)
		if err := r.await(ctx, 100*time.Millisecond, func() bool { return time.Now().After(boundary) && r.audit.grown() > 0 }); err != nil {
			return err
		}
		var err error
		if requests, err = r.awaitQuiet(ctx); err != nil {
			return err
		}
		written, first, last := scaleWrites(requests)
		if written != n || first.Before(boundary) {
			return fmt.Errorf("%d of %d were scaled, the first %v after the boundary", written, n, first.Sub(boundary))
		}
		times, spent = append(times, last.Sub(boundary)), append(spent, stopSampling(last))
	}
	fmt.Printf("controller: %v of %v, %.2f times the bare client\n", median(times), rounded(times), float64(median(times))/float64(bare))
	fmt.Printf("its own CPU time until the last write: %v\n", median(spent))
	fmt.Printf("writes at a boundary: %v, the last %v after it\n", writesByKind(requests), requests[len(requests)-1].StageTimestamp.Sub(boundaries[o.rounds-1]).Round(time.Millisecond))
	return nil
}

var errNoGap = errors.New("the time between boundaries is too short for this machine")

// awaitQuiet returns the requests so far, once none has come for 700 ms.
func (r *rig) awaitQuiet(ctx context.Context) ([]request, error) {
	seen := int64(-1)
	err := r.await(ctx, 700*time.Millisecond, func() bool {
		before := seen
		seen = r.audit.grown()
		return seen == before
	})
	return r.audit.take(), err
}

func (r *rig) setCalendar(ctx context.Context, dates string) error {
	_, err := r.Kubectl(ctx, "{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: bench}, spec: {dates: [{from: 2999-06-01}, "+dates+"]}}", "apply", "-f", "-")
	return err
}

func (o options) restAndRestart(ctx context.Context, r *rig, n int) error {
	// Go collects garbage every two minutes even at rest, so a large fleet is watched that long.
	length := time.Second
	if n >= 10_000 {
		length = 2 * time.Minute
	}
	busy, before, err := r.usage()
	if err != nil {
		return err
	}
	started := time.Now()
	if err := r.await(ctx, length/4, func() bool { return time.Since(started) >= length }); err != nil {
		return err
	}
	memory, after, err := r.usage()
	if err != nil {
		return err
	}
	fmt.Printf("memory: %.1f MiB after the boundaries, %.1f MiB after %v of rest\n", busy, memory, length)
	fmt.Printf("at rest: %d requests, %.3f%% of a core\n", len(r.audit.take()), 100*float64(after-before)/float64(time.Since(started)))

	took, err := r.startOurs(ctx, o.controller, "-v=4")
	if err == nil {
		err = r.await(ctx, 200*time.Millisecond, func() bool { return strings.Count(r.controller.Log(), `"Reconciled"`) >= n })
	}
	if err != nil {
		return err
	}
	requests, err := r.awaitQuiet(ctx)
	fmt.Printf("restart: ready in %v, writes: %v\n", took.Round(time.Millisecond), writesByKind(requests))
	return err
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(rounded(times)))[len(times)/2]
}

func rounded(times []time.Duration) (result []time.Duration) {
	for _, t := range times {
		result = append(result, t.Round(100*time.Microsecond))
	}
	return result
}
