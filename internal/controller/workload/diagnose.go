package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/scaling"
)

// Diagnose says why a workload's pods are not ready, or returns "". It asks the API server,
// because a cache of all pods would take more memory than all else, for a question this rare.
func (c Client) Diagnose(ctx context.Context, w *scaling.Object) string {
	w = w.PodOwner()
	pods, err := c.podsOf(ctx, w)
	if err != nil {
		return fmt.Sprintf("its pods cannot be read (%v)", err)
	}
	if cause := FirstTrouble(pods); cause != "" {
		return cause
	}

	// A StatefulSet has no ReplicaFailure. Only an Event tells of a pod that it could not create.
	list, err := c.kube.CoreV1().Events(w.Namespace).List(ctx, metav1.ListOptions{FieldSelector: "type=Warning,involvedObject.uid=" + string(w.UID)})
	if err != nil {
		return fmt.Sprintf("its Events cannot be read (%v)", err)
	}
	return LastMessage(list.Items, w)
}

// LastMessage returns that of the newest of these Events that is about w, or "".
func LastMessage(events []corev1.Event, w *scaling.Object) string {
	var last corev1.Event
	for _, event := range events {
		if event.InvolvedObject.UID == w.UID && !event.LastTimestamp.Before(&last.LastTimestamp) {
			last = event
		}
	}
	return last.Message
}

// podsOf finds pods as an HPA does, by the selector that /scale reports.
func (c Client) podsOf(ctx context.Context, w *scaling.Object) ([]corev1.Pod, error) {
	if !w.Kind.HasScale {
		return nil, nil
	}
	scale, err := asScale(c.resource(w).Get(ctx, w.Name, metav1.GetOptions{}, "scale"))
	if err != nil || scale.Status.Selector == "" {
		return nil, err
	}
	list, err := c.kube.CoreV1().Pods(w.Namespace).List(ctx, metav1.ListOptions{LabelSelector: scale.Status.Selector, Limit: 200})
	return list.Items, err
}

// FirstTrouble quotes what keeps the first of these pods from being ready, or returns "" if nothing does.
func FirstTrouble(pods []corev1.Pod) string {
	for i := range pods {
		if trouble := troubleOf(&pods[i]); trouble != "" {
			return fmt.Sprintf("pod %s: %s", pods[i].Name, trouble)
		}
	}
	return ""
}

func troubleOf(pod *corev1.Pod) string {
	conditions := map[corev1.PodConditionType]corev1.PodCondition{}
	for _, c := range pod.Status.Conditions {
		conditions[c.Type] = c
	}
	scheduled, ready := conditions[corev1.PodScheduled], conditions[corev1.PodReady]
	switch {
	case !IsRunning(pod) || pod.DeletionTimestamp != nil || ready.Status == corev1.ConditionTrue:
		return ""
	case scheduled.Status == corev1.ConditionFalse:
		return quote(scheduled.Reason, scheduled.Message)
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		// PodInitializing only points to an init container.
		if waiting := c.State.Waiting; waiting != nil && waiting.Reason != "PodInitializing" {
			return quote(waiting.Reason, waiting.Message)
		}
		if ended := c.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return quote(ended.Reason, fmt.Sprintf("container %s exited with %d", c.Name, ended.ExitCode))
		}
	}
	return cmp.Or(quote(ready.Reason, ready.Message), string(pod.Status.Phase))
}

// IsRunning reports whether a pod has not ended, and so still has its place on a node or waits for one.
func IsRunning(pod *corev1.Pod) bool {
	return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func quote(reason, message string) string { return strings.Trim(reason+": "+message, ": ") }
