package scopes

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/app/clients"
	"schedule.rs/tdset-controller/internal/app/options"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/observe/inspector"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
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
		return !slices.ContainsFunc(keepers, isUntried) && len(keepers.current()) > 0, nil
	})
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

// ClusterTDSets is for the metrics.
func (keepers Keepers) ClusterTDSets() (all []*schedulev1.ClusterTDSet) {
	for _, s := range keepers.current() {
		if s.ClusterTDSets != nil {
			all = append(all, s.ClusterTDSets.All()...)
		}
	}
	return all
}

// Inspected is for the inspector.
func (keepers Keepers) Inspected() (inspected []inspector.Scope) {
	for _, s := range keepers.current() {
		inspected = append(inspected, inspector.Scope{Informers: s.Informers.All(), Schedule: s.schedule})
	}
	return inspected
}

// schedule takes a name with no namespace for a ClusterTDSet's.
func (s *Scope) schedule(name cache.ObjectName) *schedule.Schedule {
	if name.Namespace == "" && s.ClusterTDSets != nil {
		return s.ClusterTDSets.Schedule(name)
	}
	return s.Policies.Schedule(name)
}
