package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/testenv"
)

// show prints each change of a Deployment's size until the demo ends. It reads
// the Deployments themselves, so it shows what happened, not what was reported.
func show(ctx context.Context, cluster *testenv.Cluster, controller *testenv.Process, length time.Duration) error {
	var scaled atomic.Bool
	say := func(d *appsv1.Deployment, format string, args ...any) {
		fmt.Printf("%s  %-24s %s\n", time.Now().UTC().Format("15:04:05.000Z"), d.Name, fmt.Sprintf(format, args...))
	}
	deployments := appsinformers.NewTypedDeploymentInformer(cluster.Kube, namespace, 0, nil)
	_, err := deployments.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*appsv1.Deployment]{
		AddFunc: func(d *appsv1.Deployment) {
			say(d, "created at size %d", *d.Spec.Replicas)
			if isReady(d) {
				say(d, "%d of %[1]d pods ready", *d.Spec.Replicas)
			}
		},
		UpdateFunc: func(old, d *appsv1.Deployment) {
			if *old.Spec.Replicas != *d.Spec.Replicas {
				say(d, "scaled from %d to %d", *old.Spec.Replicas, *d.Spec.Replicas)
				scaled.Store(true)
			}
			if isReady(d) && !isReady(old) {
				say(d, "%d of %[1]d pods ready", *d.Spec.Replicas)
			}
		},
	})
	if err != nil {
		return err
	}
	watching, stopWatching := context.WithCancel(ctx)
	go deployments.RunWithContext(watching)
	defer stopWatching()

	var timeUp <-chan time.Time
	if length > 0 {
		timeUp = time.After(length)
	}
	select {
	case <-ctx.Done():
		return nil
	case <-controller.Exited():
		return controller.Err()
	case <-timeUp:
	}
	table, err := cluster.Kubectl(ctx, "", "get", "tds,books", "--namespace", namespace)
	fmt.Printf("\n%s\n", table)
	if err == nil && !scaled.Load() {
		err = errors.New("nothing scaled; the first boundary can be up to 60 seconds away, so give DEMO_SECONDS more than that")
	}
	return err
}

func isReady(d *appsv1.Deployment) bool {
	return d.Status.Replicas == *d.Spec.Replicas && d.Status.ReadyReplicas == *d.Spec.Replicas
}
