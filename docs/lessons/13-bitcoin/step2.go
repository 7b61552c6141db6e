package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

// pollEvery is how old status may get. No watch tells of a new block, or of a connection that has ended.
const pollEvery = 2 * time.Second

// step2 also asks each daemon how it is, and writes that into status.
func (c *controller) step2(ctx context.Context, n *network) (time.Duration, error) {
	secret, err := c.syncChildren(ctx, n)
	if err != nil {
		return 0, errors.Join(err, c.writeStatus(ctx, n, nil, err))
	}
	nodes := c.observe(ctx, n, secret)
	return pollEvery, c.writeStatus(ctx, n, nodes, nil)
}

// node is what one pod's daemon has said.
type node struct {
	name   string
	daemon daemon
	height int64
	// connections has those that it has opened.
	connections []connection
	err         error
}

// observe asks all daemons at once, so that those that hang cost one time-out together.
func (c *controller) observe(ctx context.Context, n *network, secret *corev1.Secret) []node {
	// A lister cannot fail to list.
	pods, _ := c.pods.Pods(n.Namespace).List(labels.Set{networkLabel: n.Name}.AsSelector())
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })

	nodes := make([]node, len(pods))
	var asking sync.WaitGroup
	for i, pod := range pods {
		asking.Go(func() { nodes[i] = ask(ctx, pod, secret) })
	}
	asking.Wait()
	return nodes
}

func ask(ctx context.Context, pod *corev1.Pod, secret *corev1.Secret) node {
	seen := node{name: pod.Name, daemon: daemon{pod.Status.PodIP, secret}}
	if pod.Status.PodIP == "" {
		seen.err = errors.New("its pod has no address yet")
		return seen
	}
	if seen.height, seen.err = seen.daemon.height(ctx); seen.err == nil {
		seen.connections, seen.err = seen.daemon.connections(ctx)
	}
	return seen
}

// statusOf is pure, and so easy to test. failure is what has gone wrong in the reconcile.
func statusOf(n *network, nodes []node, failure error) networkStatus {
	status := networkStatus{Conditions: slices.Clone(n.Status.Conditions)}
	answering, connected := 0, 0
	for _, seen := range nodes {
		entry := nodeStatus{Name: seen.name, Height: seen.height}
		for _, other := range nodes {
			if slices.ContainsFunc(seen.connections, func(c connection) bool { return c.Address == other.daemon.peerAddress() }) {
				entry.Peers = append(entry.Peers, other.name)
			}
		}
		if seen.err != nil {
			entry.Problem = seen.err.Error()
		} else {
			answering++
		}
		if seen.err == nil && len(entry.Peers) == len(nodes)-1 {
			connected++
		}
		status.Nodes = append(status.Nodes, entry)
	}

	ready := metav1.Condition{
		Type: "Ready", Status: metav1.ConditionFalse, Reason: "Waiting", ObservedGeneration: n.Generation,
		Message: fmt.Sprintf("Of %d nodes, %d answer and %d are connected to all others.", n.Spec.Nodes, answering, connected),
	}
	if failure != nil {
		ready.Reason, ready.Message = "Failed", failure.Error()
	} else if connected == int(n.Spec.Nodes) && connected == len(nodes) {
		ready.Status, ready.Reason = metav1.ConditionTrue, "Connected"
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	return status
}

// writeStatus writes only a change. Each write brings the key back, so writing every time would never end.
func (c *controller) writeStatus(ctx context.Context, n *network, nodes []node, failure error) error {
	status := statusOf(n, nodes, failure)
	if equality.Semantic.DeepEqual(status, n.Status) {
		return nil
	}
	n.Status = status
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(n)
	if err != nil {
		return err
	}
	_, err = c.dynamic.Resource(networks).Namespace(n.Namespace).UpdateStatus(ctx, &unstructured.Unstructured{Object: fields}, metav1.UpdateOptions{})
	return err
}
