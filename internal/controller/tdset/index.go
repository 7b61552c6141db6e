package tdset

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/owned"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// An index answers "which TDSets care about this object?" without a search.
const (
	byTarget   = "target"
	bySelector = "selector"
	byCalendar = "calendar"
)

var indexers = cache.TypedIndexers[*schedulev1.TDSet]{
	byTarget: func(tds *schedulev1.TDSet) ([]string, error) {
		if tds.Spec.Selector != nil {
			return nil, nil
		}
		return []string{targetOf(tds).Key()}, nil
	},
	bySelector: func(tds *schedulev1.TDSet) ([]string, error) {
		if tds.Spec.Selector == nil {
			return nil, nil
		}
		return []string{tds.Namespace}, nil
	},
	byCalendar: func(tds *schedulev1.TDSet) (names []string, _ error) {
		for _, e := range tds.Spec.Exceptions {
			if e.Calendar != "" {
				names = append(names, e.Calendar)
			}
		}
		return names, nil
	},
}

// targetOf names the one workload of a TDSet that has no selector.
func targetOf(tds *schedulev1.TDSet) workload.Ref {
	if ref := tds.Spec.ScaleTargetRef; ref != nil {
		return workload.RefTo(tds.Namespace, ref.APIVersion, ref.Kind, ref.Name)
	}
	return workload.Ref{GroupKind: workload.Deployment.GroupKind(), Namespace: tds.Namespace, Name: owned.DeploymentName(tds.Name)}
}

// ForCalendar returns the TDSets that name a Calendar.
func (r *Reconciler) ForCalendar(calendar metav1.Object) []cache.ObjectName {
	return namesOf(r.lookUp(byCalendar, calendar.GetName()))
}

// ForWorkload returns the TDSets that target or hold a workload or an HPA, and
// those with a selector in its namespace. One that holds it may be gone: its
// reconcile then gives the size back.
func (r *Reconciler) ForWorkload(obj metav1.Object) []cache.ObjectName {
	names := namesOf(r.lookUp(bySelector, obj.GetNamespace()))
	o, ok := obj.(*workload.Object)
	if !ok {
		return names
	}
	ref := o.Ref()
	if o.Target != nil {
		ref = *o.Target
	}
	if holder := o.Holder(); holder != "" {
		names = append(names, cache.NewObjectName(o.Namespace, holder))
	}
	return append(names, namesOf(r.lookUp(byTarget, ref.Key()))...)
}

// ForTDSet returns a TDSet, and those that may win or lose a workload by its change.
func (r *Reconciler) ForTDSet(obj metav1.Object) []cache.ObjectName {
	names := append(namesOf(r.lookUp(bySelector, obj.GetNamespace())), cache.MetaObjectToName(obj))
	if tds, ok := obj.(*schedulev1.TDSet); ok && tds.Spec.Selector == nil {
		return slices.Concat(names, namesOf(r.lookUp(byTarget, targetOf(tds).Key())))
	}
	return names
}

func (r *Reconciler) lookUp(index, value string) []*schedulev1.TDSet {
	// The only error is an unknown index.
	tdsets, _ := r.index.ByTypedIndex(index, value)
	return tdsets
}

func namesOf(tdsets []*schedulev1.TDSet) []cache.ObjectName {
	names := make([]cache.ObjectName, len(tdsets))
	for i, tds := range tdsets {
		names[i] = cache.MetaObjectToName(tds)
	}
	return names
}

// OnlyStatusWritten reports whether an update is just a reconcile's own report
// coming back, which calls for no further one.
func OnlyStatusWritten(old, tds *schedulev1.TDSet) bool {
	return old.UID == tds.UID && old.Generation == tds.Generation && tds.Status.ObservedGeneration == tds.Generation &&
		slices.Equal(old.Finalizers, tds.Finalizers)
}
