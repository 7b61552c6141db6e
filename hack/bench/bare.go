package main

import (
	"context"
	"fmt"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// write takes one Deployment to a size.
type write func(ctx context.Context, name string, size int32) error

func (r *rig) scale(ctx context.Context, name string, size int32) error {
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: namespace}, Spec: autoscalingv1.ScaleSpec{Replicas: size}}
	_, err := r.account.AppsV1().Deployments(namespace).UpdateScale(ctx, name, scale, metav1.UpdateOptions{})
	return err
}

// patchWithNote is the least that can store a record together with the size.
func (r *rig) patchWithNote(ctx context.Context, name string, size int32) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"note":"%d"}},"spec":{"replicas":%[1]d}}`, size)
	_, err := r.account.AppsV1().Deployments(namespace).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// bareClient returns the median time to write to all Deployments, at the best concurrency.
func (r *rig) bareClient(ctx context.Context, title string, send write, n, rounds int) (time.Duration, error) {
	size := int32(100)
	sweep := func(atATime, n int, to int32) (time.Duration, error) {
		r.audit.take()
		started := time.Now()
		err := each(ctx, atATime, n, func(i int) error { return send(ctx, nameOf(i), to) })
		var requests []request
		if err == nil {
			// The log is written just after the answer.
			err = r.await(ctx, 10*time.Millisecond, func() bool { requests = append(requests, r.audit.take()...); return len(requests) >= n })
		}
		_, _, last := scaleWrites(requests)
		return last.Sub(started), err
	}
	best, least := 0, time.Hour
	for _, atATime := range []int{16, 4, 64, 128} {
		size++
		took, err := sweep(atATime, min(n, 500), size)
		if err != nil {
			return 0, err
		} else if took < least {
			best, least = atATime, took
		}
	}
	var times []time.Duration
	for round := range rounds {
		// The last round leaves them at 2, where they began.
		took, err := sweep(best, n, int32(1+rounds-round))
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	fmt.Printf("%s, %d at a time: %v of %v\n", title, best, median(times), rounded(times))
	return median(times), nil
}

// watchingClient adds what no controller can do without: a watch on the
// Deployments and, for those that it does not own, a note of their size.
func (r *rig) watchingClient(ctx context.Context, mode string, n, rounds int) error {
	deployments := r.account.AppsV1().Deployments(namespace)
	list, err := deployments.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	watch, err := deployments.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	if err != nil {
		return err
	}
	defer watch.Stop()
	go func() {
		for open := true; open; {
			_, open = <-watch.ResultChan()
		}
	}()
	if mode == "container" {
		_, err = r.bareClient(ctx, "bare client with a watch", r.scale, n, rounds)
	} else {
		_, err = r.bareClient(ctx, "bare client with a watch and an annotation", r.patchWithNote, n, rounds)
	}
	return err
}
