package scaling

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Resources is what pods request. A float cannot overflow, and adds whole numbers of this size exactly.
type Resources struct{ MilliCPU, Bytes float64 }

// RequestsOf counts a pod's requests as the scheduler does, init and sidecar containers included.
func RequestsOf(spec *corev1.PodSpec) Resources {
	pod := corev1.Pod{Spec: *spec}
	pod.Spec.Containers, pod.Spec.InitContainers = withDefaultRequests(spec.Containers), withDefaultRequests(spec.InitContainers)
	requests := resourcehelper.PodRequests(&pod, resourcehelper.PodResourcesOptions{})
	if spec.Resources != nil {
		requests = orLimits(requests, spec.Resources.Limits)
	}
	return Resources{MilliCPU: math.Round(requests.Cpu().AsApproximateFloat64() * 1000), Bytes: math.Round(requests.Memory().AsApproximateFloat64())}
}

// withDefaultRequests does to a template what the API server does to its pods: a limit with no request is the request.
func withDefaultRequests(containers []corev1.Container) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range containers {
		r := &containers[i].Resources
		r.Requests = orLimits(r.Requests, r.Limits)
	}
	return containers
}

func orLimits(requests, limits corev1.ResourceList) corev1.ResourceList {
	if len(limits) == 0 {
		return requests
	}
	merged := maps.Clone(limits)
	maps.Copy(merged, requests)
	return merged
}

// Pods is a number of pods, and the sum of their requests.
type Pods struct {
	Count int64
	Resources
}

// Times returns n pods with these requests.
func (r Resources) Times(n int32) Pods {
	return Pods{Count: int64(n), Resources: Resources{MilliCPU: r.MilliCPU * float64(n), Bytes: r.Bytes * float64(n)}}
}

// Add adds more pods.
func (p *Pods) Add(more Pods) {
	p.Count, p.MilliCPU, p.Bytes = p.Count+more.Count, p.MilliCPU+more.MilliCPU, p.Bytes+more.Bytes
}

// AsSavings spells them as status does.
func (p Pods) AsSavings() schedulev1.Savings {
	const largest = 1 << 62
	return schedulev1.Savings{
		Replicas: p.Count,
		CPU:      *resource.NewMilliQuantity(int64(min(p.MilliCPU, largest)), resource.DecimalSI),
		Memory:   *resource.NewQuantity(int64(min(p.Bytes, largest)), resource.BinarySI),
	}
}

// PodsSavedAt returns how many pods fewer than its own size the workload runs, if it has this size.
func (plan *Plan) PodsSavedAt(size int32) int32 {
	own := plan.Size.Own.Min
	if plan.HasAutoscaler() && size > 0 {
		// Nobody knows what a free HPA would choose, but it would be at least its own minimum.
		own = 0
		if plan.Bounds.Goal.Min < plan.Bounds.Own.Min {
			own = plan.Bounds.Own.Min
		}
	}
	return max(0, own-size)
}

// Saved returns the pods that w does not run now. w may be nil.
func (plan *Plan) Saved(w *Object) Pods {
	if w == nil || !plan.Held {
		return Pods{}
	}
	size := w.Replicas()
	if w.IgnoresPause() {
		size = w.referent.Size.Min
	}
	return w.PodsAt(plan.PodsSavedAt(size))
}
