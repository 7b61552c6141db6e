package survey

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// impossibleBudgets returns the disruption budgets that allow an eviction at the
// workloads' own sizes, and none at some count of the coming week.
func (n *namespace) impossibleBudgets(scaled []outlook, week []stretch) (impossible []Budget) {
	for _, budget := range n.budgets {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		// maxUnavailable is rounded up, so what it allows at one size it allows at any.
		if err != nil || budget.Spec.MinAvailable == nil {
			continue
		}
		covers := func(w *subject) bool { return w.podLabels != nil && selector.Matches(labels.Set(w.podLabels)) }
		ours := slices.DeleteFunc(slices.Clone(scaled), func(o outlook) bool { return !covers(o.subject) })
		if len(ours) == 0 {
			continue
		}

		// A budget may cover other workloads too. Those count at their present sizes.
		var others, atFullSize int32
		for _, w := range n.workloads {
			if covers(w) {
				others += w.Workload.Size.Min
			}
		}
		for _, o := range ours {
			others -= o.Workload.Size.Min
			atFullSize += max(o.plan.Size.Own.Min, o.plan.Bounds.Own.Min, slices.Max(o.sizes))
		}
		if blocksDrain(budget, others+atFullSize) {
			continue
		}
		for i, stretch := range week {
			pods := others
			for _, o := range ours {
				pods += o.sizes[i]
			}
			if blocksDrain(budget, pods) {
				impossible = append(impossible, Budget{Name: budget.Name, MinAvailable: budget.Spec.MinAvailable.String(), Pods: pods, Rule: stretch.Rule, From: stretch.from})
				break
			}
		}
	}
	return impossible
}

// blocksDrain reports whether the budget lets none of so many pods be evicted. With no pods, there is none to evict.
func blocksDrain(budget policyv1.PodDisruptionBudget, pods int32) bool {
	needed, err := intstr.GetScaledValueFromIntOrPercent(budget.Spec.MinAvailable, int(pods), true)
	return err == nil && pods > 0 && needed >= int(pods)
}
