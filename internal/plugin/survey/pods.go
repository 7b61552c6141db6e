package survey

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/scaling"
)

// addPod gives a pod to its workload, or else to the strays.
func (n *namespace) addPod(pod corev1.Pod) {
	if !workload.IsRunning(&pod) {
		return
	}
	w := n.workloads[workload.OwnerOf(&pod)]
	if w == nil || w.Workload == nil {
		n.strays = append(n.strays, pod)
		return
	}
	// The pods of a ScaledObject are those of its target, and the pods of a Prometheus those of its StatefulSet.
	if above := n.above(w); above != nil && above.plan.Holder != nil && w.plan.Holder == nil {
		w = above
	}
	w.pods = append(w.pods, pod)
}

// above returns the object that owns or scales a workload, or nil if there is none that was read.
func (n *namespace) above(w *subject) *subject {
	for _, owner := range w.Workload.OwnerReferences {
		return n.workloads[scaling.RefTo(w.Ref.Namespace, owner.APIVersion, owner.Kind, owner.Name)]
	}
	for _, scaler := range w.Scalers {
		// A Rollout scales a Deployment down, but has pods of its own.
		if above := n.workloads[scaler.Ref()]; above.Workload.PodOwner().Ref() == w.Ref {
			return above
		}
	}
	return nil
}

// stillRunning returns the owners of all pods that a TDSet does not scale, those that request the most CPU first.
func (n *namespace) stillRunning(t *tdset) (owners []Owner) {
	pods := slices.Clone(n.strays)
	for _, w := range n.workloads {
		if !w.isScaledBy(t) {
			pods = append(pods, w.pods...)
		}
	}
	sums := map[scaling.Ref]scaling.Pods{}
	for _, pod := range pods {
		sum := sums[workload.OwnerOf(&pod)]
		sum.Add(scaling.RequestsOf(&pod.Spec).Times(1))
		sums[workload.OwnerOf(&pod)] = sum
	}
	for ref, sum := range sums {
		total := sum.AsSavings()
		owners = append(owners, Owner{Kind: ref.Kind, Name: ref.Name, Pods: total.Replicas, CPU: total.CPU, Memory: total.Memory})
	}
	slices.SortFunc(owners, func(a, b Owner) int {
		return cmp.Or(b.CPU.Cmp(a.CPU), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return owners
}
