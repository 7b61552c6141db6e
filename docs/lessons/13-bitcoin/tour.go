package main

import (
	"context"
	_ "embed" // For the CRD.
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"schedule.rs/tdset-controller/internal/testenv/lesson"
)

//go:embed crd.yaml
var crd []byte

// tour is the controller's user.
type tour struct {
	kube    kubernetes.Interface
	dynamic dynamic.Interface
}

const namespace = "default"

var asUser = metav1.PatchOptions{FieldManager: "user"}

// show runs one step's controller, and tries what that can do.
func (t tour) show(ctx context.Context, step int, deletes bool) {
	t.installCRD(ctx)
	go func() { lesson.Check(runController(ctx, t.kube, t.dynamic, steps[step-1])) }()

	lesson.Title("A network of two nodes")
	t.resize(ctx, 2)
	switch step {
	case 1:
		lesson.Await(ctx, "two pods run", func() bool { return len(t.children(ctx)) == 5 })
		fmt.Println("there are", strings.Join(t.children(ctx), ", "))
	case 2:
		t.awaitStatus(ctx, 0, []int64{0, 0})
		t.mine(ctx, "demo-0")
		t.awaitStatus(ctx, 0, []int64{1, 0})
	default:
		t.showPeers(ctx)
	}

	if deletes {
		lesson.Title("Deletion")
		lesson.Check(t.dynamic.Resource(networks).Namespace(namespace).Delete(ctx, "demo", metav1.DeleteOptions{}))
		lesson.Await(ctx, "the children are gone", func() bool { return t.children(ctx) == nil })
		fmt.Println("nothing is left")
	}
}

func (t tour) showPeers(ctx context.Context) {
	t.awaitStatus(ctx, 1, []int64{0, 0})
	t.mine(ctx, "demo-0")
	t.awaitStatus(ctx, 1, []int64{1, 1})

	lesson.Title("From two to four")
	t.resize(ctx, 4)
	t.awaitStatus(ctx, 3, []int64{1, 1, 1, 1})
	t.mine(ctx, "demo-3")
	t.awaitStatus(ctx, 3, []int64{2, 2, 2, 2})

	lesson.Title("A pod is killed, and the next has another address and no blocks")
	pods := t.kube.CoreV1().Pods(namespace)
	killed := lesson.Must(pods.Get(ctx, "demo-1", metav1.GetOptions{}))
	lesson.Check(pods.Delete(ctx, killed.Name, *metav1.NewDeleteOptions(0)))
	// Status may still tell of the old pod, so ask the new one.
	lesson.Await(ctx, "the new demo-1 has caught up", func() bool {
		pod, err := pods.Get(ctx, killed.Name, metav1.GetOptions{})
		if err != nil || pod.UID == killed.UID {
			return false
		}
		seen := t.ask(ctx, pod.Name)
		return seen.height == 2 && len(seen.connections) == 3
	})
	t.mine(ctx, "demo-1")
	t.awaitStatus(ctx, 3, []int64{3, 3, 3, 3})

	lesson.Title("From four to three")
	t.resize(ctx, 3)
	t.awaitStatus(ctx, 2, []int64{3, 3, 3})
}

func (t tour) installCRD(ctx context.Context) {
	crds := schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	lesson.Must(t.dynamic.Resource(crds).Patch(ctx, networks.GroupResource().String(), types.ApplyPatchType, crd, asUser))
	lesson.Await(ctx, "the CRD is served", func() bool {
		_, err := t.dynamic.Resource(networks).List(ctx, metav1.ListOptions{})
		return err == nil
	})
}

func (t tour) resize(ctx context.Context, nodes int) {
	manifest := fmt.Appendf(nil, `{apiVersion: lessons.example/v1, kind: BitcoinNetwork, metadata: {name: demo}, spec: {nodes: %d}}`, nodes)
	lesson.Must(t.dynamic.Resource(networks).Namespace(namespace).Patch(ctx, "demo", types.ApplyPatchType, manifest, asUser))
}

func (t tour) mine(ctx context.Context, name string) {
	var seen node
	lesson.Await(ctx, "the pod "+name+" answers", func() bool {
		seen = t.ask(ctx, name)
		return seen.err == nil
	})
	lesson.Check(seen.daemon.mine(ctx))
	fmt.Println(name, "mines a block")
}

// ask goes to a daemon, and not to status.
func (t tour) ask(ctx context.Context, name string) node {
	pod, err := t.kube.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return node{err: err}
	}
	return ask(ctx, pod, lesson.Must(t.kube.CoreV1().Secrets(namespace).Get(ctx, pod.Labels[networkLabel], metav1.GetOptions{})))
}

// awaitStatus prints the status once each node has so many peers, and its height.
func (t tour) awaitStatus(ctx context.Context, peers int, heights []int64) {
	var n network
	lesson.Await(ctx, fmt.Sprintf("the heights are %v, with %d peers each", heights, peers), func() bool {
		n = network{}
		live := lesson.Must(t.dynamic.Resource(networks).Namespace(namespace).Get(ctx, "demo", metav1.GetOptions{}))
		lesson.Check(runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &n))
		return slices.EqualFunc(n.Status.Nodes, heights, func(node nodeStatus, height int64) bool {
			return node.Problem == "" && node.Height == height && len(node.Peers) == peers
		}) && meta.FindStatusCondition(n.Status.Conditions, "Ready").Reason != "Failed"
	})
	fmt.Printf("heights %v: %s\n", heights, meta.FindStatusCondition(n.Status.Conditions, "Ready").Message)
}

// children names all that has the network's label.
func (t tour) children(ctx context.Context) (names []string) {
	for _, resource := range []schema.GroupVersionResource{
		{Version: "v1", Resource: "secrets"}, {Version: "v1", Resource: "services"}, {Group: "apps", Version: "v1", Resource: "statefulsets"}, {Version: "v1", Resource: "pods"},
	} {
		for _, item := range lesson.Must(t.dynamic.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: networkLabel})).Items {
			names = append(names, item.GetKind()+" "+item.GetName())
		}
	}
	return names
}
