package scopes

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/controller/workload"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
)

// Keepers has one Keeper for each --namespace.
type Keepers []*Keeper

// Keep keeps each namespace's caches until ctx ends. It returns when each has
// been tried and some are full, so that one in trouble holds up no other.
func Keep(ctx context.Context, cluster *clients.Cluster, opts options.Options) (Keepers, error) {
	var keepers Keepers
	for _, namespace := range opts.Namespaces {
		k := &Keeper{cluster: cluster, namespace: namespace, opts: opts, stopped: ctx.Done(), changed: make(chan struct{})}
		keepers = append(keepers, k)
		go k.run(ctx)
	}
	return keepers, wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(context.Context) (bool, error) {
		isUntried := func(k *Keeper) bool { return !k.tried.Load() }
		return !slices.ContainsFunc(keepers, isUntried) && len(keepers.Current()) > 0, nil
	})
}

// Current returns the scopes of this moment.
func (keepers Keepers) Current() (scopes []*Scope) {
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
	for _, s := range keepers.Current() {
		caches[s.Informers.Namespace] = s.Workloads
	}
	return caches
}

// TDSetListers is for the metrics.
func (keepers Keepers) TDSetListers() (listers []schedulelisters.TDSetLister) {
	for _, s := range keepers.Current() {
		listers = append(listers, s.Informers.TDSets.Lister())
	}
	return listers
}

// ClusterTDSets is for the metrics.
func (keepers Keepers) ClusterTDSets() (all []*schedulev1.ClusterTDSet) {
	for _, s := range keepers.Current() {
		if s.ClusterTDSets != nil {
			all = append(all, s.ClusterTDSets.All()...)
		}
	}
	return all
}
