package workload

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/scaling"
)

var podResource = corev1.SchemeGroupVersion.WithResource("pods")

// templateHashes are the labels whose value a workload adds to its own name, to name a ReplicaSet.
var templateHashes = []struct{ label, apiVersion, kind string }{
	{"pod-template-hash", "apps/v1", "Deployment"},
	{"rollouts-pod-template-hash", "argoproj.io/v1alpha1", "Rollout"},
}

// OwnerOf returns what a person would call a pod's owner, or the pod itself if it has none.
func OwnerOf(pod metav1.Object) scaling.Ref {
	namespace, owner := pod.GetNamespace(), metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return scaling.RefTo(namespace, "v1", "Pod", pod.GetName())
	}
	if owner.Kind == "VirtualMachineInstance" {
		return scaling.RefTo(namespace, owner.APIVersion, "VirtualMachine", owner.Name)
	}
	for _, hash := range templateHashes {
		if name, found := strings.CutSuffix(owner.Name, "-"+pod.GetLabels()[hash.label]); found && owner.Kind == "ReplicaSet" {
			return scaling.RefTo(namespace, hash.apiVersion, hash.kind, name)
		}
	}
	return scaling.RefTo(namespace, owner.APIVersion, owner.Kind, owner.Name)
}
