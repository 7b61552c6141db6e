package clustertdset

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// This file answers from the caches, for event handlers and for other packages.

// All returns the cached ClusterTDSets.
func (r *Reconciler) All() []*schedulev1.ClusterTDSet {
	// A lister cannot fail to list.
	all, _ := r.lister.List(labels.Everything())
	return all
}

// Names returns the name of each ClusterTDSet.
func (r *Reconciler) Names() (names []string) {
	for _, ctds := range r.All() {
		names = append(names, ctds.Name)
	}
	return names
}

// Keys returns the queue's key for each ClusterTDSet.
func (r *Reconciler) Keys() (keys []cache.ObjectName) {
	for _, ctds := range r.All() {
		keys = append(keys, cache.MetaObjectToName(ctds))
	}
	return keys
}

// KeysForTDSet returns the ClusterTDSet of a TDSet's name. An owner reference would miss a conflict, and an orphan.
func (r *Reconciler) KeysForTDSet(tds metav1.Object) []cache.ObjectName {
	if _, err := r.lister.Get(tds.GetName()); err != nil {
		return nil
	}
	return []cache.ObjectName{{Name: tds.GetName()}}
}

// Schedule returns a ClusterTDSet's schedule, or nil if it is missing or invalid.
func (r *Reconciler) Schedule(name cache.ObjectName) *schedule.Schedule {
	ctds, found := r.clusterTDSets.Get(name)
	if !found {
		return nil
	}
	spec := &Template(ctds).Spec
	calendars, _ := r.policies.Calendars.For(spec)
	rules, _ := schedule.Parse(spec, calendars)
	return rules
}

// sortedNamespaces has an order, so that the messages in status do not change by chance.
func (r *Reconciler) sortedNamespaces() []*corev1.Namespace {
	all, _ := r.namespaces.List(labels.Everything())
	slices.SortFunc(all, func(a, b *corev1.Namespace) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// OnlyStatusWritten reports whether an update is just our own status coming back.
func OnlyStatusWritten(old, ctds *schedulev1.ClusterTDSet) bool {
	return old.UID == ctds.UID && old.Generation == ctds.Generation && ctds.Status.ObservedGeneration == ctds.Generation
}

// SameSelection reports whether an update of a namespace leaves alone all that Selects reads.
func SameSelection(old, namespace *corev1.Namespace) bool {
	return old.UID == namespace.UID && maps.Equal(old.Labels, namespace.Labels) && old.DeletionTimestamp.Equal(namespace.DeletionTimestamp)
}

// NotEdited reports whether an update of a TDSet has nothing that must be put back at once.
func NotEdited(old, tds *schedulev1.TDSet) bool {
	return old.UID == tds.UID && old.Generation == tds.Generation && reflect.DeepEqual(old.OwnerReferences, tds.OwnerReferences)
}
