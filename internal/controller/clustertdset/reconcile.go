// Package clustertdset reconciles ClusterTDSets. Read it after package book: it has the
// same steps, but its children are TDSets, and how many there are depends on the namespaces.
// It knows nothing of workloads.
package clustertdset

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/kube/alarm"
	"schedule.rs/tdset-controller/internal/kube/events"
	"schedule.rs/tdset-controller/internal/kube/fresh"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/generated/clientset/versioned"
	scheduleinformers "schedule.rs/tdset-controller/pkg/generated/informers/externalversions/schedule/v1"
	schedulelisters "schedule.rs/tdset-controller/pkg/generated/listers/schedule/v1"
)

// Kind names ClusterTDSets in owner references and Events.
var Kind = schedulev1.SchemeGroupVersion.WithKind("ClusterTDSet")

// atATime is how many namespaces are synced at once.
const atATime = 16

// Reconciler reconciles ClusterTDSets.
type Reconciler struct {
	kube          kubernetes.Interface
	custom        versioned.Interface
	clusterTDSets *fresh.Cache[*schedulev1.ClusterTDSet]
	lister        schedulelisters.ClusterTDSetLister
	namespaces    corelisters.NamespaceLister
	// policies has the cache of TDSets and Calendars.
	policies     *policy.Store
	ownNamespace string

	// mu guards these two, which are by the ClusterTDSet's name.
	mu       sync.Mutex
	valid    map[string]*validSpec
	outdated map[string]status.OutdatedCount
}

// New returns a Reconciler for ClusterTDSets. Call it before the informers start.
func New(kube kubernetes.Interface, custom versioned.Interface, informer scheduleinformers.ClusterTDSetInformer,
	namespaces cache.SharedIndexInformer, policies *policy.Store, ownNamespace string) (*Reconciler, error) {
	lister := informer.Lister()
	cached, err := fresh.New(informer.Informer(), func(name cache.ObjectName) (*schedulev1.ClusterTDSet, error) { return lister.Get(name.Name) })
	return &Reconciler{
		kube: kube, custom: custom, clusterTDSets: cached, lister: lister,
		namespaces: corelisters.NewNamespaceLister(namespaces.GetIndexer()), policies: policies, ownNamespace: ownNamespace,
		valid: map[string]*validSpec{}, outdated: map[string]status.OutdatedCount{},
	}, err
}

// Reconcile gives each namespace that a ClusterTDSet selects its TDSet, and takes it from all others.
func (r *Reconciler) Reconcile(ctx context.Context, name cache.ObjectName, now time.Time) (time.Time, error) {
	// 1. Read, from the cache.
	ctds, found := r.clusterTDSets.Get(name)
	if !found || ctds.DeletionTimestamp != nil {
		// The garbage collector deletes the TDSets, and each then gives its workloads their sizes back.
		r.forget(name.Name)
		return time.Time{}, nil
	}

	// 2. Sync each namespace. An invalid spec is not handed on: the last valid one still holds.
	valid, specErr := r.lastValid(ctds)
	namespaces := r.sortedNamespaces()
	results := make([]result, len(namespaces))
	workqueue.ParallelizeUntil(ctx, atATime, len(namespaces), func(i int) {
		switch {
		case valid == nil:
			results[i] = r.observe(ctds, namespaces[i].Name)
		case Selects(valid.selector, namespaces[i], r.ownNamespace):
			results[i] = r.ensure(ctx, valid.ctds, namespaces[i].Name, now)
		default:
			results[i] = r.remove(ctx, ctds, namespaces[i].Name)
		}
	})
	syncErr := errors.Join(specErr, r.failures(name.Name, results))

	// 3. Work out the status, from the schedule and from what the TDSets report.
	var report status.Report
	report.Add(syncErr)
	current := policy.Compile(Template(ctds), r.policies.Calendars, r.policies.Table, now)
	if specErr == nil {
		report.Add(current.Err)
	}
	seen := statusOf(ctds, current, results, report, now)
	seen.Warnings = slices.Concat(seen.Warnings, r.overlaps(ctds, results))

	// 4. Write it, if it has changed. The cache shares its ClusterTDSet, so edit a copy.
	news := eventsOf(results)
	var statusErr error
	if !report.Outdated() && !equality.Semantic.DeepEqual(ctds.Status, seen) {
		changed := ctds.DeepCopy()
		changed.Status = seen
		if statusErr = r.clusterTDSets.Update(ctx, changed, r.custom.ScheduleV1().ClusterTDSets().UpdateStatus); statusErr == nil {
			news.NewStall(ctds.Status.Conditions, seen.Conditions)
		}
	}
	_, eventsErr := news.Send(ctx, r.kube.CoreV1(), Kind, ctds)
	// The TDSets have alarms of their own. That for the next boundary only keeps status.activeRule true.
	wakeAt, retryErr := status.Requeue(syncErr, now, earliest(current.Until, results))
	return wakeAt, errors.Join(retryErr, status.Refusal("write status", statusErr), eventsErr)
}

// failures joins the namespaces' errors. One that says our cache is behind is routine, unless it lasts.
func (r *Reconciler) failures(name string, results []result) error {
	var errs []error
	for _, result := range results {
		errs = append(errs, result.err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	count, err := r.outdated[name].Next(errors.Join(errs...))
	r.outdated[name] = count
	return err
}

func earliest(at time.Time, results []result) time.Time {
	for _, result := range results {
		at = alarm.Earliest(at, result.wakeAt)
	}
	return at
}

func (r *Reconciler) forget(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.valid, name)
	delete(r.outdated, name)
}

// eventsOf gives one Event for each kind of change, however many namespaces have had it.
func eventsOf(results []result) (list events.List) {
	for _, change := range []change{created, updated, deleted} {
		var namespaces []string
		for _, result := range results {
			if result.change == change {
				namespaces = append(namespaces, result.namespace)
			}
		}
		if namespaces != nil {
			list.Normal(string(change), "%s the TDSet in %s", change, abridge(namespaces))
		}
	}
	return list
}
