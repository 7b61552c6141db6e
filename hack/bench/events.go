package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// measureEvents measures the CPU time for one workload's status event: among 100 under one
// selector, among n, under 20 selectors, and under a schedule of 200 windows with leadTime.
func (o options) measureEvents(ctx context.Context, r *rig, n int) error {
	const plain = `selector: {}, defaultReplica: 1`
	var windows []string
	for i := range 200 {
		windows = append(windows, fmt.Sprintf(`{daysOfMonth: [%d], startTime: "%02d:00", endTime: "%02[2]d:30", replica: 1}`, i%31+1, i%24))
	}
	intricate := `selector: {}, defaultReplica: 0, leadTime: 24h, schedulingConfig: [` + strings.Join(windows, ", ") + `]`

	for _, c := range []struct {
		title, spec          string
		workloads, selectors int
	}{{"one selector", plain, 100, 1}, {"20 selectors", plain, 100, 20}, {"200 windows", intricate, 100, 1}, {"one selector", plain, n, 1}} {
		r.stopController()
		_, err := r.Kubectl(ctx, "", "delete", "tdsets", "--all")
		err = errors.Join(err, r.Kube.AppsV1().Deployments(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}), r.addDeployments(ctx, c.workloads))
		for i := range c.selectors {
			_, createErr := r.create(ctx, "schedule.rs", "tdsets", tdsetWith(nameOf(i), c.spec))
			err = errors.Join(err, createErr)
		}
		if err != nil {
			return err
		}
		if _, err := r.startOurs(ctx, o.command, "--finalizer=false"); err != nil {
			return err
		}
		each, err := r.cpuForEachEvent(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("%d workloads, %s: %.2f ms of CPU time for each event\n", c.workloads, c.title, each.Seconds()*1000)
	}
	return nil
}

// cpuForEachEvent turns the pods of 100 Deployments ready, ten a second, which is too slow for events to merge in a queue.
func (r *rig) cpuForEachEvent(ctx context.Context) (time.Duration, error) {
	const events = 100
	if _, err := r.awaitSettled(ctx); err != nil {
		return 0, err
	}
	before, err := cpuTime(r.controller.Pid())
	sent := 0
	waitErr := r.await(ctx, 100*time.Millisecond, func() bool {
		_, patchErr := r.Kube.AppsV1().Deployments(namespace).Patch(ctx, nameOf(sent), types.MergePatchType, []byte(`{"status":{"replicas":1,"readyReplicas":1}}`), metav1.PatchOptions{}, "status")
		sent, err = sent+1, errors.Join(err, patchErr)
		return err != nil || sent == events
	})
	_, settleErr := r.awaitSettled(ctx)
	after, afterErr := cpuTime(r.controller.Pid())
	return (after - before) / events, errors.Join(err, waitErr, settleErr, afterErr)
}
