package tdset

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/status"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Foresee warns of what a TDSet that is not stored yet would meet in the cluster.
// It changes nothing, and starts no informer.
func (r *Reconciler) Foresee(ctx context.Context, tds *schedulev1.TDSet) (warnings []string) {
	contenders := r.contendersIn(tds.Namespace)
	heldByAnother := func(field string, w *workload.Object) bool {
		holder := contenders.holderOf(w)
		if holder != nil && holder.Name != tds.Name {
			warnings = append(warnings, fmt.Sprintf("%s: %v is held by TDSet %s, and only one of the two can scale it", field, w, holder.Name))
		}
		return holder != nil
	}

	if ref := tds.Spec.ScaleTargetRef; ref != nil {
		w, err := r.Workloads.Peek(ctx, schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), targetOf(tds))
		if w == nil && err == nil {
			return []string{fmt.Sprintf("spec.scaleTargetRef: there is no %v in this namespace yet", targetOf(tds))}
		} else if w != nil && !heldByAnother("spec.scaleTargetRef", w) {
			err = contenders.conflict(w)
		}
		if stall, ok := errors.AsType[*status.Stall](err); ok {
			warnings = append(warnings, "spec.scaleTargetRef: "+stall.Message)
		}
	} else if selector, err := metav1.LabelSelectorAsSelector(tds.Spec.Selector); err == nil && tds.Spec.Selector != nil {
		const listed = 3
		for _, w := range append(r.Workloads.Deployments.InNamespace(tds.Namespace), r.Workloads.StatefulSets.InNamespace(tds.Namespace)...) {
			if len(warnings) < listed && selector.Matches(w.Labels) {
				heldByAnother("spec.selector", w)
			}
		}
	}
	return warnings
}
