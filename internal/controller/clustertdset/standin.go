package clustertdset

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Skip this file at a first reading. When a tenant deletes their TDSet, up to two seconds pass until the next exists.
// Its workloads would have no holder then, and wake. So the other reconcilers ask Wanted, and treat its answer as a
// stand-in for the missing TDSet: see policy.StandIn.

// Wanted returns the TDSet that a ClusterTDSet wants under a name, or nil.
func (r *Reconciler) Wanted(name cache.ObjectName) *schedulev1.TDSet {
	ctds, found := r.clusterTDSets.Get(cache.ObjectName{Name: name.Name})
	namespace, err := r.namespaces.Get(name.Namespace)
	if !found || ctds.DeletionTimestamp != nil || err != nil {
		return nil
	}
	valid, _ := r.lastValid(ctds)
	if valid == nil || !Selects(valid.selector, namespace, r.ownNamespace) {
		return nil
	}
	return Child(valid.ctds, name.Namespace)
}

// MissingTDSetsOf returns the TDSets whose stand-in may come or go when a ClusterTDSet changes.
func (r *Reconciler) MissingTDSetsOf(ctds metav1.Object) (keys []cache.ObjectName) {
	for _, namespace := range r.sortedNamespaces() {
		keys = append(keys, r.ifMissing(cache.NewObjectName(namespace.Name, ctds.GetName()))...)
	}
	return keys
}

// MissingTDSetsIn is the same for a namespace that changes.
func (r *Reconciler) MissingTDSetsIn(namespace metav1.Object) (keys []cache.ObjectName) {
	for _, name := range r.Names() {
		keys = append(keys, r.ifMissing(cache.NewObjectName(namespace.GetName(), name))...)
	}
	return keys
}

// ifMissing returns a TDSet if it is missing, along with those that may gain or lose workloads to its stand-in.
func (r *Reconciler) ifMissing(name cache.ObjectName) []cache.ObjectName {
	if !r.policies.IsMissing(name) {
		return nil
	}
	return append(r.policies.WithSelectorIn(name.Namespace), name)
}
