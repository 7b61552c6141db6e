package workload

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// This file reads from the caches of all kinds: the built-in ones, and those that only the leader watches.

// cacheOf returns the objects of a kind, or why it is not watched.
func (r *Reconciler) cacheOf(namespace string, name schema.GroupKind) (*kindCache, error) {
	for kind, objects := range r.builtIn {
		if kind.GroupKind == name {
			return objects, nil
		}
	}
	return r.Watches.cacheOf(namespace, name)
}

// get returns a workload of any kind, or nil if it is missing or not watched.
func (r *Reconciler) get(ref scaling.Ref) *scaling.Object {
	if objects, err := r.cacheOf(ref.Namespace, ref.GroupKind); err == nil && ref.GroupKind != scaling.HPA.GroupKind {
		return objects.get(ref.Namespace, ref.Name)
	}
	return nil
}

// selected returns the workloads that a selector matches, in no order.
func (r *Reconciler) selected(namespace string, scope scaling.Scope) (selected []*scaling.Object) {
	for _, kind := range scope.Kinds {
		if objects, err := r.cacheOf(namespace, kind); err == nil {
			selected = append(selected, objects.matching(namespace, scope.Selector)...)
		}
	}
	return selected
}

// referringTo returns the objects, such as ScaledObjects, that name a workload.
func (r *Reconciler) referringTo(ref scaling.Ref) (objects []*scaling.Object) {
	for _, kind := range r.Watches.caches(ref.Namespace) {
		objects = append(objects, kind.lookUp(byReferent, ref.String())...)
	}
	slices.SortFunc(objects, func(a, b *scaling.Object) int { return cmp.Compare(a.String(), b.String()) })
	return objects
}

// snapshot is Caches.Snapshot, with what custom kinds add.
func (r *Reconciler) snapshot(ref scaling.Ref, w *scaling.Object, now time.Time) scaling.Snapshot {
	s := r.Snapshot(ref, w, now)
	if w != nil && w.RefersTo != nil && scaling.SelectableKind(w.RefersTo.GroupKind) == nil {
		s = s.WithReferent(r.get(*w.RefersTo))
	}
	s.Scalers = r.scalersOf(ref)
	return s
}

func (r *Reconciler) scalersOf(ref scaling.Ref) []*scaling.Object {
	return slices.DeleteFunc(r.referringTo(ref), func(o *scaling.Object) bool { return !o.ScalesReferent })
}

// CheckAutoscalers returns a Stall if a TDSet's own Deployment is KEDA's, or its HPAs are not ours to change.
func (r *Reconciler) CheckAutoscalers(ref scaling.Ref) error {
	s := scaling.Snapshot{Ref: ref, Autoscalers: r.Autoscalers(ref), Scalers: r.scalersOf(ref)}
	return errors.Join(r.awaitScalers(s), s.CheckAutoscalers())
}

// awaitScalers fails while the cache of a kind that may scale the workload is filling. That takes moments, and at most fillPatience.
func (r *Reconciler) awaitScalers(s scaling.Snapshot) error {
	if _, err := r.Watches.Check(s.Ref.Namespace, scaling.ScaledObject); IsFilling(err) && !errors.Is(err, errNotWatched) {
		return err
	}
	for _, p := range s.Candidates {
		for _, kind := range p.Kinds {
			if p.Deleting || !scaling.RefersToOthers(kind) {
				continue
			}
			if _, err := r.Watches.Check(s.Ref.Namespace, kind); IsFilling(err) {
				return err
			}
		}
	}
	return nil
}

// KeysFor returns the workloads that a TDSet asks for, and those that still have its record.
func (r *Reconciler) KeysFor(tdset cache.ObjectName, scope scaling.Scope) []scaling.Ref {
	keys := sets.New[scaling.Ref]()
	switch {
	case scope.Selector != nil:
		for _, w := range r.selected(tdset.Namespace, scope) {
			keys.Insert(w.Ref())
		}
	case scope.Target.Name != "" && (!scope.OwnsTarget || len(r.Autoscalers(scope.Target)) > 0):
		keys.Insert(scope.Target)
	}
	for _, objects := range slices.AppendSeq(r.Watches.caches(tdset.Namespace), maps.Values(r.builtIn)) {
		for _, o := range objects.lookUp(byRecord, tdset.String()) {
			if o.RecordedBy() == tdset.Name {
				keys.Insert(o.Key())
			}
		}
	}
	return keys.UnsortedList()
}

// KeysForTDSet is KeysFor for an event handler, which may have only the name of a deleted TDSet.
func (r *Reconciler) KeysForTDSet(obj metav1.Object) []scaling.Ref {
	var scope scaling.Scope
	if tds, ok := obj.(*schedulev1.TDSet); ok {
		scope = policy.ScopeOf(tds, r.Policies.Table)
	}
	return r.KeysFor(cache.MetaObjectToName(obj), scope)
}

// KeysForObject returns the workload that an object is or is the HPA of, the one that it names, and those that name it.
func (r *Reconciler) KeysForObject(obj metav1.Object) []scaling.Ref {
	o, ok := obj.(*scaling.Object)
	if !ok {
		return nil
	}
	keys := []scaling.Ref{o.Key()}
	if o.ScalesReferent {
		keys = append(keys, *o.RefersTo)
	}
	for _, other := range r.referringTo(o.Ref()) {
		keys = append(keys, other.Ref())
	}
	return keys
}
