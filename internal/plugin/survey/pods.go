package survey

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/scaling"
)

// addPod gives a pod to its workload, or else to the strays.
func (n *namespace) addPod(pod corev1.Pod) {
	if !workload.IsRunning(&pod) {
		return
	}
	if w := n.workloads[ownerOf(&pod)]; w != nil && w.Workload != nil {
		w.pods = append(w.pods, pod)
	} else {
		n.strays = append(n.strays, pod)
	}
}

// templateHashes are the labels whose value a workload adds to its own name, to name a ReplicaSet.
var templateHashes = []struct{ label, apiVersion, kind string }{
	{"pod-template-hash", "apps/v1", "Deployment"},
	{"rollouts-pod-template-hash", "argoproj.io/v1alpha1", "Rollout"},
}

// ownerOf returns what a person would call a pod's owner, or the pod itself if it has none.
func ownerOf(pod *corev1.Pod) scaling.Ref {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return scaling.RefTo(pod.Namespace, "v1", "Pod", pod.Name)
	}
	for _, hash := range templateHashes {
		if name, found := strings.CutSuffix(owner.Name, "-"+pod.Labels[hash.label]); found && owner.Kind == "ReplicaSet" {
			return scaling.RefTo(pod.Namespace, hash.apiVersion, hash.kind, name)
		}
	}
	return scaling.RefTo(pod.Namespace, owner.APIVersion, owner.Kind, owner.Name)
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
		sum := sums[ownerOf(&pod)]
		sum.Add(scaling.RequestsOf(&pod.Spec).Times(1))
		sums[ownerOf(&pod)] = sum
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
