package main

import (
	"context"
	"errors"
	"os"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// scale sizes the ith Deployment.
func (r *rig) scale(ctx context.Context, i int, size int32) error {
	namespace, name := r.namespaceOf(i), nameOf(i)
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: namespace}, Spec: autoscalingv1.ScaleSpec{Replicas: size}}
	_, err := r.account.AppsV1().Deployments(namespace).UpdateScale(ctx, name, scale, metav1.UpdateOptions{})
	return err
}

// sweep writes to every Deployment.
func (r *rig) sweep(ctx context.Context, atATime, n int, size int32) (round, error) {
	if err := r.awaitPods(ctx); err != nil {
		return round{}, err
	}
	r.audit.take()
	stopMeter := r.meter(ctx, os.Getpid())
	started := time.Now()
	err := each(ctx, atATime, n, func(i int) error { return r.scale(ctx, i, size) })
	spent, meterErr := stopMeter(started, time.Now())
	if err := errors.Join(err, meterErr); err != nil {
		return round{}, err
	}
	// The log is written just after the answer.
	var written int
	var last time.Time
	var requests []request
	err = r.await(ctx, 10*time.Millisecond, func() bool {
		requests = append(requests, r.audit.take()...)
		written, _, last = scaleWrites(requests)
		return written >= n
	})
	return round{late: last.Sub(started), cost: spent}, err
}

// bestConcurrency tries several, and leaves each Deployment at another size than its own.
func (r *rig) bestConcurrency(ctx context.Context, n int) (best int, err error) {
	least := time.Hour
	// The first try also warms the server up, so it is repeated.
	for i, atATime := range []int{16, 4, 16, 64, 128} {
		swept, err := r.sweep(ctx, atATime, min(n, 500), ownSize+1+int32(i%2))
		if err != nil {
			return 0, err
		} else if swept.late < least {
			best, least = atATime, swept.late
		}
	}
	return best, nil
}

// watchingSweep adds what no controller can do without: a watch on the Deployments.
func (r *rig) watchingSweep(ctx context.Context, atATime, n int, size int32) (round, error) {
	deployments := r.account.AppsV1().Deployments(metav1.NamespaceAll)
	list, err := deployments.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return round{}, err
	}
	watch, err := deployments.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	if err != nil {
		return round{}, err
	}
	defer watch.Stop()
	go func() {
		for open := true; open; {
			_, open = <-watch.ResultChan()
		}
	}()
	return r.sweep(ctx, atATime, n, size)
}
