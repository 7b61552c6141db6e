package testenv

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

const nodeName = "simulated"

// Runtime runs something for the pods of the simulated node.
type Runtime interface {
	// Start returns the pod's address. It may be called again for a pod that it has started.
	Start(ctx context.Context, pod *corev1.Pod) (ip string, _ error)
	// Stop may be called for any pod.
	Stop(pod *corev1.Pod)
}

// addresses is the Runtime that runs nothing.
type addresses struct{ last atomic.Uint32 }

func (a *addresses) Start(context.Context, *corev1.Pod) (string, error) {
	n := a.last.Add(1)
	return fmt.Sprintf("10.244.%d.%d", byte(n>>8), byte(n)), nil
}

func (*addresses) Stop(*corev1.Pod) {}

// node does the part of a kubelet that the control plane can see: it reports
// the pods that are bound to it as Ready, and lets deleted ones go.
type node struct {
	kube    kubernetes.Interface
	runtime Runtime
}

func startNode(ctx context.Context, kube kubernetes.Interface, runtime Runtime) (stop func(), err error) {
	room := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("1000"), corev1.ResourceMemory: resource.MustParse("4Ti"), corev1.ResourcePods: resource.MustParse("10000"),
	}
	_, err = kube.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName},
		Status: corev1.NodeStatus{Capacity: room, Allocatable: room,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return func() {}, err
	}

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	pods := coreinformers.NewTypedFilteredPodInformer(kube, metav1.NamespaceAll, 0, nil, func(o *metav1.ListOptions) { o.FieldSelector = "spec.nodeName=" + nodeName })
	n := &node{kube: kube, runtime: runtime}
	_, err = pods.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*corev1.Pod]{
		AddFunc:    func(pod *corev1.Pod) { n.tend(ctx, pod) },
		UpdateFunc: func(_, pod *corev1.Pod) { n.tend(ctx, pod) },
		DeleteFunc: func(deleted cache.DeletedObject[*corev1.Pod]) {
			if pod := deleted.OptionalObj; pod != nil {
				runtime.Stop(pod)
			}
		},
	})
	var running sync.WaitGroup
	running.Go(func() { pods.RunWithContext(ctx) })
	return func() {
		cancel()
		running.Wait()
	}, err
}

func (n *node) tend(ctx context.Context, pod *corev1.Pod) {
	var err error
	pods := n.kube.CoreV1().Pods(pod.Namespace)
	switch {
	case pod.DeletionTimestamp != nil:
		n.runtime.Stop(pod)
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
	case pod.Status.Phase == corev1.PodPending:
		var ip string
		if ip, err = n.runtime.Start(ctx, pod); err == nil {
			_, err = pods.UpdateStatus(ctx, running(pod, ip), metav1.UpdateOptions{})
		}
	}
	// After a conflict, the newer pod arrives as another event.
	if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && ctx.Err() == nil {
		klog.ErrorS(err, "The simulated node could not update a pod", "pod", klog.KObj(pod))
	}
}

func running(pod *corev1.Pod, ip string) *corev1.Pod {
	pod, now := pod.DeepCopy(), metav1.Now()
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	pod.Status.PodIP = ip
	for _, kind := range []corev1.PodConditionType{corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now})
	}
	for _, c := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: c.Name, Image: c.Image, Ready: true, Started: new(true),
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		})
	}
	return pod
}
