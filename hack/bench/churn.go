package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
)

// alive is how many generations of objects exist at a time. Names never recur,
// so anything that is kept for a deleted object shows as growth.
const alive = 20

func (o options) runChurn(ctx context.Context) error {
	r, stop, err := startRig(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if err := errors.Join(r.setCalendar(ctx, ""), r.StartWorkloads(ctx)); err != nil {
		return err
	}
	if _, err := r.startOurs(ctx, o.command); err != nil {
		return err
	}
	custom, err := versioned.NewForConfig(r.Config)
	if err != nil {
		return err
	}
	if _, err := r.create(ctx, "schedule.rs", "tdsets", tdset("selector", "all")); err != nil {
		return err
	}

	const samples = 10
	started, generation := time.Now(), 0
	for sample := range samples + 1 {
		waitErr := r.await(ctx, time.Second, func() bool {
			generation++
			err = errors.Join(err, r.turnOver(ctx, custom, generation))
			return err != nil || time.Since(started) >= o.churn*time.Duration(sample)/samples
		})
		if err = errors.Join(err, waitErr); err == nil {
			fmt.Printf("%v, %d generations: ", time.Since(started).Round(time.Second), generation)
			err = r.printVitals()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// turnOver makes one of each kind of object with a boundary ahead, and deletes the oldest.
func (r *rig) turnOver(ctx context.Context, custom versioned.Interface, generation int) error {
	name, errs := nameOf(generation), make([]error, 4)
	overridden := func(manifest string) string {
		return fmt.Sprintf("%s, override: {replica: 0, until: %q}}}", manifest[:len(manifest)-2], time.Now().Add(5*time.Second).Format(time.RFC3339))
	}
	_, errs[0] = r.create(ctx, "apps", "deployments", deployment(name, ""))
	_, errs[1] = r.create(ctx, "schedule.rs", "tdsets", overridden(tdset("target", name)))
	_, errs[2] = r.create(ctx, "schedule.rs", "tdsets", overridden(tdset("container", name+"-own")))
	_, errs[3] = r.create(ctx, "christianb93.github.com", "books", fmt.Sprintf("{apiVersion: christianb93.github.com/v1, kind: Book, metadata: {name: %s}, spec: {title: T, author: A, replicas: 0}}", name))
	if old, now := nameOf(generation-alive), (metav1.DeleteOptions{}); generation > alive {
		errs = append(errs, custom.ScheduleV1().TDSets(namespace).Delete(ctx, old, now), custom.ScheduleV1().TDSets(namespace).Delete(ctx, old+"-own", now),
			custom.BookV1().Books(namespace).Delete(ctx, old, now), r.Kube.AppsV1().Deployments(namespace).Delete(ctx, old, now))
	}
	return errors.Join(errs...)
}

func (r *rig) printVitals() error {
	metrics, err := r.scrape()
	// The next collection's goal follows the live heap, where the heap itself swings.
	fmt.Printf("%s\n", regexp.MustCompile(`(?m)^(go_goroutines|go_memstats_next_gc_bytes|process_resident_memory_bytes) .*`).FindAll(metrics, -1))
	return err
}
