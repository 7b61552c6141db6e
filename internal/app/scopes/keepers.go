package scopes

import (
	"context"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/observe/inspector"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
)

// Keepers has one Keeper for each --namespace.
type Keepers []*Keeper

// Keep keeps each namespace's caches until ctx ends. It returns when each has filled them or been refused.
func Keep(ctx context.Context, cluster *clients.Cluster, opts options.Options) (Keepers, error) {
	var keepers Keepers
	var settled []chan struct{}
	for _, namespace := range opts.Namespaces {
		k := &Keeper{cluster: cluster, namespace: namespace, opts: opts, stopped: ctx.Done(), changed: make(chan struct{})}
		keepers, settled = append(keepers, k), append(settled, k.changed)
		go k.run(ctx)
	}
	for _, changed := range settled {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return keepers, ctx.Err()
}

func (keepers Keepers) current() (scopes []*Scope) {
	for _, k := range keepers {
		if s, _ := k.get(); s != nil {
			scopes = append(scopes, s)
		}
	}
	return scopes
}

// WorkloadCaches is for the webhooks.
func (keepers Keepers) WorkloadCaches() map[string]*workload.Caches {
	caches := map[string]*workload.Caches{}
	for _, s := range keepers.current() {
		caches[s.Informers.Namespace] = s.Workloads
	}
	return caches
}

// TDSetListers is for the metrics.
func (keepers Keepers) TDSetListers() (listers []schedulelisters.TDSetLister) {
	for _, s := range keepers.current() {
		listers = append(listers, s.Informers.TDSets.Lister())
	}
	return listers
}

// Inspected is for the inspector.
func (keepers Keepers) Inspected() (inspected []inspector.Scope) {
	for _, s := range keepers.current() {
		inspected = append(inspected, inspector.Scope{Informers: s.Informers.All(), Schedule: s.Policies.Schedule})
	}
	return inspected
}
