package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// measureStages times how long after the last pod of a stage turns ready the next stage begins. The two stages
// share n Deployments. No controller-manager runs, so the benchmark reports the pods itself, and knows when it did.
func (o options) measureStages(ctx context.Context, r *rig, n int) error {
	first := max(1, n/2)
	err := r.addDeployments(ctx, first+max(1, n-first))
	setPods := func(i int, pods int32) error {
		patch := fmt.Appendf(nil, `{"status":{"replicas":%d,"readyReplicas":%[1]d}}`, pods)
		_, err := r.Kube.AppsV1().Deployments(namespace).Patch(ctx, nameOf(i), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		return err
	}
	err = errors.Join(err, each(ctx, 16, first, func(i int) error {
		_, err := r.Kube.AppsV1().Deployments(namespace).Patch(ctx, nameOf(i), types.MergePatchType, []byte(`{"metadata":{"labels":{"tier":"data"}}}`), metav1.PatchOptions{})
		return err
	}))
	_, createErr := r.create(ctx, "schedule.rs", "tdsets", tdsetWith("all", `selector: {}, kinds: ["*"], stages: [{name: data, selector: {matchLabels: {tier: data}}, timeout: 1h}]`))
	_, startErr := r.startOurs(ctx, o.command)
	if err := errors.Join(err, createErr, startErr); err != nil {
		return err
	}
	setCount := func(count string, wantWrites int) error {
		_, err := r.Kubectl(ctx, "", "patch", "tdset", "all", "--type=merge", "-p", `{"spec":{"defaultReplica":`+count+`}}`)
		requests, settleErr := r.awaitSettled(ctx)
		if written, _, _ := scaleWrites(requests); written != wantWrites {
			err = errors.Join(err, fmt.Errorf("at the count %s, %d were scaled and not %d", count, written, wantWrites))
		}
		return errors.Join(err, settleErr)
	}

	var begins, ends []time.Duration
	for range o.rounds {
		err := errors.Join(each(ctx, 16, first, func(i int) error { return setPods(i, 0) }), setCount("0", first+max(1, n-first)), setCount("null", first))
		// The others turn ready just before the last, as they would in a cluster.
		err = errors.Join(err, each(ctx, 16, first-1, func(i int) error { return setPods(i, ownSize) }))
		ready := time.Now()
		err = errors.Join(err, setPods(first-1, ownSize))
		requests, settleErr := r.awaitSettled(ctx)
		written, began, ended := scaleWrites(requests)
		if err := errors.Join(err, settleErr); err != nil {
			return err
		} else if written != max(1, n-first) || began.Before(ready) {
			return fmt.Errorf("%d were scaled, the first %v after the stage before was ready", written, began.Sub(ready))
		}
		begins, ends = append(begins, began.Sub(ready)), append(ends, ended.Sub(ready))
	}
	slices.Sort(begins)
	slices.Sort(ends)
	fmt.Printf("the next stage begins after %v in the median and %v at most, and its last write is after %v in the median\n",
		begins[len(begins)/2].Round(time.Millisecond), slices.Max(begins).Round(time.Millisecond), ends[len(ends)/2].Round(time.Millisecond))
	return nil
}
