package tdset

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// contenders decides which TDSet holds a workload. Every TDSet works that out
// from the same caches, so they agree without talking to each other.
type contenders struct {
	*Reconciler
	// selectors are those of the namespace, strongest first.
	selectors []selecting
}

type selecting struct {
	tds *schedulev1.TDSet
	labels.Selector
}

func (r *Reconciler) contendersIn(namespace string) contenders {
	c := contenders{Reconciler: r}
	for _, tds := range strongestFirst(r.lookUp(bySelector, namespace)) {
		if selector, err := metav1.LabelSelectorAsSelector(tds.Spec.Selector); err == nil {
			c.selectors = append(c.selectors, selecting{tds, selector})
		}
	}
	return c
}

// strongestFirst leaves out the TDSets that are being deleted.
func strongestFirst(tdsets []*schedulev1.TDSet) []*schedulev1.TDSet {
	tdsets = slices.DeleteFunc(tdsets, func(tds *schedulev1.TDSet) bool { return tds.DeletionTimestamp != nil })
	slices.SortFunc(tdsets, func(a, b *schedulev1.TDSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return tdsets
}

// holderOf returns the TDSet that holds a workload, or nil.
func (c contenders) holderOf(w *workload.Object) *schedulev1.TDSet {
	if _, err := c.hpaOf(w.Ref()); err != nil {
		return nil
	}
	isOwned := len(w.OwnerReferences) > 0
	for _, tds := range strongestFirst(c.lookUp(byTarget, w.Ref().Key())) {
		if tds.Spec.Container != nil && metav1.IsControlledBy(w, tds) || tds.Spec.ScaleTargetRef != nil && !isOwned {
			return tds
		}
	}
	if isOwned || w.Excluded || c.Workloads.Known(w.Kind.GroupKind()) == nil || c.isSelf(w) {
		return nil
	}
	for _, s := range c.selectors {
		if s.Matches(w.Labels) {
			return s.tds
		}
	}
	return nil
}

// conflict says why a TDSet that targets a workload does not hold it.
func (c contenders) conflict(w *workload.Object) error {
	if owner := metav1.GetControllerOf(w); owner != nil {
		cure := "Target that instead."
		if owner.Kind == Kind.Kind {
			cure = "Change the schedule there instead."
		}
		return status.Stalled(status.Conflict, "%v belongs to %s %s. %s", w, owner.Kind, owner.Name, cure)
	}
	if winner := c.holderOf(w); winner != nil {
		return status.Stalled(status.Conflict, "%v is held by TDSet %s. Delete one of the two, or give it another target.", w, winner.Name)
	}
	_, err := c.hpaOf(w.Ref())
	// With no cause, the caches moved on during this pass.
	return cmp.Or(err, status.ErrOutdated)
}

// hpaOf returns a workload's HPA, or nil; or a Stall if that is not ours to change.
func (r *Reconciler) hpaOf(w workload.Ref) (*workload.Object, error) {
	hpas := r.Workloads.HPAs.Targeting(w)
	switch {
	case len(hpas) == 0:
		return nil, nil
	case len(hpas) > 1:
		return nil, status.Stalled(status.Conflict, "The HPAs %s and %s both scale %v. Delete one.", hpas[0].Name, hpas[1].Name, w)
	}
	if owner := metav1.GetControllerOf(hpas[0]); owner != nil {
		return nil, status.Stalled(status.Conflict, "%v, which scales %v, belongs to %s %s. Set the schedule there, or use a plain HPA.", hpas[0], w, owner.Kind, owner.Name)
	}
	return hpas[0], nil
}

// isSelf recognises the controller's Deployment. Asleep, it would wake nothing.
func (r *Reconciler) isSelf(w *workload.Object) bool {
	name := cache.MetaObjectToName(w)
	return w.Kind == workload.Deployment &&
		(name == r.Self || name == cache.NewObjectName("tdset-system", "tdset-controller") || w.Labels.Get("app.kubernetes.io/name") == "tdset-controller")
}
